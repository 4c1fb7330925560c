PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint check clean

run: .venv/installed
	@$(BIN)/fitscope $(ARGS)

test: .venv/installed-dev
	$(BIN)/pytest -n auto $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

check: lint test

clean:
	rm -rf .venv build dist *.egg-info

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

# mypy cannot follow an editable install's import hook, so links show it the installed layout.
.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@mkdir -p .venv/typed/fitscope
	@for folder in tui presets solvers; do ln -sfn ../../../$$folder .venv/typed/fitscope/$$folder; done
	@touch $@ .venv/installed

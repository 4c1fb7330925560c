PYTHON ?= python3
BIN := .venv/bin

# Installs into the environment $(1). With UV, the path of uv, that takes a third of pip's time.
install = $(if $(UV),$(UV) pip install --python $(1)/bin/python,$(1)/bin/python -m pip install \
  --no-compile) --quiet

# Tests differ widely in length, so an idle worker must take some from a busy one.
PARALLEL = -n auto --dist worksteal

# The reference libraries' idle threads would spin on the cores that other tests need.
test bounds lowest: export OPENBLAS_THREAD_TIMEOUT = 4
test bounds lowest: export OMP_WAIT_POLICY = passive

.PHONY: run warmup test bounds lowest lint check bench docs clean

run: .venv/installed
	@$(BIN)/fitscope $(ARGS)

warmup: .venv/installed-dev
	$(BIN)/fitscope warmup

test: warmup
	$(BIN)/pytest $(PARALLEL) $(ARGS)

# Kernels index without checks, so their tests run once more with them.
KERNEL_TESTS ?= $(addprefix tests/solvers/,linear wave neural svm naive_bayes neighbours trees \
  ensembles optimizers/coordinate optimizers/descent/test_fused.py core testing \
  optimizers/descent/test_step_by_update.py test_api.py test_hard_values.py test_sample_weight.py)

bounds: .venv/installed-dev
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest $(PARALLEL) $(KERNEL_TESTS) \
	  --ignore tests/solvers/linear/inference

# The tests that lean most on each dependency, with the lowest versions that pyproject.toml allows.
LOWEST_TESTS ?= tests/solvers/runtime tests/solvers/preprocessing tests/solvers/test_api.py \
  tests/solvers/linear/test_exact_optimizers.py tests/solvers/optimizers/descent/test_fused.py \
  tests/stored tests/presets/data tests/presets/test_files.py tests/released/test_command_line.py \
  tests/tui/plots tests/tui/figures tests/tui/cli/test_completion.py \
  tests/tui/cli/test_figures.py tests/tui/cli/commands/test_run.py \
  tests/tui/app/test_snapshots.py tests/tui/app/test_process.py::test_no_color_sets_none

# What those tests import. The rest of the test extra takes long to install.
LOWEST_TOOLS = hypothesis openpyxl pandas pillow pyte pytest pytest-xdist scikit-learn

lowest: .venv-lowest/installed
	FITSCOPE_TEST_DATA= FITSCOPE_CACHE=$(CURDIR)/.venv-lowest/cache \
	  .venv-lowest/bin/pytest $(PARALLEL) $(LOWEST_TESTS) $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

check: lint test bounds

BENCHMARKS ?= race networks attacks growth search tables streaming experience remote classroom

# Measured as users get it: from a wheel, built afresh.
bench: .venv-bench/installed
	@rm -rf build
	.venv-bench/bin/python -m pip install --quiet --no-deps .
	.venv-bench/bin/fitscope warmup
	@for name in $(BENCHMARKS); do \
	  echo; echo "== $$name"; .venv-bench/bin/python benchmarks/$$name.py $(ARGS) || exit; \
	done

docs: .venv/installed-dev
	$(BIN)/python docs/make_reference.py
	$(BIN)/python docs/record.py

clean:
	rm -rf .venv .venv-bench .venv-lowest build dist *.egg-info

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

# mypy cannot follow an editable install's import hook, so links show it the installed layout.
.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(call install,.venv) --editable '.[dev]'
	@mkdir -p .venv/typed/fitscope
	@for folder in tui presets solvers; do ln -sfn ../../../$$folder .venv/typed/fitscope/$$folder; done
	@touch $@ .venv/installed

# The oldest NumPy and SciPy have wheels for Python 3.11 and 3.12 only.
.venv-lowest/installed: pyproject.toml .ci/lowest_versions.py
	$(PYTHON) -m venv --clear .venv-lowest
	.venv-lowest/bin/python .ci/lowest_versions.py > .venv-lowest/constraints.txt
	$(call install,.venv-lowest) --only-binary :all: \
	  --constraint .venv-lowest/constraints.txt --editable '.[figures]' $(LOWEST_TOOLS)
	@touch $@

# The peers live apart, and one by one, so that a platform that lacks one still gets the others.
.venv-bench/installed: pyproject.toml benchmarks/requirements.txt
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/python -m pip install --quiet . pyte
	@while read -r peer; do \
	  .venv-bench/bin/python -m pip install --quiet "$$peer" || echo "Could not install $$peer"; \
	done < benchmarks/requirements.txt
	@touch $@

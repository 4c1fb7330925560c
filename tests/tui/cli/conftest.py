import json
import sys

import pytest
from click.testing import CliRunner

from fitscope.tui.cli import main


@pytest.fixture
def fitscope(tmp_path, monkeypatch):
    """Runs the command in this process, in an empty folder, and checks its exit status."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")

    def run(*arguments, status=0, stdin=None, charset="utf-8"):
        runner = CliRunner(charset=charset)
        result = runner.invoke(main, list(map(str, arguments)), stdin, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def no_matplotlib(monkeypatch):
    """As if it were not installed, which also saves the time of the figures in --out."""
    monkeypatch.setitem(sys.modules, "matplotlib", None)


@pytest.fixture
def result_of(fitscope):
    """The parsed output of a command with --json, which must be strict."""

    def refuse(word):
        raise AssertionError(f"{word} is not JSON")

    def run(*arguments, **keys):
        return json.loads(fitscope(*arguments, "--json", **keys).stdout, parse_constant=refuse)

    return run


@pytest.fixture
def pets(tmp_path):
    """A table with an identifier, a category, a gap and a class to predict."""
    lines = ["id,weight,coat,kind"]
    for row in range(60):
        weight = "" if row == 7 else 3 + (row * 7 % 10) / 4 + 9 * (row % 2)
        coat, kind = ["long", "short", "wiry"][row % 3], ["cat", "dog"][row % 2]
        lines.append(f"{row + 1},{weight},{coat},{kind}")
    (tmp_path / "pets.csv").write_text("\n".join(lines) + "\n")
    return "pets.csv"

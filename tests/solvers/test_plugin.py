import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from fitscope.solvers.core import registry
from fitscope.solvers.plugin import ModelSpec

DOCS = Path(__file__).parents[2] / "docs"
FITSCOPE = ("-c", "from fitscope.tui.cli import main; main()")
BROKEN = {
    "absent": ("no_such_module:SPEC", "ModuleNotFoundError"),
    "quits": ("quits:SPEC", "SystemExit"),
    "wrong": ("odd:NUMBER", "is not a ModelSpec"),
    "idle": ("odd:IDLE", "needs a start or an objective"),
    "a-thief": ("odd:THIEF", "'tree' is taken"),
    "shouts": ("odd:SHOUTS", "lower case"),
    "lost": ("odd:LOST", "'nowhere'"),
}
ODD = """
from fitscope.solvers.plugin import ModelSpec
NUMBER = 3
IDLE = ModelSpec("idle", "")
THIEF = ModelSpec("tree", "", start=print)
SHOUTS = ModelSpec("Loud", "", start=print)
LOST = ModelSpec("lost", "", start=print, optimizers=("nowhere",))
"""


def python(site, *arguments):
    environment = os.environ | {"PYTHONPATH": str(site)}
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, env=environment, cwd=site, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def result(site, *arguments):
    return json.loads(python(site, *FITSCOPE, *arguments, "--json").stdout)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A folder with the example installed. It is built from a copy, to leave no build files."""
    folder = tmp_path_factory.mktemp("plugin")
    source = shutil.copytree(DOCS / "example-plugin", folder / "source")
    python(folder, "-m", "pip", "install", "--quiet", "--target", folder / "site", source)
    return folder / "site"


def test_the_example_is_listed(site):
    listed = result(site, "list")
    assert "perceptron" in [entry["name"] for entry in listed["models"]]
    assert "sign-descent" in [entry["name"] for entry in listed["optimizers"]]


def test_an_outside_model_trains(site):
    keys = "--set", "data.positive=setosa", "--set", "model.shuffle=false"
    found = result(site, "--data", "iris", "--model", "perceptron", *keys)
    assert found["status"] == "converged"
    assert found["metrics"]["train"]["accuracy"] == 1
    assert found["experiment"]["model"]["shuffle"] is False
    assert len(found["parameters"]["coefficients"]) == 4


def test_an_outside_optimizer_finds_the_least_squares_line(site):
    found = result(site, "--data", "line", "--set", "data.validation=0", "--optimizer=sign-descent")
    assert found["parameters"]["intercept"] == pytest.approx(4.2151, abs=0.01)
    assert found["parameters"]["coefficients"] == pytest.approx([2.7701], abs=0.01)


def test_the_example_keeps_the_contract(site):
    checks = "check_solver('perceptron'); check_solver('sign-descent')"
    checks += "; check_solver('poisson'); print('kept')"
    done = python(site, "-c", f"from fitscope.solvers.testing import check_solver; {checks}")
    assert done.stdout == "kept\n"


@pytest.mark.parametrize(
    ("kind", "model", "method"),
    [("evasion", "perceptron", "exact"), ("extraction", "poisson", "retrain")],
)
def test_an_outside_model_can_be_attacked(site, kind, model, method):
    """Poisson regression has weights, but its answers are not linear in them."""
    data = "moons" if kind == "evasion" else "engel"
    found = result(site, "study", kind, "--data", data, "--model", model)
    assert found["status"] == "complete" and {row["method"] for row in found["rows"]} == {method}


def test_the_page_shows_the_example_as_it_is():
    page = (DOCS / "plugins.md").read_text(encoding="utf-8")
    for name in ("fitscope_perceptron.py", "fitscope_poisson.py", "pyproject.toml"):
        assert (DOCS / "example-plugin" / name).read_text(encoding="utf-8") in page


def test_broken_plugins_are_reported_and_the_rest_works(tmp_path):
    (tmp_path / "quits.py").write_text("raise SystemExit(1)")
    (tmp_path / "odd.py").write_text(ODD)
    record = tmp_path / "broken-1.0.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: broken\nVersion: 1.0\n")
    entries = [f"{name} = {target}" for name, (target, _) in BROKEN.items()]
    (record / "entry_points.txt").write_text("\n".join(["[fitscope.solvers]", *entries]))

    done = python(tmp_path, *FITSCOPE, "--preset", "iris-tree", "--json")
    assert json.loads(done.stdout)["status"] == "converged"
    reported = " ".join(done.stderr.split())
    assert "Traceback" not in reported
    for name, (_, cause) in BROKEN.items():
        assert f"The plugin {name!r}" in reported
        assert cause in reported


def test_declarations_import_no_numba(tmp_path):
    code = "import sys, fitscope.solvers.plugin, fitscope.solvers.builtin; print(*sys.modules)"
    assert "numba" not in python(tmp_path, "-c", code).stdout.split()


def test_a_plugin_keeps_a_name_that_the_first_release_left_free(monkeypatch):
    own = ModelSpec("mlp", "A network of my own.", objective=lambda *_: None)
    plugin = SimpleNamespace(name="mine", load=lambda: own)
    installed = [*registry.entry_points(group=registry.GROUP), plugin]
    monkeypatch.setattr(registry, "entry_points", lambda group: installed)
    found = registry.registry.__wrapped__()
    assert found.models["mlp"] is own and not found.errors

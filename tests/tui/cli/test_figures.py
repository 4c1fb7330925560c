import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from fitscope.presets.preparation import PreparedExperiment
from fitscope.solvers.training.loop import Run

LINE = ("--data", "line", "--json")


def texts_in(name):
    """Return the texts of an SVG figure, which matplotlib puts in comments."""
    return re.findall("<!-- (.*?) -->", Path(name).read_text(encoding="utf-8"))


def test_a_figure_implies_headless_and_is_replaced_only_by_force(fitscope):
    assert "converged" in fitscope("--data", "line", "--figure", "a.SVG", "--save", "m").stdout
    assert {"x", "y", "train"} <= set(texts_in("a.SVG"))
    assert "--force" in fitscope(*LINE, "--figure", "a.SVG", status=2).stderr
    view = ("--set", "view.tab=metrics", "--set", "view.pane=residuals")
    assert json.loads(fitscope(*LINE, *view, "--figure", "a.SVG", "--force").stdout)["steps"]
    assert "residual" in " ".join(texts_in("a.SVG")).lower()
    assert {path.name for path in Path().iterdir()} == {"a.SVG", "m"}


def test_a_diverged_run_shows_its_loss(fitscope):
    flags = ("--preset", "line-diverges", "--set", "view.tab=fit", "--json")
    fitscope(*flags, "--figure", "a.svg", status=3)
    assert "epoch" in texts_in("a.svg")
    assert any(text.startswith("diverged at epoch") for text in texts_in("a.svg"))


def test_a_study_is_drawn_by_its_command_and_by_a_view_of_it(fitscope):
    flags = ("--data", "line", "--folds", 3, "--jobs", 1, "--json")
    fitscope("study", "cv", *flags, "--figure", "a.svg")
    fitscope(*flags, "--set", "study.kind=cv", "--set", "view.tab=study", "--figure", "b.svg")
    assert "fold" in " ".join(texts_in("a.svg")).lower()
    assert Path("a.svg").read_bytes() == Path("b.svg").read_bytes()


def test_without_matplotlib_a_figure_is_refused_before_training(
    fitscope, no_matplotlib, monkeypatch
):
    monkeypatch.setattr(PreparedExperiment, "start", lambda _: pytest.fail("it trained"))
    for command in ((), ("study", "cv")):
        message = fitscope(*command, *LINE, "--figure", "a.png", status=2).stderr
        assert "pip install matplotlib" in message


def test_without_matplotlib_out_succeeds_and_says_once_how_to_get_figures(fitscope, no_matplotlib):
    said = fitscope("--preset", "line-exact", "--preset", "line-exact", "--out", "out").stderr
    assert said.count("pip install matplotlib") == 1
    assert len(list(Path("out").glob("*/fit.svg"))) == 2
    assert not list(Path("out").glob("*/*.png"))


def test_another_process_writes_the_same_bytes_whatever_its_backend_and_settings(fitscope):
    fitscope(*LINE, "--figure", "a.pdf")
    Path("matplotlibrc").write_text("text.usetex: True\nbackend: TkAgg\nlines.linewidth: 9\n")
    script = (
        "import atexit, sys; from fitscope.tui.cli import main;"
        "atexit.register(lambda: print('matplotlib.pyplot' in sys.modules)); main()"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, *LINE, "--figure", "b.pdf"],
        env={**os.environ, "MPLBACKEND": "absent"},
        capture_output=True,
        text=True,
    )
    assert (done.stderr, done.stdout.splitlines()[-1]) == ("", "False")
    assert Path("a.pdf").read_bytes() == Path("b.pdf").read_bytes()


def test_a_bad_comparison_is_refused_before_training(fitscope, monkeypatch):
    monkeypatch.setattr(Run, "advance", None)
    result = fitscope(*LINE, "--set", "view.compare=[{model.k=3}]", "--save", "m", status=2)
    assert result.stderr.startswith("Error: Run 1 of view.compare")
    assert not list(Path().iterdir())


def test_compared_runs_are_trained_once_for_all_the_files(fitscope, no_matplotlib, monkeypatch):
    started, start = [], PreparedExperiment.start
    monkeypatch.setattr(PreparedExperiment, "start", lambda p: started.append(p) or start(p))
    fitscope("--data", "line", "--set", "view.compare=[{features.degree=2}, {}]", "--out", "o")
    assert len(started) == 3
    assert "degree 2" in Path("o/fit.txt").read_text(encoding="utf-8")


def test_the_written_preset_compares_the_same_runs(fitscope, no_matplotlib, pets):
    compare = 'view.compare=[{model.name="tree", seed=1}, {model.name="svm"}]'
    fitscope("--data", pets, "--set", compare, "--out", "a")
    fitscope("--preset", "a/preset.toml", "--out", "b")
    assert Path("a/fit.txt").read_bytes() == Path("b/fit.txt").read_bytes()

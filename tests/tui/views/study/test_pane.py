from dataclasses import replace
from functools import cache

import pytest
from support.studies import studied

from fitscope.presets.files import load_preset
from fitscope.presets.studies import plan
from fitscope.solvers.studies import execution
from fitscope.tui.plots.content import TerminalStyle
from fitscope.tui.plots.text import width_of
from fitscope.tui.views.study.pane import draw_study
from fitscope.tui.views.study.table import study_table

PLAIN = TerminalStyle(colours="none")
TERMINALS = (
    TerminalStyle(),
    TerminalStyle(False, "256"),
    TerminalStyle(colours="16"),
    TerminalStyle(colours="none", ascii=True),
)
SIZES = ((78, 14), (90, 28), (30, 8), (7, 3), (0, 0))
CASES = {
    "cross-validation": {},
    "find-learning-rate": {},
    "svm-grid": {},
    "learning-curve-overfit": {},
    "bias-variance": {"study.repeats": 5},
    "lasso-path": {},
    "elastic-net-steadier": {},
    "three-learning-rates": {},
    "classifiers-on-moons": {"study.grid": {"model.name": ["logistic", "tree", "svm"]}},
    "normal-equation-vs-descent": {"study.grid": {"data.rows": [50, 99], "data.columns": [5, 9]}},
}
DIVERGING = {"data.name": "line", "optimizer.name": "batch-gd", "optimizer.learning_rate": 1e6}


@cache
def stages(name):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(execution, "REPORT_SECONDS", 0)
        results = list(plan(load_preset(name).with_values(CASES[name])).run())
    first_row = next(result for result in results if result.rows)
    return results[0], results[2], first_row, results[len(results) * 2 // 3], results[-1]


def text(name, width=90, height=28):
    return draw_study(stages(name)[-1], PLAIN, width, height).text()


def check_fits(result, terminal, width, height):
    plot, table = draw_study(result, terminal, width, height), study_table(result, terminal, width)
    assert len(plot.rows) == height
    assert all(width_of(row) <= width for row in (*plot.rows, *table.rows))
    assert (plot.text() + table.text()).isascii() or not terminal.ascii
    assert "\x1b" not in plot.text() + table.text()


@pytest.mark.parametrize("name", CASES)
def test_every_stage_fits_every_size_and_terminal(name):
    for turn, result in enumerate(stages(name)):
        for index, size in enumerate(SIZES):
            check_fits(result, TERMINALS[(turn + index) % len(TERMINALS)], *size)


@pytest.mark.parametrize(
    "kind", ["cv", "search", "learning-curve", "bias-variance", "path", "compare"]
)
def test_a_study_of_diverging_runs_says_so(kind):
    result = studied(kind, DIVERGING | {"study.grid": {"optimizer.learning_rate": [1e5, 1e6]}})
    check_fits(result, TERMINALS[-1], 78, 14)
    assert "diverged" in draw_study(result, PLAIN, 90, 20).text()
    assert "diverged" in study_table(result, PLAIN, 90).text()


def test_the_heat_map_puts_each_score_at_its_values():
    result, lines = stages("svm-grid")[-1], text("svm-grid", 78, 14).splitlines()
    for line, start in zip(lines[6:0:-1], range(0, 36, 6), strict=True):
        label, *cells = (word for word in line.split() if word[0].isdigit())
        rows = result.rows[start : start + 6]
        assert float(label) == rows[0]["model.gamma"]
        assert cells == [f"{row['validation.accuracy']:.3f}" for row in rows]
    assert f"★ {result.rows[result.best]['validation.accuracy']:.3f}" in "".join(lines)


def test_a_map_too_large_for_its_cells_still_shows_the_best():
    grid = {
        "regularizer.alpha": "log:0.01:100:14",
        "features.degree": list(range(1, 10)),
        "features.scale": ["minmax", "standard"],
    }
    values = {"data.name": "sine", "regularizer.name": "ridge", "study.folds": 2}
    result = studied("search", values | {"study.grid": grid})
    assert "★" in "".join(draw_study(result, PLAIN, 40, 10).text().splitlines()[1:])
    assert "of 252 rows" in study_table(result, PLAIN, 80).text()


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("cross-validation", ["mean 0.832 ± 0.27", "fold"]),
        ("find-learning-rate", ["best: 0.252", "✗ diverged", "optimizer.learning_rate"]),
        ("learning-curve-overfit", ["↑", "training rows"]),
        ("bias-variance", ["their mean", "the truth", "bias²", "variance", "noise"]),
        ("lasso-path", ["x1", "x2", "x3", "regularizer.alpha"]),
        ("elastic-net-steadier", ["lasso", "elastic-net", "x4"]),
        ("three-learning-rates", ["0.02", "0.5 (diverged)", "epoch"]),
        ("classifiers-on-moons", ["★ svm", "validation accuracy"]),
        ("normal-equation-vs-descent", ["rows 50", "rows 99", "normal equation", "descent"]),
    ],
)
def test_a_plot_names_what_it_shows(name, words):
    assert [word for word in words if word not in text(name)] == []


def test_the_table_has_each_fold_then_the_mean_and_spread():
    result = stages("cross-validation")[-1]
    lines = [line.split() for line in study_table(result, PLAIN, 80).text().splitlines()]
    assert [line[2] for line in lines[1:11]] == [f"{r['validation.mse']:.3f}" for r in result.rows]
    assert (lines[11][0], lines[11][2], lines[12]) == ("mean", "0.832", ["spread", "0.274"])


def test_labels_stay_text():
    runs = [{"label": "[red]日本\x1b[2J"}, {"label": "b" * 200, "features": {"degree": 2}}]
    result = studied("compare", {"data.name": "line", "study.runs": runs})
    for by in ("score", "steps", "seconds"):
        for terminal in TERMINALS:
            check_fits(replace(result, summary={**result.summary, "by": by}), terminal, 78, 14)
    assert "[red]日本" in study_table(result, PLAIN, 80).text()

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from support.studies import studied

from fitscope.presets.files import load_preset
from fitscope.presets.studies import plan
from fitscope.solvers.studies import execution
from fitscope.tui.plots.content import TerminalStyle
from fitscope.tui.plots.marks import Bars, Line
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
    "importance": {"study.repeats": 2},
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
    drawn = draw_study(stages(name)[-1], PLAIN, width, height)
    return f"{drawn.text()}\n{drawn.caption}"


def check_fits(result, terminal, width, height):
    plot, table = draw_study(result, terminal, width, height), study_table(result, terminal, width)
    fits = draw_study(result, terminal, width, height, "study-fits")
    assert len(plot.rows) == len(fits.rows) == height
    assert all(width_of(row) <= width for row in (*plot.rows, *fits.rows, *table.rows))
    everything = plot.title + plot.caption + plot.text() + fits.text() + table.text()
    assert everything.isascii() or not terminal.ascii
    assert plot.charts or not result.rows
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
    result, lines = stages("svm-grid")[-1], text("svm-grid", 76, 13).splitlines()
    for line, start in zip(lines[10::-2], range(0, 36, 6), strict=True):
        label, *cells = re.findall(r"\d[\d.]*", line)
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
        ("cross-validation", ["mean 0.832 ± 0.274", "fold 10", "held out", "rows, shuffled"]),
        (
            "find-learning-rate",
            [
                "best: 0.252",
                "best learning_rate 0.252: train MSE",
                "✗ diverged",
                "learning rate\n",
            ],
        ),
        ("learning-curve-overfit", ["↑", "training rows", "noise 1", "with 160 rows"]),
        ("bias-variance", ["their mean", "the truth", "bias²", "variance", "noise", "total"]),
        ("lasso-path", ["x1", "x2", "x3", " alpha\n", "0 at alpha 3"]),
        ("elastic-net-steadier", ["lasso", "elastic-net", "x4"]),
        ("three-learning-rates", ["0.02", "0.5 (diverged)", "epoch"]),
        ("classifiers-on-moons", ["★", "svm", "validation accuracy"]),
        ("normal-equation-vs-descent", ["rows 50", "rows 99", "normal equation", "descent"]),
    ],
)
def test_a_plot_names_what_it_shows(name, words):
    assert [word for word in words if word not in text(name)] == []


def test_the_best_value_is_whole_in_a_full_legend():
    assert "★ best: 0.252  ✗ diverged" in text("find-learning-rate", 76, 16)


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


def test_ten_folds_fit_a_lesson_each_with_its_rows_and_its_score():
    result = stages("cross-validation")[-1]
    drawn = draw_study(result, PLAIN, 76, 13)
    for line, row in zip(drawn.text().splitlines()[1:11], result.rows, strict=True):
        assert line.lstrip().startswith(f"fold {row['fold']}┤")
        assert line.endswith(f"{row['validation.mse']:.3f}")
    (held_out,) = (mark for mark in drawn.charts[0][0].marks if isinstance(mark, Bars))
    assert held_out.x.tolist() == [[start, start + 10] for start in range(0, 100, 10)]
    scores = [row["validation.mse"] for row in result.rows]
    assert f"{np.mean(scores):.3f} ± {np.std(scores):.3f}" in drawn.caption


@pytest.mark.parametrize("height", [14, 15])
def test_five_folds_take_the_row_of_the_legend_if_that_sets_them_apart(height):
    result = studied("cv", {"data.name": "line", "study.folds": 5})
    lines = draw_study(result, PLAIN, 76, height).text().splitlines()
    assert set(np.diff([row for row, line in enumerate(lines) if "fold" in line])) == {2}
    assert "held out" in lines[0]


def test_the_partition_says_when_rows_keep_their_order_and_gives_way_to_many_folds():
    values = {"data.name": "line", "data.rows": 23, "data.shuffle": False}
    result = studied("cv", values | {"study.folds": 4})
    assert result.partition.sizes == (6, 6, 6, 5)
    assert "rows, in order" in draw_study(result, PLAIN, 76, 17).text()
    drawn = draw_study(studied("cv", values | {"study.folds": "all"}), PLAIN, 76, 17)
    assert [chart.x.name for chart in drawn.charts[0]] == ["fold"]
    assert "pooled" in drawn.caption


def test_the_clouds_share_their_axes_and_give_their_bias_and_variance():
    result = stages("bias-variance")[-1]
    assert "z: the fits" in draw_study(result, PLAIN, 76, 17).hint
    drawn = draw_study(result, TerminalStyle(), 76, 13, "study-fits")
    assert len({chart.y for chart in drawn.charts[0]}) == 1
    for chart, index in zip(drawn.charts[0], (0, result.best, -1), strict=True):
        row = result.rows[index]
        fits = [mark.y for mark in chart.marks if isinstance(mark, Line) and not mark.ruled][:5]
        assert np.array_equal(fits, result.prediction_curves[index].fits)
        assert chart.title.startswith(f"max_depth {row['model.max_depth']}")
        assert f"bias² {row['bias2']:.3g}" in drawn.text()
        assert f"variance {row['variance']:.3g}" in drawn.text()
        assert f"variance {row['variance']:.3g}" in chart.caption


def test_a_cloud_has_tick_labels_if_it_has_the_rows_for_them():
    result = stages("bias-variance")[-1]
    assert "┬" in draw_study(result, PLAIN, 76, 14, "study-fits").text()
    assert "┬" not in draw_study(result, PLAIN, 76, 13, "study-fits").text()


def test_a_clouds_axis_spans_the_truth_and_not_the_noise_or_a_wild_fit():
    def drawn(degrees):
        values = {"study.repeats": 20, "study.grid": {"features.degree": degrees}}
        *_, result = plan(load_preset("clouds-of-fits").with_values(values)).run()
        chart = draw_study(result, PLAIN, 76, 17, "study-fits").charts[0][-1]
        return chart, result.prediction_curves[-1]

    chart, curves = drawn([1])
    assert curves.truth.max() < chart.y.high < curves.sample[1].max()
    chart, curves = drawn([20, 25])
    assert chart.y.high < 2 * curves.sample[1].max() < curves.fits.max()
    assert "best" not in drawn([1, 5])[0].title


def test_a_narrow_pane_keeps_the_validation_score_and_the_whole_legend():
    result = stages("learning-curve-overfit")[-1]
    caption = draw_study(result, PLAIN, 44, 14).caption
    assert caption == f"with 160 rows: validation {result.rows[-1]['validation.mse']:.3f}"
    clouds = draw_study(stages("bias-variance")[-1], PLAIN, 44, 14, "study-fits")
    assert clouds.text().splitlines()[0].split()[1::2] == ["fits", "mean", "truth"]


def test_both_learning_curves_keep_markers_where_they_meet():
    lines = text("learning-curve-overfit", 76, 13).splitlines()[1:11]
    assert {"●", "▲"} <= set("".join(line[50:] for line in lines))


def test_a_fall_within_the_first_step_gets_a_log_axis():
    assert not draw_study(stages("three-learning-rates")[-1], PLAIN, 76, 13).region.log[0]
    *_, result = plan(load_preset("batch-vs-stochastic")).run()
    assert draw_study(result, PLAIN, 76, 13).region.log[0]

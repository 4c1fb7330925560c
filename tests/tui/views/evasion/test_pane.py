"""The attack pane, against distances that are worked out here."""

import re
import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support.contexts import cell_size, context_of, places_of

from fitscope.presets.studies import plan
from fitscope.solvers.core.registry import registry
from fitscope.tui.plots.content import TerminalStyle
from fitscope.tui.plots.marks import Line, Points
from fitscope.tui.plots.palette import palette
from fitscope.tui.plots.text import width_of
from fitscope.tui.views.compared import ComparedRuns
from fitscope.tui.views.evasion.marks import ball_style
from fitscope.tui.views.panes import draw

MOONS = {"data.name": "moons", "data.rows": 120, "model.name": "logistic", "view.pane": "attack"}
DIGITS = {
    "data.name": "digits",
    "model.name": "naive-bayes",
    "view.pane": "attack",
    "attack.rows": 12,
    "attack.steps": 10,
}
DUALS = {"1": np.inf, "2": 2, "inf": 1}


def attacked(values, width=76, height=16, **options):
    context = context_of(values=values, **options)
    return context, draw("attack", context, width, height)


def marks(chart, kind, **wanted):
    found = (mark for mark in chart.marks if isinstance(mark, kind))
    return [m for m in found if all(getattr(m, key) == value for key, value in wanted.items())]


def points_of(chart, marker):
    return np.vstack([np.c_[m.x, m.y] for m in marks(chart, Points, marker=marker)])


def ball_of(chart):
    (line,) = marks(chart, Line, style=ball_style(palette(TerminalStyle())))
    return np.c_[line.x, line.y]


def stated_distance(content):
    return float(re.search(r"(?:distance|at) (\d[\d.e-]*)", content.title)[1])


@pytest.mark.parametrize("units", ["data", "sd"])
@pytest.mark.parametrize("norm", DUALS)
def test_a_linear_models_ball_distance_and_flipped_rows_follow_from_its_weights(norm, units):
    keys = {"attack.norm": norm, "attack.units": units, "attack.epsilon": 0.4, "view.select": [7]}
    context, content = attacked(MOONS | keys, 200, 60)
    model, data = context.model, context.prepared.source.data
    unit = context.prepared.train.X.std(axis=0) if units == "sd" else 1
    weights = np.ravel(model.coefficients)
    scores = data.X @ weights + model.intercept
    margins = scores * (2 * data.y - 1) / np.linalg.norm(weights * unit, DUALS[norm])
    flips = (margins > 0) & (margins <= 0.4)
    held_out = margins[context.prepared.rows["validation"]]

    assert stated_distance(content) == pytest.approx(abs(margins[7]), rel=5e-3)
    assert content.title.startswith("Row 8") and content.title.endswith("(exact)")
    assert f"flips {flips.sum()} of 120" in content.caption
    assert content.caption.endswith(f"{np.mean(held_out > 0):.3f} → {np.mean(held_out > 0.4):.3f}")
    fit, close_up = content.charts[0]
    sizes = np.linalg.norm((ball_of(fit) - data.X[7]) / unit, float(norm), axis=1)
    assert sizes == pytest.approx(0.4)
    assert np.linalg.norm(ball_of(close_up), float(norm), axis=1) == pytest.approx(0.4)
    assert points_of(fit, "★") @ weights + model.intercept == pytest.approx(0, abs=1e-6)
    lit = set(map(tuple, points_of(fit, "!")))
    assert lit <= set(map(tuple, data.X[flips])) and len(lit) > 0.8 * flips.sum()


def test_the_close_up_has_one_scale_on_both_axes():
    close_up = attacked(MOONS)[1].charts[0][1]
    columns, rows = close_up.cells
    per_column = (close_up.x.high - close_up.x.low) / (columns - 1)
    assert (close_up.y.high - close_up.y.low) / (rows - 1) == pytest.approx(2 * per_column)


@pytest.mark.parametrize("model", ["tree", "svm", "mlp", "knn", "forest", "naive-bayes"])
def test_with_no_keys_a_correct_held_out_row_flips_within_epsilon(model):
    context, content = attacked(MOONS | {"model.name": model, "attack.steps": 10})
    (row,), epsilon = content.chosen["view.select"], content.chosen["attack.epsilon"]
    data, nearest = context.prepared.source.data, points_of(content.charts[0][0], "★")
    before, after = context.model.predict_encoded(np.vstack([data.X[row], nearest])).values
    assert row in context.prepared.rows["validation"]
    assert data.y[row] == before != after
    assert np.abs(nearest - data.X[row]).max() == pytest.approx(stated_distance(content), rel=5e-3)
    assert stated_distance(content) <= epsilon
    assert ("upper bound" in content.title) == (model != "tree")
    assert "!" in content.text().split("\n", 2)[2]


def test_a_plugin_is_attacked(monkeypatch):
    path = Path(__file__).parents[4] / "docs/example-plugin/fitscope_perceptron.py"
    monkeypatch.setitem(registry().models, "perceptron", runpy.run_path(str(path))["SPEC"])
    context, content = attacked(MOONS | {"model.name": "perceptron", "attack.steps": 10})
    (row,), nearest = content.chosen["view.select"], points_of(content.charts[0][0], "★")
    assert context.model.predict_encoded(nearest).values != context.prepared.source.data.y[row]


def test_a_large_table_is_sampled_and_every_drawn_row_is_attacked():
    keys = {"data.rows": 12_000, "model.name": "naive-bayes", "attack.steps": 3, "attack.rows": 200}
    caption = attacked(MOONS | keys, 200, 60)[1].caption
    assert " of 500 points" in caption and "≈" in caption


def test_the_caption_agrees_with_the_study():
    keys = {"model.name": "tree", "attack.epsilon": 0.15, "study.kind": "evasion"}
    context, content = attacked(MOONS | keys)
    *_, result = plan(context.prepared.experiment).run(None)
    (row,) = result.rows
    assert content.caption.endswith(f"{row['clean_accuracy']:.3f} → {row['accuracy']:.3f}")


def test_a_point_that_is_no_row_is_attacked_where_it_is():
    _, content = attacked(MOONS | {"view.query": [1.5, 0.75], "attack.epsilon": 0.3})
    assert content.title.startswith("The point: ")
    (place,) = places_of(content, lambda _, style: "reverse" in style)[:1]
    assert (np.abs(np.subtract(place, (1.5, 0.75))) <= cell_size(content.region)).all()
    assert content.region.value_at(*content.cursor) == place


def test_with_more_features_the_slice_goes_through_the_row_and_says_what_it_leaves_out():
    keys = {
        "data.name": "iris",
        "data.rows": None,
        "regularizer.name": "ridge",
        "view.select": [60],
    }
    context, content = attacked(MOONS | keys)
    text = " ".join(content.text().split())
    assert "(projected)" in text and "slice through" in text and "2 other features" in text
    listed = dict(re.findall(r"(\w+al_\w+) +[\d.]+ +([-+][\d.]+)", text))
    change = [float(listed[column.name]) for column in context.prepared.source.data.columns]
    x = context.prepared.source.data.X[60]
    near, far = context.model.predict_encoded(x + np.outer([0.98, 1.02], change)).values
    assert near == context.prepared.source.data.y[60] != far


def test_on_one_feature_the_ball_is_an_interval():
    keys = {"data.name": "iris", "data.rows": None, "data.features": ["petal_length"]}
    context, content = attacked(MOONS | keys | {"attack.epsilon": 0.5, "view.select": [60]})
    x, edges = context.prepared.source.data.X[60, 0], ball_of(content.charts[0][0])[:, 0]
    assert [np.nanmin(edges), np.nanmax(edges)] == pytest.approx([x - 0.5, x + 0.5])


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"data.name": "line"}, "this is regression"),
        ({"data.name": "tennis", "model.name": "tree"}, "changes no category"),
        (MOONS | {"model.name": "knn", "attack.method": "pgd"}, "Set attack.method to query"),
    ],
)
def test_it_says_why_there_is_no_attack(values, words):
    assert words in " ".join(attacked(values)[1].text().split())


@pytest.mark.parametrize(
    "axes", [(), ("island",), ("island", "bill_length"), ("bill_depth", "sex")]
)
def test_categories_missing_values_and_any_size_are_drawn(axes):
    context = context_of(values={"data.name": "penguins", "model.name": "tree"}, axes=axes)
    empty = int(np.isnan(context.prepared.source.data.X).sum(axis=1).argmax())
    plain = TerminalStyle(colours="none", ascii=True)
    for selected, width, height in (((), 76, 16), ((empty,), 100, 40), ((999,), 7, 4), ((), 0, 0)):
        options = replace(context.options, selected=selected, terminal=plain)
        content = draw("attack", replace(context, options=options), width, height)
        assert len(content.rows) <= height and all(width_of(r) <= width for r in content.rows)
        assert (content.title + content.caption + content.text()).isascii()


def test_runs_side_by_side_share_the_row_and_epsilon_and_may_differ_in_norm():
    context = context_of(values=MOONS, attack={})
    runs = ComparedRuns(context.prepared, [{"attack.norm": "inf"}, {"attack.norm": "1"}])
    runs.follow(context.run)
    content = draw("attack", replace(context, compared=runs.contexts(context.options)), 76, 16)
    x = context.prepared.source.data.X[content.chosen["view.select"]]
    for chart, norm in zip(content.charts[0], (np.inf, 1), strict=True):
        sizes = np.linalg.norm(ball_of(chart) - x, norm, axis=1)
        assert sizes == pytest.approx(content.chosen["attack.epsilon"])
    square, diamond = (int(chart.caption.split()[0]) for chart in content.charts[0])
    assert square > diamond > 0


def test_an_image_is_shown_before_and_after_and_the_arrows_lead_to_others():
    context, content = attacked(DIGITS | {"model.name": "logistic", "regularizer.name": "ridge"})
    (row,) = content.chosen["view.select"]
    digit = int(context.prepared.source.data.y[row])
    assert re.search(rf"Original: {digit} +Perturbation.*Result: ✗ (?!{digit})\d", content.text())
    assert f"up to {content.chosen['attack.epsilon']:g}" in content.text()
    assert len(set(content.moves.values()) - {(row,)}) == 4

    options = replace(context.options, selected=(row,), attack={"epsilon": 1e-4, "rows": 12})
    unflipped = draw("attack", replace(context, options=options), 76, 16).text()
    assert f"Result: {digit}" in unflipped
    assert "no flip found within ε" in unflipped and "no flip" not in content.text()

    options = replace(options, attack={"epsilon": 0, "rows": 12})
    assert "no pixel changes" in draw("attack", replace(context, options=options), 76, 16).text()


def test_a_note_under_the_perturbation_is_whole_or_left_out():
    context = context_of(values=DIGITS | {"model.name": "logistic", "regularizer.name": "ridge"})
    texts = [draw("attack", context, 38, height).text() for height in range(7, 13)]
    assert {("orange" in text, "erases" in text) for text in texts} == {(0, 0), (1, 1)}


def test_the_ball_keeps_its_colour_in_a_crowd_of_rows():
    keys = {"data.name": "breast-cancer", "data.features": ["mean_radius", "worst_smoothness"]}
    keys |= {"model.name": "logistic", "attack.epsilon": 0.05, "view.select": [294]}
    content = attacked(keys, 60, 14)[1]  # too narrow for the close-up, which has a ball too
    style = ball_style(palette(TerminalStyle()))
    assert sum(any(own.startswith(style) for _, own in row) for row in content.rows[1:]) >= 3


def test_a_transfer_attack_gives_the_substitutes_verdict_too():
    keys = {"model.name": "knn", "attack.method": "transfer", "attack.substitute": "logistic"}
    content = attacked(DIGITS | keys, 100, 20)[1]
    assert re.search(r"\d → \d for the logistic", content.text())
    assert "Result: ✗" in content.text() and "by transfer" in content.title

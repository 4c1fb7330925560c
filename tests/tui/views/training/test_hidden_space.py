"""The hidden pane puts each row where its layer does, in the region of its prediction."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from fitscope.tui.plots.marks import Line, Points, Shading
from fitscope.tui.views.network.reader import network_of
from fitscope.tui.views.panes import draw
from fitscope.tui.views.training.hidden_plane import hidden_plane, later_sums, principal_components
from tests.support.contexts import context_of


def network(data, hidden, steps=10, values=(), **options):
    keys = {"data.name": data, "model.name": "mlp", "model.hidden": hidden, **dict(values)}
    return context_of(None, keys | {"model.activation": "tanh"}, steps=steps, **options)


def marks(content, kind):
    return [mark for mark in content.charts[0][0].marks if isinstance(mark, kind)]


@pytest.mark.parametrize("threshold", [0.5, 0.7])
def test_two_units_are_the_axes_and_the_regions_are_the_predictions(threshold):
    context = network("moons", [4, 2, 3], values={"model.threshold": threshold}, points="dots")
    content, design = draw("hidden", context, 120, 50), context.run.problem.design
    first, second = context.model.predictor.layers()[:2]
    units = np.tanh(np.tanh(design @ first.weights + first.biases) @ second.weights + second.biases)
    for code, points in enumerate(marks(content, Points)):
        assert np.column_stack([points.x, points.y]) == approx(units[context.run.problem.y == code])

    chart, levels = content.charts[0][0], marks(content, Shading)[0].levels
    rows = ((1 - chart.y.fraction(units[:, 1])) * (len(levels) - 2) + 0.5).round().astype(int)
    columns = (chart.x.fraction(units[:, 0]) * (levels.shape[1] - 1)).round().astype(int)
    predicted = context.model.predict_design(design).values
    assert np.mean(levels[rows, columns] == predicted) > 0.97
    assert f"{np.mean(predicted == context.run.problem.y):.0%} correct" in content.caption
    assert content.region.names == ("h2.1", "h2.2")
    assert content.moves == {"left": (1,), "right": (3,)}


@pytest.mark.parametrize("data", ["moons", "iris", "sine"])
def test_a_wide_last_layer_is_projected_without_changing_a_prediction(data):
    context = network(data, [9])
    reader = network_of(context)
    plane = hidden_plane(context, reader, 1, context.run.problem.y)
    errors = later_sums(reader, plane, plane.points) - reader.outputs[-1]
    if data == "iris":  # a softmax ignores what its sums have in common
        errors -= errors[:, :1]
    assert errors == approx(0, abs=1e-9)
    assert plane.directions @ plane.directions.T == approx(np.eye(2))


@pytest.mark.parametrize("n_units", [5, 200])
def test_principal_components_are_those_of_the_singular_value_decomposition(n_units):
    rows = np.random.default_rng(0).normal(size=(60, n_units)) / np.arange(1, n_units + 1)
    expected = np.linalg.svd(rows, full_matrices=False)[2][:2]
    assert np.abs(principal_components(rows) @ expected.T) == approx(np.eye(2), abs=1e-4)


def test_components_do_not_flip_between_frames():
    context, frames = network("wine", [8, 8], steps=0), []
    for _ in range(12):
        now = replace(context, model=context.run.snapshot())
        frames.append(hidden_plane(now, network_of(now), 1, context.run.problem.y).points)
        context.run.advance(1)
    assert (np.multiply(frames[1:], frames[:-1]).sum(axis=1) > 0).all()


def test_regions_that_would_mislead_are_left_out():
    content = draw("hidden", network("digits", [16], steps=3), 76, 17)
    assert "principal components of 16 units" in content.title
    assert not marks(content, Shading) and "more dimensions" in content.caption


def test_one_unit_of_a_regression_has_the_straight_line_of_the_output():
    context = network("sine", [2, 1], selected=(2, 0))
    (line,), output = (
        marks(draw("hidden", context, 76, 17), Line),
        context.model.predictor.layers()[-1],
    )
    assert line.y == approx(line.x * output.weights[0, 0] + output.biases[0])


def test_a_model_without_hidden_layers_is_told_what_to_set():
    assert "model.hidden" in draw("hidden", network("moons", [], steps=0), 76, 17).text()
    assert "mlp" in draw("hidden", context_of(steps=0), 76, 17).text()


def test_an_outlier_is_counted_and_does_not_squeeze_the_other_rows():
    values = {"data.name": "moons", "model.name": "mlp", "model.hidden": [8]}
    values["data.edits"] = [{"add": {"x1": 60, "x2": 60}, "target": "0"}]
    content = draw("hidden", context_of(None, values, steps=2), 76, 17)
    x = np.concatenate([mark.x for mark in marks(content, Points)])
    assert "1 off the plot" in content.text()
    assert np.ptp(np.quantile(x, [0.05, 0.95])) > np.ptp(content.region.x) / 3

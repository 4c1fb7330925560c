"""The gradients pane shows each layer's true size, on an axis that keeps still."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from fitscope.tui.plots.marks import Bars, Points
from fitscope.tui.views.context import Trace
from fitscope.tui.views.cursor import readout
from fitscope.tui.views.panes import draw
from tests.support.contexts import context_of


def network(steps, hidden=(3, 3), **values):
    keys = {
        "data.name": "moons",
        "data.rows": 50,
        "model.name": "mlp",
        "model.hidden": list(hidden),
    }
    keys |= {key.replace("__", "."): value for key, value in values.items()}
    return context_of(None, keys, steps=steps)


def marks(content, kind):
    return [mark for mark in content.charts[0][0].marks if isinstance(mark, kind)]


def sizes_by_backpropagation(context):
    """From the training kernels, row by row, which the pane does not use."""
    objective, theta = context.run.stepper.landscape(), context.run.stepper.position()
    rows = np.array([objective.gradient(theta, [row]) for row in range(len(context.run.problem.y))])
    layers = np.split(rows, objective.architecture.starts[1:-1], axis=1)
    return [np.sqrt((layer**2).sum(axis=1).mean()) for layer in layers]


def test_bars_and_marks_are_the_sizes_now_at_the_start_and_of_a_pinned_run():
    context, other = network(5, model__activation="sigmoid"), network(3, [3, 3, 3])
    pin = Trace("deeper", other.run.history, pinned=True, model=other.model)
    context = replace(context, traces=(pin,))
    content = draw("gradients", context, 76, 17)
    start, pinned = marks(content, Points)
    assert marks(content, Bars)[0].y[:, 1] == approx(sizes_by_backpropagation(context))
    assert start.y == approx(
        sizes_by_backpropagation(network(0, model__activation="sigmoid")), rel=1e-5
    )
    assert pinned.y == approx(sizes_by_backpropagation(other))
    assert start.x.round().tolist() == [0, 1, 3] and "deeper" in content.text()
    assert readout("gradients", context, content.region, (74, 5)).startswith("out: ")


def test_the_axis_keeps_still_while_a_known_run_plays():
    values = {"model__activation": "sigmoid", "stop__max_steps": 16}
    ahead, context = network(None, [3] * 6, **values), network(0, [3] * 6, **values)
    context, limits = replace(context, lookahead=ahead.run.history), set()
    for _ in range(5):
        limits.add(
            draw("gradients", replace(context, model=context.run.snapshot()), 76, 17).region.y
        )
        context.run.advance(4)
    assert len(limits) == 1


def test_a_zero_start_has_dead_units_and_no_gradient():
    content = draw("gradients", network(1, optimizer__init="zero"), 76, 17)
    assert content.text().count("3/3 dead") == 2
    assert content.caption == "no gradient reaches h1 · 6 of 6 units dead"


@pytest.mark.parametrize("weight, text", [(1e100, "∞"), (np.nan, "NaN")])
def test_an_overflow_is_named(weight, text):
    context = network(0, model__activation="linear")
    predictor = context.model.predictor
    predictor = replace(predictor, theta=np.full_like(predictor.theta, weight))
    content = draw(
        "gradients", replace(context, model=replace(context.model, predictor=predictor)), 76, 17
    )
    assert text in content.text() and "overflowed" in content.caption


@pytest.mark.parametrize("depth, caption", [(0, "no hidden layer"), (100, "times smaller")])
def test_any_depth_has_a_bar_for_each_layer(depth, caption):
    content = draw("gradients", network(0, [2] * depth, model__activation="sigmoid"), 76, 10)
    assert len(marks(content, Bars)[0].x) == depth + 1 and caption in content.caption


def test_runs_side_by_side_share_their_scale():
    runs = [(name, network(0, [3] * 20, model__activation=name)) for name in ("sigmoid", "tanh")]
    panels = tuple((n, replace(c, options=replace(c.options, is_panel=True))) for n, c in runs)
    left, right = draw("gradients", replace(runs[0][1], compared=panels), 76, 17).charts[0]
    assert left.y == right.y and left.y.low < -10


def test_another_model_is_told_what_to_choose():
    assert "mlp" in draw("gradients", context_of(steps=0), 76, 17).text()

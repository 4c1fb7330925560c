import numpy as np
from pytest import approx
from support.contexts import context_of

from fitscope.tui.plots.marks import Label, Line
from fitscope.tui.views.panes import draw


def marks_of(content, kind):
    return [mark for mark in content.charts[0][0].marks if isinstance(mark, kind)]


def test_the_curve_the_tangent_and_the_steps_are_those_of_the_mean_squared_error():
    values = {"model.intercept": False, "optimizer.learning_rate": 0.7}
    context = context_of("line-descent", values, steps=3)
    x, y = context.prepared.train.X[:, 0], context.prepared.train.y
    curve, tangent, steps = marks_of(draw("profile", context, 76, 17), Line)
    for line in (curve, steps):
        assert line.y == approx(((np.outer(line.x, x) - y) ** 2).mean(axis=1))
    assert len(steps.x) == 4
    slope = 2 * np.mean((steps.x[-1] * x - y) * x)
    assert tangent.y == approx(steps.y[-1] + slope * (tangent.x - steps.x[-1]))


def test_with_more_weights_the_curve_passes_through_the_current_point():
    context = context_of("line-descent", steps=2)
    content = draw("profile", context, 76, 17)
    curve, _, steps = marks_of(content, Line)
    assert steps.y == approx(context.run.history.objective)
    assert np.interp(steps.x[-1], curve.x, curve.y) == approx(steps.y[-1], rel=1e-3)
    assert content.title.endswith("with the intercept as now")


def test_the_waves_minima_and_plateau_are_named():
    context = context_of("local-minimum")
    content = draw("profile", context, 76, 13)
    labels = {label.lines[0].strip("↑ "): label.x for label in marks_of(content, Label)}
    assert labels["global minimum"] == approx(2, abs=0.05)
    assert labels["local minimum"] == approx(context.run.stepper.position()[1], abs=0.05)
    assert all(name in content.text() for name in ("plateau", *labels))

    curve, train = marks_of(content, Line)[0], context.prepared.train
    sines = np.sin(np.outer(curve.x, train.X[:, 0]))
    least_squares = np.mean(train.y**2) - (sines @ train.y) ** 2 / (sines**2).sum(1) / len(train)
    assert curve.y == approx(least_squares, abs=1e-4)


def test_a_dip_too_shallow_to_see_is_not_named():
    context = context_of("plateau", {"optimizer.weights": [0.1, 6.0]}, steps=1)
    labels = marks_of(draw("profile", context, 76, 13), Label)
    assert [label.x for label in labels if "local" in label.lines[0]] == [approx(3.565, abs=0.05)]

import numpy as np
import pytest
from pytest import approx
from support.contexts import cell_size, context_of, is_dots, places_of

from fitscope.tui.plots.marks import Line
from fitscope.tui.views.context import Trace
from fitscope.tui.views.fit.history import earlier_steps, model_at
from fitscope.tui.views.panes import draw


def pinned(*experiment):
    context = context_of(*experiment)
    return Trace("earlier", context.run.history, pinned=True, model=context.model)


def dots_in(content, colour):
    return np.array(places_of(content, lambda c, style: is_dots(c) and style.startswith(colour)))


def lines_of(content):
    return [mark for mark in content.charts[0][0].marks if isinstance(mark, Line)]


def test_a_pinned_run_shows_its_boundary():
    trace = pinned(None, {"data.name": "moons", "model.name": "logistic"})
    context = context_of("moons-svm", traces=(trace,), points="hidden")
    content = draw("fit", context, 76, 17)
    places, weights = dots_in(content, context.palette.colour(2)), trace.model.coefficients
    assert len(places) > 30
    assert places @ weights + trace.model.intercept == approx(
        0, abs=np.abs(weights) @ cell_size(content.region)
    )
    assert "earlier" in content.text()


@pytest.mark.parametrize(
    ("preset", "values", "change"),
    [
        ("quadratic", {}, {"features.degree": 1}),
        ("iris-logistic", {}, {"regularizer.name": "ridge", "regularizer.alpha": 1.0}),
        (None, {"data.name": "correlated"}, {"model.name": "tree"}),
        (None, {"data.name": "correlated", "view.axes": ["x1", "x2"]}, {"data.features": ["x1"]}),
    ],
)
def test_every_other_form_shows_and_names_a_pinned_run(preset, values, change):
    context = context_of(preset, values, traces=(pinned(preset, values | change),), points="hidden")
    content = draw("fit", context, 76, 17)
    assert len(dots_in(content, context.palette.colour(2))) > 15
    assert "earlier" in content.text()


def test_a_run_on_other_columns_is_left_out():
    context = context_of("line-exact", traces=(pinned("moons-svm"),))
    assert "earlier" not in draw("fit", context, 76, 17).text()


@pytest.mark.parametrize(
    "experiment",
    [
        ("line-descent", {}),
        ("quadratic", {"features.degree": 5, "optimizer.name": "lbfgs"}),
        ("sine-boosting", {}),
    ],
)
def test_earlier_models_are_those_that_the_run_passed_through(experiment):
    context = context_of(*experiment, steps=9)
    X = context.prepared.train.X
    for step in reversed(earlier_steps(context, 2)[1:]):
        then = context_of(*experiment, steps=step).model
        assert model_at(context, step).predict(X) == approx(then.predict(X))


def test_the_fan_shows_the_start_and_steps_that_overshoot_in_a_narrow_panel():
    values = {"optimizer.learning_rate": 0.5}
    context = context_of("line-descent", values, steps=3, overlays=("history",), is_panel=True)
    content = draw("fit", context, 24, 11)
    x, y = np.transpose(places_of(content, lambda c, _: is_dots(c)))
    assert (y - 4.2 - 2.8 * x).max() > 5
    assert y.min() < 0
    assert "start" in content.text()


def test_residuals_join_each_training_row_to_the_line():
    context = context_of("line-exact", overlays=("residuals",))
    line, train = lines_of(draw("fit", context, 76, 17))[0], context.prepared.train
    assert line.y[::3] == approx(train.y)
    assert line.y[1::3] == approx(np.polyval(np.polyfit(train.X[:, 0], train.y, 1), line.x[::3]))


def test_the_truth_is_the_generating_function_even_under_a_question():
    context = context_of("overfitting", steps=0, concealed=True, overlays=("truth",))
    (line,) = lines_of(draw("fit", context, 76, 17))
    assert line.y == approx(0.5 * line.x**2 + line.x + 2)


@pytest.mark.parametrize("experiment", [("iris-softmax",), (None, {"data.name": "moons"})])
def test_probability_contours_are_labelled(experiment):
    text = draw("fit", context_of(*experiment, overlays=("probabilities",)), 76, 17).text()
    assert "0.7" in text
    assert "0.9" in text


@pytest.mark.parametrize(
    ("preset", "overlay"),
    [
        ("moons-svm", "residuals"),
        ("moons-svm", "probabilities"),
        ("engel", "truth"),
        ("line-exact", "history"),
    ],
)
def test_an_overlay_that_does_not_apply_says_so(preset, overlay):
    assert f"no {overlay}" in draw("fit", context_of(preset, overlays=(overlay,)), 76, 13).caption

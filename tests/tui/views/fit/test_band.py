import numpy as np
import pytest
import statsmodels.api as sm
from support.contexts import context_of

from fitscope.tui.plots.marks import Line
from fitscope.tui.views.context import Trace
from fitscope.tui.views.panes import draw

BAND = {"data.name": "line", "view.overlays": ["band"]}
LOG = {"data.target_transform": "log"}


def lines_of(content):
    return [mark for mark in content.charts[0][0].marks if isinstance(mark, Line)]


@pytest.mark.parametrize(("degree", "values"), [(1, {}), (4, {}), (2, LOG)])
def test_the_bands_edges_are_statsmodels(degree, values):
    context = context_of(values=BAND | {"features.degree": degree} | values)
    content, train = draw("fit", context, 76, 16), context.prepared.train
    low, high = (line for line in lines_of(content) if line.behind)
    fitted = sm.OLS(np.log(train.y) if values else train.y, np.vander(train.X[:, 0], degree + 1))
    expected = fitted.fit().get_prediction(np.vander(low.x, degree + 1)).conf_int()
    np.testing.assert_allclose(np.c_[low.y, high.y], np.exp(expected) if values else expected, 1e-8)
    assert "95% band" in content.text()


@pytest.mark.parametrize(
    ("values", "steps", "reason"),
    [
        ({"regularizer.name": "ridge"}, None, "the fit has a penalty"),
        ({"model.name": "tree"}, None, "it needs a linear model"),
        ({"data.name": "moons"}, None, "it needs one feature"),
        ({"optimizer.name": "batch-gd"}, 1, "the run has not ended"),
        ({"optimizer.name": "adam", "stop.max_steps": 1}, None, "the fit is short of the optimum"),
    ],
)
def test_the_caption_says_why_there_is_none(values, steps, reason):
    context = context_of(values=BAND | values, steps=steps)
    for width in (46, 76):
        assert f"no band: {reason}" in draw("fit", context, width, 16).caption


def test_a_log_target_is_named_in_equations_and_keeps_the_previous_run():
    before = context_of(values={"data.name": "line"})
    trace = Trace("previous run", before.run.history, model=before.model)
    context = context_of(values={"data.name": "line"} | LOG, traces=(trace,))
    content = draw("fit", context, 76, 16)
    assert content.title.startswith("Fit: log(y) = ")
    assert draw("model", context, 76, 16).text().startswith("log(y) = ")
    previous = next(line for line in lines_of(content) if line.dashed)
    np.testing.assert_allclose(previous.y, before.model.predict(previous.x))


def test_an_svms_tube_is_a_ratio_for_a_log_target():
    context = context_of(values={"data.name": "line", "model.name": "svm"} | LOG)
    curve, low, high = (line.y for line in lines_of(draw("fit", context, 76, 16)))
    ratio = np.exp(context.model.predictor.margin())
    np.testing.assert_allclose([curve / low, high / curve], ratio)

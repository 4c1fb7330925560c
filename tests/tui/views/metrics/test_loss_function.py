import numpy as np
import pytest
from pytest import approx
from scipy.special import huber
from sklearn import metrics
from support.contexts import context_of

from fitscope.tui.plots.marks import Points
from fitscope.tui.views.panes import draw


@pytest.mark.parametrize(
    ("preset", "name", "mean"),
    [
        ("iris-softmax", "−log p", lambda y, p: metrics.log_loss(y, p.probabilities)),
        ("moons-svm", "hinge", lambda y, p: metrics.hinge_loss(y, p.scores)),
        ("line-exact", "squared", lambda y, p: metrics.mean_squared_error(y, p.values)),
        ("huber-outlier", "Huber", lambda y, p: 2 * huber(1, y - p.values).mean()),
        ("sine-svr", "ε-insensitive", lambda y, p: np.maximum(abs(y - p.values) - 0.4, 0).mean()),
    ],
)
def test_the_rows_average_to_the_models_own_loss(preset, name, mean):
    context = context_of(preset)
    train, content = context.prepared.train, draw("loss-function", context, 76, 17)
    assert name in content.title
    expected = mean(train.y, context.model.predict_encoded(train.X))
    assert float(content.caption.split()[1]) == approx(expected, rel=1e-3)


def test_under_a_question_only_the_curves_show():
    content = draw("loss-function", context_of("moons-svm", steps=0, concealed=True), 76, 13)
    assert not any(isinstance(mark, Points) for mark in content.charts[0][0].marks)
    assert not content.caption
    assert all(name in content.text() for name in ("hinge", "logistic", "0-1"))

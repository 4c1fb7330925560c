from pytest import approx
from sklearn.metrics import confusion_matrix
from support.contexts import cell_size, context_of, places_of

from fitscope.tui.views.context import Trace
from fitscope.tui.views.panes import draw


def rates(context):
    rows = context.prepared.sets["validation"]
    predicted = context.model.predict_encoded(rows.X).values
    return confusion_matrix(rows.y, predicted, normalize="true")[:, 1]


def test_a_small_roc_is_square_and_shows_the_threshold_before_and_after():
    before = context_of("cancer-threshold", {"model.threshold": 0.8})
    trace = Trace("threshold 0.8", before.run.history, same_objective=True, model=before.model)
    context = context_of("cancer-threshold", traces=(trace,))
    content = draw("roc", context, 32, 13)
    assert content.region.height >= 8
    assert content.region.width == approx(2 * content.region.height, abs=1)
    assert "false positive rate" in content.text()
    assert content.caption == "recall {1:.3f} · FP rate {0:.3f}".format(*rates(context))
    earlier = places_of(content, lambda character, _: character == "△")
    assert earlier == [approx(rates(before), abs=max(cell_size(content.region)))]

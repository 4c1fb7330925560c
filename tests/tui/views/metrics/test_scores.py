import numpy as np
from sklearn.metrics import confusion_matrix
from support.contexts import context_of, pane_text

from fitscope.tui.plots.content import PaneContent, TerminalStyle
from fitscope.tui.plots.text_layout import TextLayout
from fitscope.tui.views.metrics.confusion import confusion_block
from fitscope.tui.views.panes import draw


def test_metrics_are_shown_beside_the_baseline_and_undefined_ones_say_so():
    text = draw("metrics", context_of("moons-svm"), 60, 30).text()
    precision = next(line for line in text.splitlines() if line.startswith("precision"))
    assert "baseline" in text
    assert precision.endswith("undefined")


def test_every_score_and_the_confusion_matrix_show_together_in_a_small_pane():
    context = context_of("cancer-threshold", {"data.test": 0.1})
    rows = context.prepared.sets["validation"]
    (_, fp), (fn, _) = confusion_matrix(rows.y, context.model.predict_encoded(rows.X).values)
    text = "\n".join(draw("metrics", context, 40, 13).text().splitlines()[:13])
    assert all(word in text for word in ("baseline", "test", "precision", "log loss"))
    assert f"false positives {fp}, false negatives {fn}" in text


def test_with_many_classes_the_scores_give_way_to_the_matrix():
    context = context_of(values={"data.name": "blobs", "data.classes": 8, "model.name": "knn"})
    rows = context.prepared.sets["validation"]
    expected = confusion_matrix(rows.y, context.model.predict_encoded(rows.X).values)
    lines = draw("metrics", context, 40, 13).text().splitlines()
    assert lines[1].startswith("accuracy")
    assert [list(map(int, line.split()[1:])) for line in lines[5:13]] == expected.tolist()


def test_a_matrix_that_cannot_fit_lists_its_most_frequent_errors():
    matrix = np.eye(30, dtype=int) * 9
    matrix[3, 7], matrix[20, 1] = 2, 5
    rows = confusion_block(matrix, [f"c{i}" for i in range(30)], TextLayout(TerminalStyle(), 40))
    listed = [line.split() for line in PaneContent("", rows).text().splitlines()[2:]]
    assert listed == [["c20", "c1", "5"], ["c3", "c7", "2"]]


def test_a_table_of_classes_that_is_cut_short_says_so():
    values = {"data.name": "blobs", "data.classes": 21, "model.name": "naive-bayes"}
    text = pane_text("metrics", None, values)
    assert "The first 20 of 21 classes." in text
    assert "The baseline always predicts the most frequent class." in text


def test_a_log_target_s_panes_show_the_errors_of_its_logarithm():
    context = context_of(values={"data.name": "engel", "data.target_transform": "log"})
    train = context.prepared.train
    mse = np.mean(np.log(context.model.predict_encoded(train.X).values / train.y) ** 2)
    lines = draw("metrics", context, 60, 30).text().splitlines()
    assert (
        next(line for line in lines if line.startswith("log RMSE")).split()[2] == f"{mse**0.5:.4g}"
    )
    assert f"log RMSE: train {mse**0.5:.3g}" in draw("residuals", context, 76, 17).caption
    assert draw("residuals", context, 76, 17).region.y[1] < 2
    assert draw("loss-function", context, 76, 17).caption.startswith(f"mean {mse:.4g}")

"""With sample weights, the panes show scikit-learn's numbers, and the result's."""

import re

import numpy as np
import pytest
from pytest import approx
from sklearn import metrics
from support.contexts import cell_size, context_of, places_of

from fitscope.presets.result import Result
from fitscope.tui.views.metrics.evaluation import scores_by_set
from fitscope.tui.views.panes import draw


@pytest.fixture
def weighted(tmp_path):
    """Fit a column of a table in which the rows with large x weigh far more."""
    random = np.random.default_rng(0)
    x, noise = random.normal(size=(2, 200))
    weights = np.where(x > 0.3, 4.25, 0.25)
    cells = zip(x, weights, x + noise, strict=True)
    lines = [f"{a:.4f},{w},{y:.4f},{'yes' if y > 0.2 else 'no'}" for a, w, y in cells]
    (tmp_path / "t.csv").write_text("\n".join(["x,exposure,amount,answer", *lines]))
    values = {"data.file": str(tmp_path / "t.csv"), "data.weights": "exposure"}
    return lambda target: context_of(
        values=values | {"data.target": target, "data.features": ["x"]}
    )


def held_out(context):
    rows = context.prepared.sets["validation"]
    return rows.y, context.model.predict_encoded(rows.X), {"sample_weight": rows.sample_weight}


def numbers_after(label, content):
    lines = [line for line in content.text().splitlines() if line.startswith(label)]
    return [[float(word) for word in re.findall(r"[\d.]*\d", line)] for line in lines]


@pytest.mark.parametrize("target", ["amount", "answer"])
def test_the_scores_are_those_of_the_result(weighted, target):
    context = weighted(target)
    result = Result(context.prepared, context.run)
    expected = result.scores | {"baseline": result.baseline["validation"]}
    for name, scores in scores_by_set(context).items():
        assert scores.items() <= expected[name].items()


def test_the_confusion_matrix_and_each_class_are_weighted(weighted):
    context = weighted("answer")
    y, prediction, weights = held_out(context)
    content = draw("metrics", context, 60, 40)
    matrix = metrics.confusion_matrix(y, prediction.values, **weights)
    by_class = metrics.precision_recall_fscore_support(y, prediction.values, **weights)
    assert (matrix % 1).any()
    assert numbers_after("yes ", content) == [
        approx(matrix[1], rel=1e-3),
        approx([column[1] for column in by_class], rel=2e-3),
    ]
    assert content.title.startswith("Weighted")
    assert "by exposure" in " ".join(content.text().split())


def test_the_curves_and_their_marked_points_are_weighted(weighted):
    context = weighted("answer")
    y, prediction, weights = held_out(context)
    (tn, fp), (fn, tp) = metrics.confusion_matrix(y, prediction.values, **weights)
    expected = {
        "roc": (metrics.roc_auc_score, (fp / (fp + tn), tp / (tp + fn))),
        "precision-recall": (metrics.average_precision_score, (tp / (tp + fn), tp / (tp + fp))),
    }
    for pane, (area, point) in expected.items():
        content = draw(pane, context, 120, 60)
        assert content.title.endswith(f"{area(y, prediction.probabilities[:, 1], **weights):.3f}")
        marked = places_of(content, lambda character, _: character == "▲")
        assert marked == [approx(point, abs=max(cell_size(content.region)))]


def test_the_baselines_loss_is_weighted(weighted):
    context = weighted("amount")
    y, _, weights = held_out(context)
    train = context.prepared.train
    mean = np.full(len(y), np.average(train.y, weights=train.sample_weight))
    expected = metrics.mean_squared_error(y, mean, **weights)
    assert numbers_after("  baseline", draw("loss", context, 60, 20)) == [approx([expected], 1e-3)]


def test_the_data_pane_names_the_weights(weighted):
    context = weighted("amount")
    total = context.prepared.source.data.sample_weight.sum()
    text = draw("data", context, 90, 20).text()
    assert f"weighted by exposure. The weights sum to {total:g}." in text

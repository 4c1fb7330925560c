"""Scores of predictions. One that is undefined on the given rows is None."""

from typing import Any

import numpy as np

from .contract import Prediction
from .data import Data, Floats, Ints

REGRESSION_METRICS = ("mse", "rmse", "mae", "r2")
CLASS_METRICS = ("accuracy", "precision", "recall", "f1", "roc_auc", "log_loss")
LOWER_IS_BETTER = ("mse", "rmse", "mae", "log_loss")

_NAMES = {"mse": "MSE", "rmse": "RMSE", "mae": "MAE", "r2": "R²", "f1": "F1", "roc_auc": "ROC AUC"}
_EPSILON = np.finfo(np.float64).eps


def metric_name(metric: str) -> str:
    return _NAMES.get(metric, metric.replace("_", " "))


def loss(name: str, y: Floats, prediction: Prediction) -> float:
    """The mean loss that a curve shows: MSE, log loss, hinge loss or error rate."""
    with np.errstate(all="ignore"):
        if name == "MSE":
            return float(np.mean((prediction.values - y) ** 2))
        if name == "log loss" and prediction.probabilities is not None:
            of_truth = prediction.probabilities[np.arange(len(y)), y.astype(np.int64)]
            return float(-np.mean(np.log(np.clip(of_truth, _EPSILON, 1 - _EPSILON))))
        if name == "hinge loss" and prediction.scores is not None:
            return float(np.mean(np.maximum(0, 1 - (2 * y - 1) * prediction.scores)))
        return float(np.mean(prediction.values != y))


def score(y: Floats, prediction: Prediction, classes: int) -> dict[str, Any]:
    """Every metric of the task; `classes` is 0 for regression."""
    return _class_scores(y, prediction, classes) if classes else _regression_scores(y, prediction)


def guess(train: Data, rows: int) -> Prediction:
    """The baseline: always the training mean, or the commonest training class."""
    if not train.classes:
        return Prediction(np.full(rows, np.sum(train.y / len(train))))
    shares = np.bincount(train.y.astype(np.int64), minlength=train.classes) / len(train)
    return Prediction(np.full(rows, float(shares.argmax())), np.tile(shares, (rows, 1)))


def _regression_scores(y: Floats, prediction: Prediction) -> dict[str, Any]:
    mse = loss("MSE", y, prediction)
    with np.errstate(all="ignore"):
        mae = float(np.mean(np.abs(prediction.values - y)))
        r2 = float(1 - mse / np.var(y)) if y.min() < y.max() else None
    return {"mse": mse, "rmse": mse**0.5, "mae": mae, "r2": r2}


def _class_scores(y: Floats, prediction: Prediction, classes: int) -> dict[str, Any]:
    matrix = confusion(y, prediction.values, classes)
    each = per_class(matrix)
    scores: dict[str, Any] = {"accuracy": float(matrix.trace() / len(y))}
    for name in ("precision", "recall", "f1"):
        # The macro average covers the classes that occur or are predicted; undefined counts as 0.
        macro = np.mean([row[name] or 0.0 for row in each if row["f1"] is not None])
        scores[name] = each[1][name] if classes == 2 else float(macro)
    scores["confusion"] = matrix.tolist()

    ranked = [1] if classes == 2 else np.flatnonzero(matrix.sum(axis=1)).tolist()
    evidence = {code: evidence_for(prediction, code) for code in ranked}
    areas = [roc_auc(y == code, given) for code, given in evidence.items() if given is not None]
    if areas:
        scores["roc_auc"] = None if None in areas else float(np.mean(np.array(areas)))
    if prediction.probabilities is not None:
        scores["log_loss"] = loss("log loss", y, prediction)
    return scores


def confusion(y: Floats, predicted: Floats, classes: int) -> Ints:
    """Counts: true classes down, predicted classes across."""
    cells = (y * classes + predicted).astype(np.int64)
    return np.bincount(cells, minlength=classes**2).reshape(classes, classes)


def per_class(matrix: Ints) -> list[dict[str, float | None]]:
    return [
        {
            "precision": hits / predicted if predicted else None,
            "recall": hits / actual if actual else None,
            "f1": 2 * hits / (predicted + actual) if predicted + actual else None,
            "rows": actual,
        }
        for hits, predicted, actual in zip(
            matrix.diagonal().tolist(), matrix.sum(0).tolist(), matrix.sum(1).tolist(), strict=True
        )
    ]


def evidence_for(prediction: Prediction, code: int) -> Floats | None:
    """A number for each row that grows with the model's belief in one class."""
    if prediction.scores is not None:
        return prediction.scores if code == 1 else -prediction.scores
    return None if prediction.probabilities is None else prediction.probabilities[:, code]


def roc_curve(positive: Any, evidence: Floats) -> tuple[Floats, Floats] | None:
    """False and true positive rates, from the highest threshold down."""
    hits, alarms = _counts_by_threshold(positive, evidence)
    if not (hits[-1] and alarms[-1]):
        return None
    return np.append(0, alarms / alarms[-1]), np.append(0, hits / hits[-1])


def roc_auc(positive: Any, evidence: Floats) -> float | None:
    curve = roc_curve(positive, evidence)
    return float(np.trapezoid(curve[1], curve[0])) if curve else None


def precision_recall_curve(positive: Any, evidence: Floats) -> tuple[Floats, Floats] | None:
    """Recall and precision, from the highest threshold down."""
    hits, alarms = _counts_by_threshold(positive, evidence)
    if not hits[-1]:
        return None
    return np.append(0, hits / hits[-1]), np.append(1, hits / (hits + alarms))


def average_precision(positive: Any, evidence: Floats) -> float | None:
    """The area under the precision-recall curve, as a staircase."""
    curve = precision_recall_curve(positive, evidence)
    return float(np.diff(curve[0]) @ curve[1][1:]) if curve else None


def _counts_by_threshold(positive: Any, evidence: Floats) -> tuple[Floats, Floats]:
    order = np.argsort(-evidence)
    ranked = evidence[order]
    last_of_tie = np.append(np.flatnonzero(ranked[1:] != ranked[:-1]), len(order) - 1)
    hits = np.cumsum(positive[order], dtype=np.float64)[last_of_tie]
    return hits, last_of_tie + 1 - hits

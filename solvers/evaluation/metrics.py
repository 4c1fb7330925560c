"""Scores of predictions. One that is undefined on the given rows is None.

Each takes the rows' sample weights, and counts a row of weight 2 twice.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.data import Column, Data, Floats
from ..core.contract import Prediction

REGRESSION_METRICS = ("mse", "rmse", "mae", "r2")
CLASS_METRICS = ("accuracy", "precision", "recall", "f1", "roc_auc", "log_loss")
SPECIAL_METRICS = ("average_precision", "log_rmse")
"""The first is for two classes, and the second for a target that is fitted on the log scale."""
EVERY_METRIC = (*REGRESSION_METRICS, *CLASS_METRICS, *SPECIAL_METRICS)
LOWER_IS_BETTER = ("mse", "rmse", "mae", "log_loss", "log_rmse")
CONFIDENCE_METRICS = ("roc_auc", "average_precision", "log_loss")
"""The metrics that need a model's probabilities or scores, and not only its predicted classes."""
MEANS_OVER_ROWS = ("mse", "mae", "accuracy", "log_loss")
"""The metrics that a single row has. The others describe a set of rows."""

_NAMES = {"mse": "MSE", "rmse": "RMSE", "mae": "MAE", "r2": "R²", "f1": "F1", "roc_auc": "ROC AUC"}
_NAMES |= {"log_rmse": "log RMSE"}
_EPSILON = np.finfo(np.float64).eps


def metric_name(metric: str) -> str:
    return _NAMES.get(metric, metric.replace("_", " "))


def metrics_of(target: Column) -> tuple[str, ...]:
    """The metrics that a report prints for this target."""
    if target.categories:
        return (*CLASS_METRICS, *["average_precision"] * (len(target.categories) == 2))
    return (*REGRESSION_METRICS, *["log_rmse"] * target.fit_log)


def error_name(n_classes: int) -> str:
    """The name of the loss that any model of this task can be judged by."""
    return "error rate" if n_classes else "MSE"


def loss(name: str, y: Floats, prediction: Prediction, weights: Floats | None = None) -> float:
    """The mean loss that a curve shows: MSE, log loss, hinge loss or error rate.

    For "log MSE", both the target and the predictions are given as logarithms.
    """
    with np.errstate(all="ignore"):
        if name in ("MSE", "log MSE"):
            return _mean((prediction.values - y) ** 2, weights)
        if name == "log loss" and prediction.probabilities is not None:
            return log_loss(y, prediction.probabilities, weights)
        if name == "hinge loss" and prediction.scores is not None:
            return _mean(np.maximum(0, 1 - (2 * y - 1) * prediction.scores), weights)
        return _mean(prediction.values != y, weights)


def log_loss(y: Floats, probabilities: Floats, weights: Floats | None = None) -> float:
    """The mean of −log p(true class). As in scikit-learn, p is kept away from 0 and 1."""
    of_true_class = probabilities[np.arange(len(y)), y.astype(np.int64)]
    return -_mean(np.log(np.clip(of_true_class, _EPSILON, 1 - _EPSILON)), weights)


def score(
    y: Floats, prediction: Prediction, n_classes: int, weights: Floats | None = None
) -> dict[str, Any]:
    """Every metric of the task; `n_classes` is 0 for regression."""
    if n_classes:
        return _class_scores(y, prediction, n_classes, weights)
    return _regression_scores(y, prediction, weights)


def score_rows(rows: Data, prediction: Prediction) -> dict[str, Any]:
    """Every score that a report prints for these rows."""
    y, weights = rows.y, rows.sample_weight
    scores = score(y, prediction, rows.n_classes, weights)
    if rows.n_classes == 2 and (ranking := class_score(prediction, 1)) is not None:
        scores["average_precision"] = average_precision(y == 1, ranking, weights)
    if rows.target.fit_log:
        scores["log_rmse"] = log_rmse(y, prediction.values, weights)
    return scores


def log_rmse(y: Floats, predicted: Floats, weights: Floats | None = None) -> float:
    """The RMSE of the natural logarithms. It is not finite unless every value is above zero."""
    with np.errstate(all="ignore"):
        return float(np.sqrt(_mean((np.log(predicted) - np.log(y)) ** 2, weights)))


def baseline_prediction(train: Data, n_samples: int) -> Prediction:
    """Predict the training mean, or the most frequent training class, for every row."""
    weights = np.ones(len(train)) if train.sample_weight is None else train.sample_weight
    if not train.n_classes:
        return Prediction(np.full(n_samples, np.sum(train.y * (weights / weights.sum()))))
    priors = np.bincount(train.y.astype(np.int64), weights, train.n_classes) / weights.sum()
    return Prediction(np.full(n_samples, float(priors.argmax())), np.tile(priors, (n_samples, 1)))


def _mean(values: NDArray[Any], weights: Floats | None) -> float:
    return float(np.mean(values) if weights is None else values @ weights / weights.sum())


def _regression_scores(y: Floats, prediction: Prediction, weights: Floats | None) -> dict[str, Any]:
    mse = loss("MSE", y, prediction, weights)
    with np.errstate(all="ignore"):
        mae = _mean(np.abs(prediction.values - y), weights)
        variance = np.float64(_mean((y - _mean(y, weights)) ** 2, weights))
        r2 = float(1 - mse / variance) if y.min() < y.max() else None
    return {"mse": mse, "rmse": mse**0.5, "mae": mae, "r2": r2}


def _class_scores(
    y: Floats, prediction: Prediction, n_classes: int, weights: Floats | None
) -> dict[str, Any]:
    matrix = confusion(y, prediction.values, n_classes, weights)
    each = per_class(matrix)
    scores: dict[str, Any] = {"accuracy": float(matrix.trace() / matrix.sum())}
    for name in ("precision", "recall", "f1"):
        # The macro average covers the classes that occur or are predicted; undefined counts as 0.
        macro = np.mean([row[name] or 0.0 for row in each if row["f1"] is not None])
        scores[name] = each[1][name] if n_classes == 2 else float(macro)
    scores["confusion"] = matrix.tolist()

    ranked = [1] if n_classes == 2 else np.flatnonzero(matrix.sum(axis=1)).tolist()
    by_class = {code: class_score(prediction, code) for code in ranked}
    areas = [roc_auc(y == code, s, weights) for code, s in by_class.items() if s is not None]
    if areas:
        scores["roc_auc"] = None if None in areas else float(np.mean(np.array(areas)))
    if prediction.probabilities is not None:
        scores["log_loss"] = loss("log loss", y, prediction, weights)
    return scores


def confusion(
    y: Floats, predicted: Floats, n_classes: int, weights: Floats | None = None
) -> NDArray[Any]:
    """The confusion matrix, actual by predicted classes. It holds integers for whole weights."""
    cells = (y * n_classes + predicted).astype(np.int64)
    matrix = np.bincount(cells, weights, n_classes**2).reshape(n_classes, n_classes)
    is_whole = matrix.max() < 2**53 and not (matrix % 1).any()
    return matrix.astype(np.int64) if is_whole else matrix


def per_class(matrix: NDArray[Any]) -> list[dict[str, float | None]]:
    return [
        {
            "precision": tp / predicted if predicted else None,
            "recall": tp / actual if actual else None,
            "f1": 2 * tp / (predicted + actual) if predicted + actual else None,
            "rows": actual,
        }
        for tp, predicted, actual in zip(
            matrix.diagonal().tolist(), matrix.sum(0).tolist(), matrix.sum(1).tolist(), strict=True
        )
    ]


def class_score(prediction: Prediction, code: int) -> Floats | None:
    """A number for each row that grows with the model's confidence in one class."""
    if prediction.scores is not None:
        return prediction.scores if code == 1 else -prediction.scores
    return None if prediction.probabilities is None else prediction.probabilities[:, code]


def roc_curve(
    positive: Any, scores: Floats, weights: Floats | None = None
) -> tuple[Floats, Floats] | None:
    """False and true positive rates, from the highest threshold down."""
    tp, fp = _counts_by_threshold(positive, scores, weights)
    if not (tp[-1] and fp[-1]):
        return None
    return np.append(0, fp / fp[-1]), np.append(0, tp / tp[-1])


def roc_auc(positive: Any, scores: Floats, weights: Floats | None = None) -> float | None:
    curve = roc_curve(positive, scores, weights)
    return float(np.trapezoid(curve[1], curve[0])) if curve else None


def precision_recall_curve(
    positive: Any, scores: Floats, weights: Floats | None = None
) -> tuple[Floats, Floats] | None:
    """Recall and precision, from the highest threshold down."""
    tp, fp = _counts_by_threshold(positive, scores, weights)
    if not tp[-1]:
        return None
    return np.append(0, tp / tp[-1]), np.append(1, tp / (tp + fp))


def average_precision(positive: Any, scores: Floats, weights: Floats | None = None) -> float | None:
    """The area under the precision-recall curve, as a step function."""
    curve = precision_recall_curve(positive, scores, weights)
    return float(np.diff(curve[0]) @ curve[1][1:]) if curve else None


def _counts_by_threshold(
    positive: Any, scores: Floats, weights: Floats | None
) -> tuple[Floats, Floats]:
    """Count the true and false positives at each threshold, from the highest down."""
    order = np.argsort(-scores)
    ranked, positive = scores[order], positive[order]
    counted = 1.0 if weights is None else weights[order]
    last_of_tie = np.append(np.flatnonzero(ranked[1:] != ranked[:-1]), len(order) - 1)
    return np.cumsum(positive * counted)[last_of_tie], np.cumsum(~positive * counted)[last_of_tie]

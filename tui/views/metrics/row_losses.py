"""The loss of one row as a function of one number, and the losses that it is compared with."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fitscope.solvers.common.data import Data, Floats
from fitscope.solvers.common.formatting import number
from fitscope.solvers.core.capabilities import HasDecisionFunction, HasMargin
from fitscope.solvers.core.contract import Prediction
from fitscope.solvers.evaluation.losses import Huber

from ..context import ViewContext
from .evaluation import as_fitted
from .limits import steady_limit

MAX_LOG_LOSS = 5.0  # a row with less probability is drawn at this height


class RowLoss(NamedTuple):
    name: str
    of: Callable[[Floats], Floats]


@dataclass(frozen=True, eq=False)
class LossFamily:
    """Losses of one variable. The first is the run's own."""

    variables: tuple[str, ...]
    """The variable's name, and then shorter ones."""
    losses: tuple[RowLoss, ...]
    positions: Floats
    """The variable's value for each row."""
    limits: tuple[float, float]
    max_height: float = np.inf


HINGE = RowLoss("hinge", lambda margin: np.maximum(0, 1 - margin))
LOGISTIC = RowLoss("logistic", lambda margin: np.logaddexp(0, -margin))
ZERO_ONE = RowLoss("0-1", lambda margin: (margin <= 0).astype(np.float64))
LOG = RowLoss("−log p", lambda p: -np.log(np.maximum(p, np.finfo(np.float64).eps)))
BRIER = RowLoss("(1 − p)²", lambda p: (1 - p) ** 2)
SQUARED = RowLoss("squared", np.square)
ABSOLUTE = RowLoss("absolute", np.abs)


def family_of(context: ViewContext, rows: Data, prediction: Prediction) -> LossFamily:
    """Choose by the declared loss, and by what the model's predictions hold."""
    if not rows.n_classes:
        return _of_residual(context, rows, prediction)
    codes = rows.y.astype(np.int64)
    is_hinge = context.run.settings.model_spec.loss == "hinge loss"
    if prediction.probabilities is not None and not is_hinge:
        p = prediction.probabilities[np.arange(len(codes)), codes]
        names = "probability of the true class", "p of the true class", "p"
        return LossFamily(names, (LOG, BRIER), p, (0, 1), MAX_LOG_LOSS)

    if prediction.scores is not None:
        margins, names = (2 * codes - 1) * prediction.scores, ("margin y·f(x)", "margin", "margin")
    else:
        margins = _lead_of_true_class(context, rows, prediction)
        names = "the true class's lead over the next", "lead of true class", "lead"
    # With over two classes a hinge applies to each of several scores, and not to the lead.
    own = HINGE if is_hinge and prediction.scores is not None else ZERO_ONE
    others = [loss for loss in (HINGE, LOGISTIC, ZERO_ONE) if loss is not own]
    limits = -steady_limit(-margins, 2), min(steady_limit(margins, 2.8), 8)
    return LossFamily(names, (own, *others), margins, limits, 2 if own is ZERO_ONE else np.inf)


def _lead_of_true_class(context: ViewContext, rows: Data, prediction: Prediction) -> Floats:
    """Return the true class's score less the best other one; or with no scores, 1 or −1."""
    model, signs = context.model, np.where(prediction.values == rows.y, 1.0, -1.0)
    has_every_class = len(model.trained_classes) == rows.n_classes > 2
    if not (has_every_class and isinstance(predictor := model.predictor, HasDecisionFunction)):
        return signs

    def measure() -> Floats:
        scores = predictor.decision_function(model.preprocessor.design(rows.X))
        is_true = rows.y[:, None] == np.arange(rows.n_classes)
        leads: Floats = scores[is_true] - np.where(is_true, -np.inf, scores).max(axis=1)
        return leads

    return context.cached_for_step("leads", measure)


def _of_residual(context: ViewContext, rows: Data, prediction: Prediction) -> LossFamily:
    settings, predictor = context.run.settings, context.model.predictor
    y, predicted = as_fitted(rows, prediction)  # the scale of the loss, and of its δ or ε
    properties, residuals = settings.loss_properties, y - predicted
    own, bend = SQUARED, 0.0
    if isinstance(predictor, HasMargin):
        bend = epsilon = predictor.margin()
        name = f"ε-insensitive, ε = {number(epsilon)}"
        own = RowLoss(name, lambda r: np.maximum(0, np.abs(r) - epsilon))
    elif not properties.smooth:
        own = ABSOLUTE
    elif properties.linear_tails and "delta" in settings.model:
        bend = settings.model["delta"]
        own = _huber(bend)
    sizes = np.abs(y - y.mean() if context.is_untrained else residuals)
    limit = steady_limit(sizes, 2 * bend)
    typical = _huber(limit / 3)._replace(name="Huber")  # δ must suit the residuals' units
    others = [loss for loss in (SQUARED, ABSOLUTE, typical) if loss is not own]
    names = "residual: actual − predicted", "residual"
    if rows.target.fit_log:
        names = "residual: log actual − log predicted", "log residual"
    return LossFamily(names, (own, *others[:2]), residuals, (-limit, limit))


def _huber(delta: float) -> RowLoss:
    name = f"Huber, δ = {number(delta)}"
    return RowLoss(name, lambda r: Huber(delta).values(r[None], np.zeros((1, len(r)))))

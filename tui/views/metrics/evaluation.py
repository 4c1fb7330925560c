"""The predictions and scores behind the metrics panes, weighted as in the JSON result."""

from typing import Any

import numpy as np

from fitscope.solvers.common.data import Data, Floats
from fitscope.solvers.core.contract import Prediction
from fitscope.solvers.evaluation.metrics import baseline_prediction, score_rows

from ..context import Trace, ViewContext
from ..sampling import sample_rows

MAX_SAMPLE_ROWS = 2000
"""How many rows of each set are scored while the context has no result."""

Scores = dict[str, Any]


def evaluated_rows(context: ViewContext, name: str) -> Data:
    """Return the rows of a set that are scored: the result's, or else a sample."""
    if context.result:
        return context.result.prepared.sets[name]
    data = context.prepared.sets[name]
    return context.cached(
        (name, "sample"), None, lambda: data.take(sample_rows(len(data), MAX_SAMPLE_ROWS))
    )


def evaluated_prediction(context: ViewContext, name: str) -> Prediction:
    """Predict the `evaluated_rows` of a set."""
    if context.result:
        return context.result.predictions[name]
    return context.predict(name, None, lambda: evaluated_rows(context, name).X)


def as_fitted(rows: Data, prediction: Prediction) -> tuple[Floats, Floats]:
    """Return the actual and the predicted values on the scale that the solver fits."""
    with np.errstate(all="ignore"):
        return rows.target.to_fitted(rows.y), rows.target.to_fitted(prediction.values)


def trace_prediction(context: ViewContext, trace: Trace) -> tuple[Data, Prediction] | None:
    """Predict another run's held-out rows, if they are known and have this run's classes."""
    if trace.model is None or trace.model.target.categories != context.model.target.categories:
        return None
    prepared = context.prepared if trace.same_objective else trace.prepared
    if prepared is None or (data := prepared.sets.get(context.held_out)) is None:
        return None
    rows = data.take(sample_rows(len(data), MAX_SAMPLE_ROWS))
    return rows, trace.model.predict_encoded(rows.X)


def sample_note(context: ViewContext, *names: str) -> str:
    """Return the end of a title that says if any of these sets is scored on a sample."""
    sets = context.prepared.sets
    is_sampled = any(len(evaluated_rows(context, name)) < len(sets[name]) for name in names)
    return " on a sample" if is_sampled else ""


def scores_by_set(context: ViewContext) -> dict[str, Scores]:
    """Score each set, and then the baseline. The test rows wait until the run has ended."""
    if result := context.result:
        return result.scores | {"baseline": result.baseline[context.held_out]}
    names = [name for name in context.prepared.sets if name != "test" or context.run.ending]

    def score_sets() -> dict[str, Scores]:
        return {
            name: score_rows(evaluated_rows(context, name), evaluated_prediction(context, name))
            for name in names
        }

    def score_baseline() -> Scores:
        rows = evaluated_rows(context, context.held_out)
        return score_rows(rows, baseline_prediction(context.prepared.train, len(rows)))

    baseline = context.cached("baseline scores", None, score_baseline)
    return context.cached_for_step("scores", score_sets) | {"baseline": baseline}

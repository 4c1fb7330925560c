"""The held-out images, with the worst predicted first."""

from dataclasses import dataclass

import numpy as np

from fitscope.solvers.common.data import Data, Ints
from fitscope.solvers.common.formatting import number

from ..context import ViewContext
from ..metrics.evaluation import MAX_SAMPLE_ROWS, evaluated_prediction, evaluated_rows
from ..sampling import sample_rows
from .evidence import Evidence, evidence_of


@dataclass(frozen=True, eq=False)
class Ranking:
    data: Data
    table_rows: Ints
    """The number of each of `data`'s rows in the whole table."""
    order: Ints
    """`data`'s rows, worst first."""
    evidence: Evidence | None = None
    """None before training."""

    def is_mistake(self, index: int) -> bool:
        if self.evidence is None or not self.data.n_classes:
            return False
        return bool(self.evidence.predicted[index] != self.data.y[index])

    def text(self, value: float) -> str:
        """Format a true or a predicted value."""
        return self.data.target.categories[int(value)] if self.data.n_classes else number(value, 3)

    def rank_of(self, table_row: int) -> int | None:
        found = np.flatnonzero(self.table_rows[self.order] == table_row)
        return int(found[0]) if len(found) else None


def ranking(context: ViewContext) -> Ranking:
    """Order the held-out rows that are scored."""
    state = context.model.steps, context.model.status, bool(context.result), context.is_untrained
    return context.cached("image ranking", state, lambda: _rank(context))


def _rank(context: ViewContext) -> Ranking:
    name = context.held_out
    data = evaluated_rows(context, name)
    rows = (context.result or context).prepared.rows[name]
    rows = rows if context.result else rows[sample_rows(len(rows), MAX_SAMPLE_ROWS)]
    if context.is_untrained or context.model.status == "diverged":
        return Ranking(data, rows, np.arange(len(data)))
    evidence = evidence_of(context.model, data.X, evaluated_prediction(context, name))
    if not data.n_classes:
        order = np.argsort(-np.abs(evidence.predicted - data.y), kind="stable")
        return Ranking(data, rows, order, evidence)
    for_truth = np.zeros(len(data))
    if evidence.by_class is not None:
        for_truth = evidence.by_class[np.arange(len(data)), data.y.astype(np.int64)]
    return Ranking(data, rows, np.lexsort((for_truth, evidence.predicted == data.y)), evidence)

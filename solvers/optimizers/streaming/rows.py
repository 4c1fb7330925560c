"""Training rows that are not in memory, and what is known about all of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...common.data import Data, Floats
from ...core.contract import Problem
from ...core.settings import Settings
from ...preprocessing.scaling import learn_scaling, shared_scaling


class Statistics:
    """The weighted moments and the range of each column, gathered a chunk at a time."""

    def __init__(self, n_columns: int, n_classes: int) -> None:
        self.n_rows, self.total_weight = 0, 0.0
        self.class_totals: Floats = np.zeros(n_classes)
        self.mean: Floats = np.zeros(n_columns)
        self.low: Floats = np.full(n_columns, np.nan)
        self.high: Floats = np.full(n_columns, np.nan)
        self._present_weight, self._squares = np.zeros((2, n_columns))

    @np.errstate(all="ignore")
    def add(self, rows: Data) -> None:
        """Merge the moments as Chan, Golub and LeVeque do, which no large mean can spoil."""
        weights = np.ones(len(rows)) if rows.sample_weight is None else rows.sample_weight
        self.n_rows += len(rows)
        self.total_weight += float(weights.sum())
        if rows.n_classes:
            self.class_totals += np.bincount(rows.y.astype(np.int64), weights, rows.n_classes)
        self.low = np.fmin(self.low, np.fmin.reduce(rows.X, initial=np.nan))
        self.high = np.fmax(self.high, np.fmax.reduce(rows.X, initial=np.nan))

        is_present = ~np.isnan(rows.X)
        weight, before = weights @ is_present, self._present_weight
        mean = weights @ np.where(is_present, rows.X, 0) / np.where(weight, weight, 1)
        self._present_weight = before + weight
        change, fraction = mean - self.mean, weight / np.where(weight, before + weight, 1)
        self._squares += weights @ np.where(is_present, rows.X - mean, 0) ** 2
        self._squares += change**2 * before * fraction
        self.mean = self.mean + change * fraction

    @property
    def deviation(self) -> Floats:
        """The standard deviation of each column, once its missing cells hold its mean."""
        return np.sqrt(self._squares / self.total_weight)


@dataclass(frozen=True, eq=False)
class RowStream:
    """Training rows that are numbered from 0 and can be read in any order."""

    statistics: Statistics
    read: Callable[[Sequence[range]], Data]

    def __len__(self) -> int:
        return self.statistics.n_rows


def with_exact_scaling(
    problem: Problem, sample: Data, statistics: Statistics, settings: Settings
) -> Problem:
    """Fill and scale a sample's numeric columns by the statistics of every row.

    Products of columns keep the sample's scaling, as does a column whose squares overflow.
    """
    method, centre = settings.feature_config.scale, settings.model.get("intercept", True)
    learned, deviation = problem.preprocessor, statistics.deviation
    is_exact = np.isfinite(deviation) & np.isfinite(statistics.low)
    is_exact[list(learned.seen)] = False
    is_exact &= [column.unit != "words" for column in learned.columns]
    preprocessor = replace(learned, fill=np.where(is_exact, statistics.mean, learned.fill))

    terms = [term for term, (column, _) in enumerate(learned.sources) if is_exact[column]]
    is_shared_with_products = method == "shared" and learned.degree > 1
    if learned.shift is not None and learned.scale is not None and terms:
        shift, scale = learned.shift.copy(), learned.scale.copy()
        ends = np.array([statistics.low, statistics.high])[:, is_exact]
        if method == "standard":
            shift[terms] = statistics.mean[is_exact]
            scale[terms] = np.where(
                (ends[0] < ends[1]) & (deviation[is_exact] > 0), deviation[is_exact], 1.0
            )
        elif method == "minmax":
            shift[terms], scale[terms] = learn_scaling(ends, method, None)
        elif not is_shared_with_products:
            shift[terms], scale[terms] = shared_scaling(ends, [])
        preprocessor = replace(preprocessor, shift=shift * centre, scale=scale)
    base = preprocessor.base(sample.X)
    design = preprocessor.rescale(preprocessor.expand(base))
    return replace(problem, design=design, base=base, preprocessor=preprocessor)

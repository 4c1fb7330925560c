"""What an attacker knows of the features: which are numbers, and their ranges and deviations."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..common.data import Data, Floats
from ..preprocessing.imputation import column_means
from ..preprocessing.scaling import learn_scaling


@dataclass(frozen=True, eq=False)
class FeatureSummary:
    """One entry for each column, from the training rows."""

    is_numeric: NDArray[np.bool_]
    """False for categories, and for true and false."""
    low: Floats
    high: Floats
    mean: Floats
    deviation: Floats
    """0 for a constant column."""

    @classmethod
    def of(cls, train: Data, *, image: bool = False) -> Self:
        """The pixels of an image all share one range."""
        is_numeric = np.array([column.is_numeric for column in train.columns])
        filled = np.where(np.isnan(train.X), column_means(train)[0], train.X)
        low, high = filled.min(axis=0), filled.max(axis=0)
        mean, scale = learn_scaling(filled, "standard", train.sample_weight)
        deviation = np.where(low < high, scale, 0)
        if image:
            low, high = np.full_like(low, low.min()), np.full_like(high, high.max())
        return cls(is_numeric, low, high, mean, deviation)

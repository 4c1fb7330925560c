"""Refuse a fit whose figures would lie beyond the range of floating point."""

import numpy as np

from ..common.data import Data
from ..common.errors import InputError
from ..preprocessing.preprocessor import Preprocessor
from .model import Model

MAX_TARGET = 1e153  # for one row; the squared errors of all the rows are added up
TINY_SCALE = 1e-100


def check_target_range(train: Data) -> None:
    if train.target.fit_log and train.y.min() <= 0:  # a study may have changed the rows
        raise InputError(
            f"{train.target.name} reaches {train.y.min():.3g}, which has no logarithm. "
            "Remove data.target_transform."
        )
    total_weight = 0 if train.sample_weight is None else train.sample_weight.sum()
    limit = MAX_TARGET / max(len(train), total_weight) ** 0.5
    if not train.n_classes and (largest := max(train.y.max(), -train.y.min())) > limit:
        raise InputError(
            f"{train.target.name} reaches {largest:.3g}, and its squared error overflows beyond "
            f"the range ±{limit:.3g}. Give it in larger units."
        )


def has_tiny_scale(preprocessor: Preprocessor) -> bool:
    """Whether a coefficient may overflow, which spares ordinary fits the check."""
    return preprocessor.scale is not None and preprocessor.scale.min() < TINY_SCALE


def check_coefficient_range(model: Model) -> None:
    """A coefficient that is finite on a scaled term may overflow in the data's own units."""
    scale, weights = model.preprocessor.scale, model.own_weights
    if scale is None or weights is None:
        return
    if (overflows := np.isinf(weights.coefficients).any(axis=0)).any():
        index = int(overflows.argmax())
        is_power = len(model.preprocessor.factors[index]) > 1
        raise InputError(
            f"{model.terms[index]} varies by only {scale[index]:.3g}, so its coefficient is beyond "
            "the range of floating point, ±1.8e308. Give the features in smaller units"
            f"{', or lower features.degree' * is_power}."
        )

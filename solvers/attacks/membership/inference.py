"""Scores that are higher for a row that the model trained on.

The loss attack takes a low loss as the sign (Yeom et al., 2018). The shadow attack trains models
with and without each row (Shokri et al., 2017), and asks which kind the victim is more like on that
row: a likelihood ratio test (Carlini et al., 2022).
"""

import math
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ...common.data import Data, Floats
from ...common.errors import InputError
from ...core.settings import Settings
from ...runtime.pausing import Work, in_background
from ...studies.trial import fit_model
from ...training.model import Model
from ..confidence import log_odds

MIN_VARIANCE_RATIO = 0.05  # a tree fits every member perfectly, so theirs would be 0


def statistic(model: Model, rows: Data) -> Floats:
    """For each row, a number that is roughly normal from one fit to another.

    It is the residual, or the log odds of the row's class. Those are compressed, as a model that
    counts votes gives probabilities of exactly 0 and 1.
    """
    if rows.n_classes:
        return np.arcsinh(log_odds(model, rows.X, rows.y))
    return model.as_fitted.predict_encoded(rows.X).values - rows.target.to_fitted(rows.y)


def shadow_membership(n_shadows: int, n_rows: int, seed: int) -> NDArray[np.bool_]:
    """Shadows by rows: which rows each trains on. Every row is in a random half of them."""
    halves = np.tile(np.arange(n_shadows)[:, None] < n_shadows // 2, n_rows)
    return np.random.default_rng(seed).permuted(halves, axis=0)


def shadow_statistic(settings: Settings, pool: Data, is_member: NDArray[np.bool_]) -> Work[Floats]:
    """Train one shadow model, and give its statistic on every row."""
    try:
        model = yield from fit_model(settings, pool.take(np.flatnonzero(is_member)))
    except InputError as error:
        raise InputError(
            f"A shadow model, which has half of the rows, cannot train. {error}"
        ) from None
    if model.status == "diverged":
        raise InputError(f"A shadow model diverged. {model.message}")
    return (yield from in_background(partial(statistic, model, pool), math.inf))


def likelihood_ratios(observed: Floats, shadows: Floats, is_member: NDArray[np.bool_]) -> Floats:
    """log N(observed | μ_in, σ_in²) − log N(observed | μ_out, σ_out²), up to a constant.

    Each row has its own means. A few shadows cannot give its variances, so the rows share those.
    """
    sides = (is_member, ~is_member)
    means = [shadows.mean(axis=0, where=side) for side in sides]
    variances = np.array([shadows.var(axis=0, where=side).mean() for side in sides])
    variances = np.maximum(variances, MIN_VARIANCE_RATIO * variances.max() or 1.0)
    inside, outside = ((observed - m) ** 2 / v for m, v in zip(means, variances, strict=True))
    ratios: Floats = (outside - inside) / 2
    return ratios

"""The triangular factor R of a tall matrix, and its numerical rank."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from ..common.data import Floats
from ..common.errors import InputError
from ..runtime.pausing import checkpoint
from .gram import EPSILON


def triangular_factor(first: Floats, blocks: Iterable[Floats]) -> Floats:
    """R of the QR of these rows. RᵀR is their Gram matrix, of which R keeps twice the digits."""
    triangle = first
    for rows in blocks:
        checkpoint()
        triangle = np.asarray(np.linalg.qr(np.vstack([rows, triangle]), mode="r"))
    if not np.isfinite(triangle).all():
        raise InputError("The values are too large to fit. Give them in larger units.")
    return triangle


def significant(
    values: Floats, right: Floats, rounding: Floats, n_samples: int
) -> NDArray[np.bool_]:
    """Which singular values exceed the rounding of the terms that their vectors combine.

    The terms have unit length, and `rounding` is each one's error in units of ε.
    """
    of_terms = np.sqrt(right**2 @ rounding**2)
    of_svd = values[0] * max(right.shape[1], n_samples**0.5, 8)
    return np.asarray(values > EPSILON * (2 * of_terms + of_svd))

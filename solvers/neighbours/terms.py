"""Terms in single precision whose product gives bounds on a squared Euclidean distance.

Let a be a query and b a training row, both less a centre. Their terms are (−2a, 1) and
(b, (1 − ε)·|b|²), where ε is about 2·(features + 4)·2⁻²⁴. In any order of summation, rounding
moves the product of these by less than ε·(|a|² + |b|²) (Higham, 2002, section 3.1). So

    lower = product + (1 − ε)·|a|²  ≤  |a − b|²  ≤  lower + 2ε·|a|² + 2ε·|b|².

The last two summands are the query's and the row's *gap*. An outlier widens only its own.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.data import Floats, Ints
from ..runtime.compiled import kernel

Singles = NDArray[np.float32]

MAGNIFICATION = 2.0**40  # puts the squares high in the range of single precision
UNDERFLOW = 2.0**-100  # more than a product can lose below that range
MAX_SQUARED_NORM = 2.0**140  # a longer query could overflow it


class Terms(NamedTuple):
    values: Singles  # rows by terms
    gaps: Floats
    off_centre: Ints  # rows by words: a bit for each feature that differs from the centre's


def row_terms(points: Floats, rows: Ints, scale: float, centre: Floats) -> Terms:
    values, norms, off_centre = _centred(points, rows, scale, centre)
    epsilon = _relative_error(len(centre))
    values[:, -1] = (1 - epsilon) * norms
    return Terms(values, 2 * epsilon * norms, off_centre)


def query_terms(queries: Floats, centre: Floats) -> tuple[Terms, Floats]:
    """Also return what to add to each query's products to get their lower bounds."""
    values, norms, off_centre = _centred(queries, np.arange(len(queries)), 1.0, centre)
    epsilon, is_far = _relative_error(len(centre)), norms > MAX_SQUARED_NORM
    gaps = 2 * (epsilon * norms + UNDERFLOW)
    values[is_far], norms[is_far], gaps[is_far] = 0, 0, np.inf  # so every row is a candidate
    values *= -2
    values[:, -1] = 1
    return Terms(values, gaps, off_centre), (1 - epsilon) * norms - UNDERFLOW


def count_words(n_features: int) -> int:
    return -(-n_features // 64)


def _relative_error(n_features: int) -> float:
    return math.expm1(2 * (n_features + 4) * 2.0**-24)


def _centred(
    points: Floats, rows: Ints, scale: float, centre: Floats
) -> tuple[Singles, Floats, Ints]:
    """Return the centred rows with a last column of 0, their squared norms, and their bits."""
    values, norms = np.empty((len(rows), len(centre) + 1), np.float32), np.empty(len(rows))
    off_centre = np.empty((len(rows), count_words(len(centre))), np.int64)
    _centre_rows(points, rows, scale, centre, values, norms, off_centre)
    return values, norms, off_centre


@kernel(allocates=False, fastmath=frozenset({"reassoc"}))
def _centre_rows(
    points: Floats,
    rows: Ints,
    scale: float,
    centre: Floats,
    values: Singles,
    norms: Floats,
    off_centre: Ints,
) -> None:
    for at in range(len(rows)):
        norm = 0.0
        for word in range(off_centre.shape[1]):
            point, middle = points[rows[at], 64 * word :], centre[64 * word :]
            centred, bits = values[at, 64 * word :], 0
            for bit in range(min(64, len(point))):
                difference = (point[bit] * scale - middle[bit]) * MAGNIFICATION
                centred[bit] = difference
                norm += difference * difference
                bits |= (difference != 0) << bit
            off_centre[at, word] = bits
        values[at, -1], norms[at] = 0, norm

"""The shift and the scale of each term."""

import numpy as np

from ..common.data import Floats

LARGE_OFFSET = 1e4  # deviations from zero, beyond which the rounding error of a mean matters
JOINED_ROWS = 32


def learn_scaling(terms: Floats, method: str, weights: Floats | None) -> tuple[Floats, Floats]:
    """Return the shift and the scale by which `method`, standard or minmax, rescales each term."""
    low, high = _ranges(terms)
    if method == "minmax":
        with np.errstate(over="ignore"):
            shift, scale = low, high - low
    else:
        # Dividing by a power of two is exact, and keeps the squares of huge terms finite.
        size = np.ldexp(0.5, np.frexp(np.maximum(-low, high))[1])
        mean, deviation = _moments(terms / size, weights)
        far = np.flatnonzero(np.abs(mean) > LARGE_OFFSET * deviation)
        if len(far):
            error, deviation[far] = _moments(terms[:, far] / size[far] - mean[far], weights)
            mean[far] += error
        shift, scale = mean * size, deviation * size
    # A constant column's computed deviation is rounding error, not zero.
    constant = (low == high) | (scale == 0)
    return np.where(constant, low, shift), np.where(constant, 1.0, scale)


def shared_scaling(terms: Floats, left_out: list[int]) -> tuple[Floats, Floats]:
    """Return one shift and one scale for every term, which bring them all into 0 to 1 together.

    This suits pixels: one that is rarely lit is not blown up. Terms `left_out` do not count.
    """
    low = np.delete(terms.min(axis=0), left_out).min(initial=np.inf)
    high = np.delete(terms.max(axis=0), left_out).max(initial=-np.inf)
    with np.errstate(over="ignore"):
        scale = high - low if high > low else 1.0
    return np.full(terms.shape[1], low), np.full(terms.shape[1], scale)


def _ranges(terms: Floats) -> tuple[Floats, Floats]:
    """Each term's least and greatest value. NumPy is slow on short rows, so they are joined."""
    n_terms, n_joined = terms.shape[1], len(terms) - len(terms) % JOINED_ROWS
    if n_joined:
        joined = terms[:n_joined].reshape(-1, JOINED_ROWS * n_terms)
        ends = np.reshape([joined.min(axis=0), joined.max(axis=0)], (-1, n_terms))
        terms = np.concatenate([ends, terms[n_joined:]])
    return terms.min(axis=0), terms.max(axis=0)


def _moments(terms: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
    """Each term's mean and standard deviation. The terms are overwritten."""
    mean = np.average(terms, axis=0, weights=weights)
    terms -= mean
    if weights is not None:
        terms *= np.sqrt(weights / weights.mean())[:, None]
    return mean, np.sqrt(np.einsum("ij,ij->j", terms, terms) / len(terms))

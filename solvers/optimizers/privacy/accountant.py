"""The privacy budget of DP-SGD, by the Rényi accountant (Mironov, Talwar and Zhang, 2019).

An update samples each row with chance q and adds Gaussian noise of σ times the clipping norm. At
worst, one row turns its output from P = N(0, σ²) into Q = (1 − q)·N(0, σ²) + q·N(1, σ²). The
Rényi divergences of Q from P add up over the updates, and each order α gives a bound on ε.
"""

import math
from functools import lru_cache

import numpy as np

from ...common.data import Floats

ORDERS = np.concatenate([np.arange(11, 110) / 10, np.arange(11, 64), [128, 256, 512, 1024]])
MIN_NOISE_TO_INTEGRATE = 0.01  # with less, ε is in the thousands whatever the sampling
TAIL, SPACING = 12, 0.25  # of the integral's points, in standard deviations


def epsilon(sampling_rate: float, noise: float, n_updates: int, delta: float) -> float:
    """The ε for which so many updates are (ε, δ)-private; infinity if there is no noise."""
    if not n_updates:
        return 0.0
    divergences = n_updates * renyi_divergences(sampling_rate, noise)
    # The conversion of Balle et al. (2020), which is tighter than the classic log(1/δ)/(α − 1).
    bounds = divergences + np.log1p(-1 / ORDERS) - np.log(delta * ORDERS) / (ORDERS - 1)
    return max(0.0, float(bounds.min()))


@lru_cache(maxsize=64)
@np.errstate(divide="ignore", over="ignore")
def renyi_divergences(sampling_rate: float, noise: float) -> Floats:
    """The divergence of one update, for each of `ORDERS`."""
    if sampling_rate == 1 or noise < MIN_NOISE_TO_INTEGRATE:
        return np.asarray(ORDERS / (2 * np.square(noise)))
    moments = [_log_moment(sampling_rate, noise, order) for order in ORDERS]
    return np.asarray(np.maximum(moments, 0) / (ORDERS - 1))


def _log_moment(q: float, sigma: float, order: float) -> float:
    """log E_P[(Q/P)^α], by the trapezoid rule, whose error on so smooth a bell is negligible."""
    z = np.arange(-TAIL, order / sigma + TAIL, SPACING)
    log_ratio = np.logaddexp(math.log1p(-q), math.log(q) + z / sigma - 0.5 / sigma**2)
    terms = order * log_ratio - z**2 / 2
    total = np.exp(terms - terms.max()).sum() * SPACING / math.sqrt(2 * math.pi)
    return float(terms.max() + math.log(total))

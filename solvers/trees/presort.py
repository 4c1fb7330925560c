"""Sort or bin each feature once, for any number of trees."""

from collections.abc import Sequence

import numpy as np

from ..common.data import Column, Floats
from ..runtime.threads import in_parallel
from .kernels.binning import bin_feature
from .kernels.structs import FEATURE, PresortedFeatures, Records

THREADS_THRESHOLD = 50_000  # cells of the design


def presort(
    design: Floats, terms: Sequence[Column], n_bins: int, counts: Floats | None = None
) -> PresortedFeatures:
    """Sort the numeric features, or bin them if `n_bins` is not 0. Categories keep their codes."""
    features, n_coded = _describe(terms, n_bins)
    order = np.empty((1 + len(terms) - n_coded, len(design)), np.uint32)
    order[0] = np.arange(len(design))
    codes = np.zeros((n_coded, len(design)), np.uint16)
    lowest, highest = np.zeros((2, n_bins, len(terms))) if n_bins else (design, design)
    n_codes, positions = features["n_codes"], features["position"]

    def prepare(f: int) -> None:
        values = np.ascontiguousarray(design[:, f])
        if terms[f].categories:
            codes[positions[f]] = values
        elif n_bins:
            low, high = bin_feature(values, counts, n_bins, codes[positions[f]])
            lowest[: len(low), f], highest[: len(low), f], n_codes[f] = low, high, len(low)
        else:
            order[positions[f]] = values.argsort()

    if design.size >= THREADS_THRESHOLD:
        in_parallel(prepare, range(len(terms)))
    else:
        for f in range(len(terms)):
            prepare(f)
    if n_coded:
        features["histogram_offset"] = np.cumsum(n_codes) - n_codes
    return PresortedFeatures(features, order, codes, lowest, highest)


def _describe(terms: Sequence[Column], n_bins: int) -> tuple[Records, int]:
    """A record for each feature, and how many of them have codes."""
    features, n_coded = np.zeros(len(terms), FEATURE), 0
    for f, term in enumerate(terms):
        if term.categories:
            features[f]["n_codes"], features[f]["is_categorical"] = len(term.categories), True
        if term.categories or n_bins:
            features["position"][f] = n_coded
            n_coded += 1
        else:
            features["position"][f] = 1 + f - n_coded
    return features, n_coded

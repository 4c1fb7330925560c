"""Allocate the arrays in which a tree grows."""

import numpy as np

from ..runtime.compiled.simd import aligned_zeros
from .kernels.statistics import LANES, stats_length
from .kernels.structs import (
    GROWING_NODE,
    NODE,
    PROGRESS,
    QUEUE_ENTRY,
    ROUTE,
    PresortedFeatures,
    SplitParams,
    Workspace,
)

MAX_HISTOGRAMS = 16
MAX_HISTOGRAM_BYTES = 64_000_000


def allocate(data: PresortedFeatures, params: SplitParams) -> Workspace:
    """Make room for the largest possible tree. Memory that is never touched costs nothing."""
    n_samples, n_features = data.order.shape[1], len(data.features)
    n_stats, n_codes = stats_length(params.n_classes), data.features["n_codes"].tolist()
    n_histograms = 0
    if n_samples >= params.min_histogram_rows:
        n_histograms = min(MAX_HISTOGRAMS, MAX_HISTOGRAM_BYTES // (8 * n_stats * sum(n_codes)))
    has_signs = params.n_classes == 2 and params.min_leaf == 1 and len(data.order) > 1
    return Workspace(
        sample_stats=aligned_zeros((n_samples, LANES), np.float64),
        signed_weights=np.empty(n_samples * has_signs),
        multiplicity=np.empty(n_samples),
        order=np.empty_like(data.order),
        leaf_start=np.empty(n_samples, np.uint32),
        progress=np.zeros(1, PROGRESS),
        nodes=np.empty(2 * n_samples, NODE),
        growth=np.empty(2 * n_samples, GROWING_NODE),
        node_stats=np.empty((2 * n_samples, n_stats)),
        exhausted=np.empty((2 * n_samples, -(-len(data.codes) // 64)), np.uint64),
        routes=np.empty(2 * n_samples, ROUTE),
        queue=np.empty(n_samples, QUEUE_ENTRY),
        random=np.zeros(1, np.uint64),
        feature_order=np.arange(n_features),
        histograms=aligned_zeros((n_histograms, sum(n_codes), n_stats), np.float64),
        histogram_in_use=np.zeros(n_histograms, np.bool_),
        branch_of_row=np.empty(n_samples, data.codes.dtype),
        spare_rows=np.empty(n_samples + n_features + 1, np.uint32),
        row_values=np.empty(n_samples),
        right_costs=np.empty(n_samples),
        classes=np.empty(params.n_classes, np.uint32),
        bin_stats=aligned_zeros((max(n_codes), n_stats), np.float64),
        bin_sizes=np.zeros(max(n_codes), np.uint32),
        bin_bits=np.zeros(max(n_codes) // 64 + 1, np.uint64),
        bin_list=np.empty(max(n_codes) + 2, np.uint32),
        spare_bins=np.empty(max(n_codes) + 1, np.uint32),
        side_stats=np.empty((3, n_stats)),
    )

"""The tree before any growth, for a run that is looked at or stopped while it still sorts."""

import numpy as np

from .kernels.statistics import COUNT, SUMS, WEIGHT, stats_length
from .kernels.structs import ENTROPY, NO_ROUTES, NODE, SplitParams
from .predictor import Tree
from .samples import Samples


def single_leaf(samples: Samples, params: SplitParams, n_features: int, n_bins: int) -> Tree:
    prior, weight = samples.prior(params.n_classes), samples.weights.sum()
    root, stats = np.zeros(1, NODE), np.zeros((1, stats_length(params.n_classes)))
    stats[0, COUNT], stats[0, WEIGHT] = samples.counts.sum(), weight
    stats[0, SUMS : SUMS + len(prior)] = weight * prior
    root["value"] = prior.argmax() if params.n_classes else prior
    if not params.n_classes:
        root["impurity"] = np.average((samples.y - prior) ** 2, weights=samples.weights)
    elif params.criterion == ENTROPY:
        root["impurity"] = -np.sum(prior[prior > 0] * np.log2(prior[prior > 0]))
    else:
        root["impurity"] = 1 - np.sum(prior**2)
    return Tree(root, stats, NO_ROUTES, params.n_classes, n_features, n_bins)

"""The mean loss at many points at once, for the Surface view."""

import numpy as np

from ..common.data import Floats
from ..evaluation.losses import Loss
from .design import Design

MAX_SCORES = 1_500_000
MIN_ROWS = 200
CACHED_SCORES = 15_000


def sampled_losses(design: Design, loss: Loss, thetas: Floats) -> Floats:
    """The mean loss at each row of `thetas`, on a fixed sample if the data is large."""
    max_rows = max(MIN_ROWS, MAX_SCORES // max(1, len(thetas) * design.n_outputs))
    rows = np.arange(design.n_samples)
    if max_rows < design.n_samples:
        rows = np.random.default_rng(0).choice(design.n_samples, max_rows, replace=False)
    X, targets, weights = design.X[rows], design.targets[:, rows], design.weights()[rows]
    weights /= weights.sum()
    losses, step = np.empty(len(thetas)), 1 + CACHED_SCORES // targets.size
    for first in range(0, len(thetas), step):
        scores = design.apply(thetas[first : first + step], X).reshape(-1, *targets.shape)
        losses[first : first + step] = loss.values(scores, targets) @ weights
    return losses

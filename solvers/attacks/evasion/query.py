"""An attack that only asks the model for predictions, and so works on any.

It starts from known rows of another class and shrinks the perturbation, as the boundary attack does
(Brendel, Rauber and Bethge, 2018). Then it keeps the random changes that lower the margin, as the
square attack does (Andriushchenko et al., 2020).
"""

import math

import numpy as np

from ...common.data import Floats
from ...common.norms import lengths
from ...runtime.pausing import checkpoint
from ...training.model import Model
from ..confidence import class_scores, own_and_others
from .gradient import is_fooled
from .threat_model import Inputs, Perturbations

BISECTIONS = 8
JUMP_EVERY = 3
N_DIRECTIONS, RINGS = 24, (0.3, 0.6, 0.95)  # each ring is a fraction of the best distance
FIRST_SHRINK, MIN_SHRINK, MAX_SHRINK = 0.1, 0.002, 0.5


def shrink(model: Model, inputs: Inputs, deltas: Floats, n_bisections: int = BISECTIONS) -> Floats:
    """Project perturbations that change the class on the smallest ball on which they still do."""
    too_small, enough = np.zeros(len(deltas)), lengths(deltas, inputs.threat.norm)
    for _ in range(n_bisections):
        checkpoint()
        radius = (too_small + enough) / 2
        smaller = inputs.allowed(deltas, radius)
        succeeds = is_fooled(model, inputs, smaller)
        deltas = np.where(succeeds[:, None], smaller, deltas)
        too_small, enough = np.where(succeeds, [too_small, radius], [radius, enough])
    return deltas


def nearest_start(model: Model, inputs: Inputs, starts: list[Floats]) -> Perturbations:
    """Shrink each start that changes a row's class, and keep the smallest."""
    best = Perturbations.none(inputs)
    for start in starts:
        if len(rows := np.flatnonzero(is_fooled(model, inputs, start))):
            deltas = shrink(model, inputs.take(rows), start[rows])
            best.keep(rows, deltas, lengths(deltas, inputs.threat.norm))
    if starts and np.count_nonzero(inputs.threat.unit) <= 2:
        _try_every_direction(model, inputs, best)
    return best


def _try_every_direction(model: Model, inputs: Inputs, best: Perturbations) -> None:
    """In a plane, a few rings of points show whether another boundary is nearer."""
    free, norm = np.flatnonzero(inputs.threat.unit), inputs.threat.norm
    angles = np.linspace(0, 2 * np.pi, N_DIRECTIONS if len(free) == 2 else 2, endpoint=False)
    ring = np.zeros((len(angles), inputs.X.shape[1]))
    ring[:, free] = np.c_[np.cos(angles), np.sin(angles)][:, : len(free)]
    ring /= lengths(ring, norm)[:, None]
    for fraction in RINGS:
        rows = np.repeat(np.flatnonzero(np.isfinite(best.distances)), len(ring))
        if not len(rows):
            return
        around, radius = inputs.take(rows), fraction * best.distances[rows]
        tried = around.allowed(np.resize(ring, around.X.shape) * radius[:, None], radius)
        if len(hits := np.flatnonzero(is_fooled(model, around, tried))):
            deltas = shrink(model, around.take(hits), tried[hits])
            order = np.argsort(distances := lengths(deltas, norm))
            nearest = order[np.unique(rows[hits[order]], return_index=True)[1]]  # of each row
            best.keep(rows[hits[nearest]], deltas[nearest], distances[nearest])


def query_search(
    model: Model,
    inputs: Inputs,
    best: Perturbations,
    starts: list[Floats],
    n_steps: int,
    rng: np.random.Generator,
) -> Perturbations:
    """Improve on the best perturbations so far. A row with none searches as far as its starts."""
    norm = inputs.threat.norm
    # Each row tries to succeed on a ball a little smaller than its best, by lowering its margin.
    widest = np.max([lengths(start, norm) for start in starts], axis=0)
    current, margin = best.deltas.copy(), np.full(len(widest), np.inf)
    shrinkage = np.full(len(widest), FIRST_SHRINK)
    for step in range(n_steps):
        checkpoint()
        radius = np.where(np.isfinite(best.distances), best.distances * (1 - shrinkage), widest)
        if step % JUMP_EVERY == 0:
            tried = _jump(inputs, best.deltas, radius, rng)
            rows = np.flatnonzero(is_fooled(model, inputs, tried))
            rows = rows[lengths(tried[rows], norm) < best.distances[rows]]
            best.keep(rows, tried[rows], lengths(tried[rows], norm))
            current[rows], margin[rows] = tried[rows], np.inf
            continue
        changed = _mutated(inputs, current, radius, rng)
        tried = inputs.allowed(np.where(np.isfinite(margin)[:, None], changed, current), radius)
        prediction, scores = class_scores(model, inputs.perturbed(tried))
        own, others = own_and_others(scores, inputs.y)
        succeeds, lead = prediction.values != inputs.y, own - others.max(axis=1)

        rows = np.flatnonzero(succeeds)
        best.keep(rows, tried[rows], lengths(tried[rows], norm))
        is_better = succeeds | (lead < margin)
        current[is_better] = tried[is_better]
        margin = np.where(succeeds, np.inf, np.minimum(lead, margin))
        shrinkage = np.clip(shrinkage * np.where(succeeds, 1.5, 0.95), MIN_SHRINK, MAX_SHRINK)
    return best


def _mutated(inputs: Inputs, deltas: Floats, radius: Floats, rng: np.random.Generator) -> Floats:
    """Change a few random entries of each δ: to zero, or by a random amount."""
    n_rows, n_columns = deltas.shape
    keys = np.where(inputs.lowest < inputs.highest, rng.random(deltas.shape), np.inf)
    fraction = n_columns ** -rng.uniform(0.5, 1.5, (n_rows, 1))
    is_chosen = keys <= np.maximum(fraction, keys.min(axis=1, keepdims=True))
    rows, columns = np.nonzero(is_chosen)
    changed, draws = deltas.copy(), rng.standard_normal(len(rows))
    if inputs.threat.norm == math.inf:  # the worst case is in a corner
        changed[rows, columns] = np.copysign(radius[rows], draws)
        return changed
    size = radius * 10 ** rng.uniform(-1, 0, n_rows) / is_chosen.sum(1) ** (1 / inputs.threat.norm)
    is_zeroed = rng.integers(3, size=len(deltas)) == 0
    changed[rows, columns] = np.where(
        is_zeroed[rows], 0, deltas[rows, columns] + size[rows] * draws
    )
    return changed


def _jump(inputs: Inputs, deltas: Floats, radius: Floats, rng: np.random.Generator) -> Floats:
    """Cut some entries of each δ, or start afresh with a few features: a tree ignores most."""
    n_rows, norm = len(deltas), inputs.threat.norm
    keys = np.where(inputs.lowest < inputs.highest, rng.random(deltas.shape), np.inf)
    # Features may differ greatly in scale, so half of the fresh tries are much shorter.
    length = radius[:, None] * 10 ** np.minimum(rng.uniform(-4, 4, (n_rows, 1)), 0)
    is_moved = keys <= (1 if norm == math.inf else keys.min(axis=1, keepdims=True))
    fresh = is_moved * length * rng.choice([-1, 1], deltas.shape)
    if norm == math.inf:  # only the largest entry counts, so a cut gains nothing
        return inputs.allowed(fresh, np.inf)

    n_moved = np.maximum(np.count_nonzero(deltas, axis=1), 1)[:, None]
    is_cut = keys < n_moved ** -rng.random((n_rows, 1)) / 2
    cut = np.where(is_cut, np.maximum(rng.uniform(-1, 1, (n_rows, 1)), 0) * deltas, deltas)
    return inputs.allowed(np.where(rng.random((n_rows, 1)) < 0.6, fresh, cut), np.inf)

"""The L1, L2 and L∞ balls within which a row may be perturbed. Each array has one row per input."""

import math

import numpy as np

from .data import Floats
from .parameters import Parameter

NORM = Parameter(
    "norm",
    "choice",
    "inf",
    "How a change is measured: 1 adds up its sizes, 2 is its length, inf is its largest part.",
    words=("1", "2", "inf"),
)
UNITS = Parameter(
    "units",
    "choice",
    "data",
    "ε is in the data's own units, or in each feature's standard deviations.",
    words=("data", "sd"),
)
PATH_LENGTH = 2.5  # of PGD's equal steps, in radii: enough to cross the ball (Madry et al., 2018)


def norm_name(norm: float) -> str:
    return "L∞" if norm == math.inf else f"L{norm:g}"


def dual(norm: float) -> float:
    """The q with 1/p + 1/q = 1: the most that gᵀδ can be for ‖δ‖ₚ ≤ 1 is ‖g‖_q."""
    return {1.0: math.inf, 2.0: 2.0, math.inf: 1.0}[norm]


def lengths(deltas: Floats, norm: float) -> Floats:
    if norm == 2:
        return np.asarray(np.sqrt(np.vecdot(deltas, deltas)))
    return np.asarray(np.linalg.norm(deltas, norm, axis=-1))


def project(deltas: Floats, radius: Floats | float, norm: float) -> Floats:
    """The nearest points of the ball. No entry grows or changes its sign."""
    radii = np.reshape(radius, (-1, 1))
    if norm == math.inf:
        return np.clip(deltas, -radii, radii)
    if norm == 2:
        length = lengths(deltas, 2)[:, None]
        factor: Floats = np.divide(radii, length, out=np.ones_like(length), where=length > radii)
        return deltas * factor
    # Soft thresholding, by the least amount that reaches the ball (Duchi et al., 2008).
    sizes = np.abs(deltas)
    excess = np.cumsum(np.sort(sizes, axis=1)[:, ::-1], axis=1) - radii
    threshold = (excess / np.arange(1, sizes.shape[1] + 1)).max(axis=1, keepdims=True, initial=0)
    return np.asarray(np.copysign(np.maximum(sizes - threshold, 0), deltas))


def steepest(
    gradient: Floats, radius: Floats | float, norm: float, room: Floats | float = math.inf
) -> Floats:
    """The step of at most this length that raises gᵀδ most.

    Args:
        room: How far each entry may go in the direction of its gradient.
    """
    radii, sizes = np.reshape(radius, (-1, 1)), np.abs(gradient) * (np.asarray(room) > 0)
    if norm == math.inf:
        step = np.minimum(radii, room)
    else:
        step = (_in_proportion if norm == 2 else _steepest_first)(sizes, radii, room)
    return np.asarray(np.sign(gradient) * step)


def _in_proportion(sizes: Floats, radii: Floats, room: Floats | float) -> Floats:
    """Each entry moves in proportion to its slope. What a bound cuts off goes to the others."""
    sizes = sizes / np.maximum(sizes.max(axis=1, keepdims=True), np.finfo(float).tiny)
    step: Floats = sizes * (radii / np.maximum(lengths(sizes, 2)[:, None], 1))
    while (step > room).any():
        step, is_free = np.minimum(step, room), step < room
        free = step * is_free
        used, spare = np.vecdot(free, free), np.maximum(radii[:, 0] ** 2 - np.vecdot(step, step), 0)
        step += free * (np.sqrt(1 + spare / np.where(used, used, 1)) - 1)[:, None]
    return step


def _steepest_first(sizes: Floats, radii: Floats, room: Floats | float) -> Floats:
    """The steepest entry goes as far as it can, then the next."""
    if np.all(room >= radii):
        return np.asarray(radii * (np.arange(sizes.shape[1]) == sizes.argmax(1, keepdims=True)))
    step, rooms = np.zeros_like(sizes), np.broadcast_to(room, sizes.shape)
    rows, spare = np.arange(len(sizes)), np.broadcast_to(radii[:, 0], len(sizes))
    while len(rows):
        cells = rows, sizes[rows].argmax(axis=1)
        is_steep = sizes[cells] > 0
        step[cells] += np.minimum(spare, rooms[cells]) * is_steep
        sizes[cells], spare = 0, spare - rooms[cells]
        goes_on = is_steep & (spare > 0)
        rows, spare = rows[goes_on], spare[goes_on]
    return step

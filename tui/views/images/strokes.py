"""The ink that a drawing's strokes leave on the pixels."""

import numpy as np

from fitscope.solvers.common.data import Floats

from ..options import PenStroke
from .pixels import centre_of_mass

ERASER_WIDTH = 1.5  # in widths of the pen


def with_stroke(ink: Floats, stroke: PenStroke, pen_width: float) -> Floats:
    """Draw or erase a line. A pixel gets about the fraction of it that the pen covers."""
    height, width = ink.shape
    points = np.array(stroke.points) * (width, height)
    centres = np.stack(np.meshgrid(np.arange(width), np.arange(height)), axis=-1) + 0.5
    distance = np.full(ink.shape, np.inf)
    for start, end in zip(points, [*points[1:], points[-1]], strict=True):
        along, offsets = end - start, centres - start
        nearest = np.clip(offsets @ along / max(along @ along, 1e-12), 0, 1)[..., None] * along
        distance = np.minimum(distance, np.linalg.norm(offsets - nearest, axis=-1))
    radius = pen_width / 2 * (ERASER_WIDTH if stroke.erases else 1)
    covered = np.clip(radius + 0.5 - distance, 0, 1)
    result: Floats = np.minimum(ink, 1 - covered) if stroke.erases else np.maximum(ink, covered)
    return result


def centred(ink: Floats, centre: Floats) -> Floats:
    """Shift by whole pixels to bring the centre of mass nearest a point, without losing any ink."""
    if not ink.any():
        return ink
    inked = np.argwhere(ink)
    wanted = np.round(centre - centre_of_mass(ink))
    shift = np.clip(wanted, -inked.min(axis=0), np.array(ink.shape) - 1 - inked.max(axis=0))
    return np.roll(ink, shift.astype(np.int64).tolist(), axis=(0, 1))

"""The point whose nearest neighbours are shown, and what makes up its distances."""

from dataclasses import dataclass

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.core.capabilities import HasNeighbours, Neighbourhood

from ..context import ViewContext
from ..fit.feature_slice import FeatureSlice, feature_slice_of
from .marking import marked_rows, positions

N_CANDIDATES = 17  # along each axis, for the default query


@dataclass(frozen=True, eq=False)
class Query:
    position: tuple[float, ...]
    """Its value on each of the fit's feature axes; on a plot of predictions, its x and y."""
    row: Floats
    """One raw row, in which the columns that are not drawn are held fixed."""
    design: Floats
    found: Neighbourhood


def query_of(context: ViewContext, predictor: HasNeighbours) -> Query:
    """Find the neighbours of the cursor, or without one, of a point near the boundary."""
    slice_, given = feature_slice_of(context), context.options.query
    if slice_.columns:
        default = context.cached("default query", slice_, lambda: _default(context, slice_))
        position = (*given, *default[len(given) :])[: len(slice_.columns)]
        row = slice_.rows_at(*(np.array([value]) for value in position))
    else:
        position, row = _nearest_held_out(context, given)
    design = context.model.preprocessor.design(row)[0]
    return Query(position, row, design, predictor.neighbours(design))


def distance_shares(differences: Floats, power: float) -> Floats:
    """Return each term's share of Σ|difference|^p, as a mean over the rows of differences."""
    sizes = np.nan_to_num(np.abs(differences))  # a far query's terms may overflow
    sizes = sizes[sizes.max(axis=1) > 0]
    if not len(sizes):
        return np.zeros(differences.shape[1])
    parts = (sizes / sizes.max(axis=1, keepdims=True)) ** power
    shares: Floats = (parts / parts.sum(axis=1, keepdims=True)).mean(axis=0)
    return shares


def _default(context: ViewContext, slice_: FeatureSlice) -> tuple[float, ...]:
    """Choose a central gap that is as near to two classes, where the lines can be seen.

    It depends on the rows alone, so it stays in place while k grows.
    """
    rows, axes = marked_rows(context), slice_.axes[: len(slice_.columns)]
    drawn = zip(axes, positions(context, slice_, rows), strict=False)
    points = np.column_stack([axis.fraction(values) for axis, values in drawn])
    ticks = np.meshgrid(*[np.linspace(0.2, 0.8, N_CANDIDATES)] * len(axes))
    candidates = np.column_stack([values.ravel() for values in ticks])
    distances = np.nan_to_num(np.linalg.norm(candidates[:, None] - points, axis=2), nan=1.0)
    merit = -0.2 * np.linalg.norm(candidates - 0.5, axis=1)
    if slice_.data.n_classes:
        y = context.prepared.train.y[rows]
        to_own = distances.min(axis=1)
        to_other = np.where(y == y[distances.argmin(axis=1), None], 1, distances).min(axis=1)
        merit += np.minimum(to_own, 0.1) - 3 * (to_other - to_own)
    best = candidates[merit.argmax()]
    return tuple(float(axis.value(at)) for axis, at in zip(axes, best, strict=True))


def _nearest_held_out(
    context: ViewContext, given: tuple[float, ...]
) -> tuple[tuple[float, ...], Floats]:
    """A plot of predictions has no feature on its axes, so the query is one of its rows."""
    data = context.prepared.sets[context.held_out]
    rows, y = data.X[: len(marked_rows(context))], data.y[: len(marked_rows(context))]
    points = np.column_stack([y, context.predict("queries", None, lambda: rows).values])
    wanted = given or (float(np.median(y)),)
    index = int(np.linalg.norm(points[:, : len(wanted)] - wanted, axis=1).argmin())
    return tuple(points[index].tolist()), rows[[index]]

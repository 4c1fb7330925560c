"""The one or two columns that a fit is drawn over, with every other held still."""

from dataclasses import dataclass, replace

import numpy as np

from fitscope.solvers.common.data import Column, Data, Floats

from ...plots.axis import Axis, of_categories, spanning
from ..context import ViewContext, sample

JITTER = 0.6  # of a category's width, over which its points are spread
RANKED_ROWS = 2000


@dataclass(frozen=True, eq=False)
class FeatureSlice:
    data: Data
    """Every row, whichever set it is in."""
    columns: tuple[int, ...]
    """Empty when predictions are drawn against the actual values instead."""
    axes: tuple[Axis, ...]
    """One for each column, and the target's last."""
    held: Floats
    """The value of each column that is not drawn: its mean, or its commonest category."""

    def rows_at(self, *values: Floats) -> Floats:
        rows = np.tile(self.held, (len(values[0]), 1))
        for column, cells in zip(self.columns, values, strict=False):
            rows[:, column] = snapped(cells, self.data.columns[column])
        return rows

    def places(self, rows: np.ndarray) -> tuple[Floats, Floats]:
        """Where these rows are drawn."""
        places = []
        for index, column in enumerate(self.columns):
            cells = self.data.X[rows, column]
            if self.data.columns[column].categories:
                # Steps of an irrational size spread the points evenly, and always alike.
                cells = cells + JITTER * ((rows * (0.7549, 0.5698)[index]) % 1 - 0.5)
            places.append(cells)
        if len(places) == 1:
            places.append(self.data.y[rows] / max(self.data.n_classes - 1, 1))
        return places[0], places[1]

    def title(self, what: str) -> str:
        others = len(self.data.columns) - len(self.columns)
        if not others:
            return what
        return f"{what} (slice, {others:,} held fixed)"


def snapped(values: Floats, column: Column) -> Floats:
    return np.clip(np.round(values), 0, len(column.categories) - 1) if column.categories else values


def plane_of(scene: ViewContext) -> FeatureSlice:
    return scene.kept("plane", scene.options.axes, lambda: _plane(scene))


def _plane(scene: ViewContext) -> FeatureSlice:
    source = scene.prepared.source
    data, loaded = source.data, source.unedited or source.data
    names = [column.name.casefold() for column in data.columns]
    asked = dict.fromkeys(name.casefold() for name in scene.options.axes)
    columns = [names.index(name) for name in asked if name in names][:2] or _telling(scene)
    axes = [_axis(data.columns[c], loaded.X[:, c], data.X[:, c], 0.06) for c in columns]
    axes.append(_axis(data.target, loaded.y, data.y, 0.12))
    return FeatureSlice(data, tuple(columns), tuple(axes), scene.model.preprocessor.fill)


def _axis(column: Column, loaded: Floats, edited: Floats, pad: float) -> Axis:
    """An edit moves the limits only if its point lies beyond them."""
    if column.categories:
        return of_categories(column.name, column.categories)
    axis, wider = spanning(column.name, loaded, pad=pad), spanning("", edited)
    if edited is loaded or np.ptp(np.nan_to_num(edited)) == 0:
        return axis
    return replace(axis, low=min(axis.low, wider.low), high=max(axis.high, wider.high))


def _telling(scene: ViewContext) -> list[int]:
    """For classes, the two columns that tell them apart best, each taken alone."""
    data = scene.prepared.source.unedited or scene.prepared.source.data
    if len(data.columns) <= (2 if data.n_classes else 1):
        return list(range(len(data.columns)))
    if not data.n_classes:
        return []
    data = data.take(sample(len(data), RANKED_ROWS))
    classes = data.y.astype(np.int64)
    merits = [_merit(cells, c, classes) for cells, c in zip(data.X.T, data.columns, strict=True)]
    return sorted(np.argsort(merits, kind="stable")[::-1][:2].tolist())


def _merit(cells: Floats, column: Column, classes: np.ndarray) -> float:
    """The share of a column's variance that the classes explain; less if it has few values."""
    known = ~np.isnan(cells)
    cells, classes = cells[known], classes[known]
    if len(distinct := np.unique(cells)) < 2:
        return -1.0
    if column.categories:
        spreads = (cells == code for code in distinct[:20])
        return max(_explained(marks.astype(np.float64), classes) for marks in spreads) / 8
    return _explained(cells, classes) * float(known.mean()) / (1 if len(distinct) > 8 else 8)


def _explained(values: Floats, classes: np.ndarray) -> float:
    with np.errstate(all="ignore"):
        centred = values - values.mean()
        between = np.nansum(np.bincount(classes, centred) ** 2 / np.bincount(classes))
        return float(np.nan_to_num(between / (centred @ centred)))

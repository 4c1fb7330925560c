"""The one or two columns that a fit is drawn over, with every other column held fixed."""

from dataclasses import dataclass, replace

import numpy as np

from fitscope.presets.data.loaded_data import LoadedData
from fitscope.solvers.common.data import Column, Data, Floats

from ...plots.axis import Axis, of_categories, spanning
from ..context import ViewContext
from ..sampling import sample_rows

JITTER = 0.6  # of a category's width, over which its points are scattered
PAD = 0.03  # of a column's range, at each end of its axis
MAX_RANKING_ROWS = 2000


@dataclass(frozen=True, eq=False)
class FeatureSlice:
    """A line or a plane through the feature space."""

    data: Data
    """Every row, whichever set it is in."""
    columns: tuple[int, ...]
    """Empty when predictions are drawn against the actual values instead."""
    axes: tuple[Axis, ...]
    """One for each column, and the target's last."""
    fixed_values: Floats
    """The value of each column that is not drawn: its mean, or its most frequent category."""

    @property
    def is_partial(self) -> bool:
        """Whether some features are not drawn."""
        return len(self.columns) < len(self.data.columns)

    def rows_at(self, *values: Floats) -> Floats:
        """Return whole rows that have these values in the drawn columns."""
        rows = np.tile(self.fixed_values, (len(values[0]), 1))
        for column, cells in zip(self.columns, values, strict=False):
            rows[:, column] = snap_to_categories(cells, self.data.columns[column])
        return rows

    def positions(self, rows: np.ndarray) -> tuple[Floats, Floats]:
        """Return the x and y at which these rows of the data are drawn."""
        positions = []
        for index, column in enumerate(self.columns):
            cells = self.data.X[rows, column]
            if self.data.columns[column].categories:
                # Steps of an irrational size spread the points evenly, and always alike.
                cells = cells + JITTER * ((rows * (0.7549, 0.5698)[index]) % 1 - 0.5)
            positions.append(cells)
        if len(positions) == 1:
            positions.append(self.data.y[rows] / max(self.data.n_classes - 1, 1))
        return positions[0], positions[1]

    def title(self, subject: str) -> str:
        others = len(self.data.columns) - len(self.columns)
        if not others:
            return subject
        return f"{subject} (slice, {others:,} held fixed)"


def snap_to_categories(values: Floats, column: Column) -> Floats:
    """Round positions on an axis to the nearest category, if the column has any."""
    return np.clip(np.round(values), 0, len(column.categories) - 1) if column.categories else values


def feature_slice_of(context: ViewContext) -> FeatureSlice:
    """Return the slice through the columns in the view's options, or the default ones."""
    return context.cached("feature slice", context.options.axes, lambda: _make_slice(context))


def _make_slice(context: ViewContext) -> FeatureSlice:
    source = context.prepared.source
    data, loaded = _with_dates(source), source.unedited or source.data
    names = [column.name.casefold() for column in data.columns]
    requested = dict.fromkeys(name.casefold() for name in context.options.axes)
    columns = [names.index(name) for name in requested if name in names][:2] or _default_columns(
        context
    )
    axes = [_axis(data.columns[c], loaded.X[:, c], data.X[:, c], source.limits) for c in columns]
    axes.append(_axis(data.target, loaded.y, data.y, source.limits))
    return FeatureSlice(data, tuple(columns), tuple(axes), context.model.preprocessor.fill)


def _with_dates(source: LoadedData) -> Data:
    """Return the data with the unit set for each column that was read as dates."""
    dates = {report.name for report in source.columns if report.kind == "date"}
    *columns, target = (
        replace(column, unit="dates") if column.name in dates else column
        for column in (*source.data.columns, source.data.target)
    )
    return replace(source.data, columns=tuple(columns), target=target)


def _axis(
    column: Column, loaded: Floats, edited: Floats, limits: tuple[float, float] | None
) -> Axis:
    """Span a column as it was loaded. An edit moves the limits only if it lies beyond them."""
    if column.categories:
        return of_categories(column.name, column.categories)
    if limits:
        return Axis(*limits, column.name)
    axis = spanning(column.name, loaded, pad=PAD, dates=column.unit == "dates")
    wider = spanning("", edited)
    if edited is loaded or np.ptp(np.nan_to_num(edited)) == 0:
        return axis
    return replace(axis, low=min(axis.low, wider.low), high=max(axis.high, wider.high))


def _default_columns(context: ViewContext) -> list[int]:
    """Choose every column if there are few; else the two that best separate the classes."""
    data = context.prepared.source.unedited or context.prepared.source.data
    if len(data.columns) <= (2 if data.n_classes else 1):
        return list(range(len(data.columns)))
    if not data.n_classes:
        return []
    data = data.take(sample_rows(len(data), MAX_RANKING_ROWS))
    classes = data.y.astype(np.int64)
    separations = [
        _class_separation(cells, c, classes)
        for cells, c in zip(data.X.T, data.columns, strict=True)
    ]
    return sorted(np.argsort(separations, kind="stable")[::-1][:2].tolist())


def _class_separation(cells: Floats, column: Column, classes: np.ndarray) -> float:
    """Score a column by its correlation ratio η², reduced if it has few values."""
    present = ~np.isnan(cells)
    cells, classes = cells[present], classes[present]
    if len(distinct := np.unique(cells)) < 2:
        return -1.0
    if column.categories:
        indicators = (cells == code for code in distinct[:20])
        return (
            max(
                _explained_variance(indicator.astype(np.float64), classes)
                for indicator in indicators
            )
            / 8
        )
    return (
        _explained_variance(cells, classes)
        * float(present.mean())
        / (1 if len(distinct) > 8 else 8)
    )


def _explained_variance(values: Floats, classes: np.ndarray) -> float:
    """Return the variance between classes as a fraction of the total."""
    with np.errstate(all="ignore"):
        centred = values - values.mean()
        between = np.nansum(np.bincount(classes, centred) ** 2 / np.bincount(classes))
        return float(np.nan_to_num(between / (centred @ centred)))

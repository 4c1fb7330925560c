"""The table's columns with their values, and which of them is selected."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fitscope.presets.data.loaded_data import ColumnReport, LoadedData
from fitscope.presets.data.words import word_positions
from fitscope.solvers.common.data import Column, Floats
from fitscope.solvers.common.formatting import count, number

from ...plots.axis import Axis, spanning
from ...plots.content import Item
from ..context import ViewContext
from ..formatting import cell_text, class_label

MAX_ITEMS = 200  # on each side of the selected one; a frame carries them all
MIN_ROWS_FOR_OUTLIERS = 20


@dataclass(frozen=True, eq=False)
class ColumnData:
    """A column of the table. One that was left out has no values."""

    report: ColumnReport
    values: Floats
    categories: tuple[str, ...] = ()
    reason: str = ""
    """Why it was left out."""

    @property
    def name(self) -> str:
        return self.report.name

    @property
    def is_left_out(self) -> bool:
        """Whether it has no values to show. Text has none, since its words are columns."""
        return self.report.role in ("ignored", "text")

    @property
    def is_date(self) -> bool:
        return self.report.kind == "date" and not self.categories

    @property
    def is_time(self) -> bool:
        return self.report.kind == "time" and not self.categories

    @cached_property
    def known(self) -> Floats:
        """The values that are not missing."""
        return self.values[~np.isnan(self.values)]

    def text(self, value: float) -> str:
        """Format a value or a statistic briefly, but with the digits in which the values differ."""
        if self.is_date or self.is_time:
            return self.cell(value if self.is_time or self._range < 3 else np.floor(value))
        if not value % 1 and abs(value) < 1e15:
            return f"{value + 0.0:.0f}"
        ratio = abs(value) / self._range if 0 < self._range < np.inf else 1
        return number(value, 4 + int(np.clip(np.log10(max(ratio, 1)), 0, 10)))

    def cell(self, value: float) -> str:
        """Format a value in full, as a table would hold it."""
        if np.isnan(value):
            return "missing"
        if self.categories:
            return self.categories[int(value)]
        if self.is_date:
            return cell_text(value, Column(self.name, unit="dates"))
        if self.is_time:
            minutes, seconds = divmod(round(abs(value) * 60), 60)
            clock = f"{'-' * int(value < 0)}{minutes // 60:02}:{minutes % 60:02}"
            return f"{clock}:{seconds:02}" if seconds else clock
        return f"{value + 0.0:.15g}"

    def class_label(self, code: int) -> str:
        return class_label(code, Column(self.name, self.categories))

    def axis(self, *series: Floats, pad: float = 0.0) -> Axis:
        """Make an axis in this column's units."""
        name = self.name + " (minutes)" * self.is_time
        whole = is_whole(self.known) and self._range > 0
        return spanning(name, *series, pad=pad, whole=whole, dates=self.is_date)

    @cached_property
    def _range(self) -> float:
        return float(np.ptp(self.known)) if len(self.known) else 0.0


def is_whole(values: Floats) -> bool:
    return bool((values == np.round(values)).all())


def without_outliers(values: Floats) -> Floats:
    """Leave out the outer values, if they would squeeze the middle 98% into a quarter of a plot."""
    if len(values) < MIN_ROWS_FOR_OUTLIERS:
        return values
    low = np.quantile(values, 0.01, method="higher")
    high = np.quantile(values, 0.99, method="lower")
    if not 0 < 4 * (high - low) < np.ptp(values):
        return values
    margin = (high - low) / 4
    inner: Floats = values[(low - margin <= values) & (values <= high + margin)]
    return inner


def table_columns(context: ViewContext) -> list[ColumnData]:
    """Return every column, in the table's order."""
    return context.cached("table columns", None, lambda: _columns(context.prepared.source))


def _columns(source: LoadedData) -> list[ColumnData]:
    data = source.data
    features = {column.name: index for index, column in enumerate(data.columns)}
    words = word_positions(data.columns)

    def with_values(report: ColumnReport) -> ColumnData:
        if report.role == "target":
            return ColumnData(report, data.y, data.target.categories)
        if report.role == "feature":
            index = features[report.name]
            return ColumnData(report, data.X[:, index], data.columns[index].categories)
        if report.role == "weights" and data.sample_weight is not None:
            return ColumnData(report, data.sample_weight)
        if report.role == "text":
            reason = f"counts of {count(len(words[report.name]), 'word')}, listed below"
            return ColumnData(report, np.empty(0), reason=reason)
        return ColumnData(report, np.empty(0), reason=source.ignored.get(report.name, ""))

    return [with_values(report) for report in (*source.columns, *source.word_columns)]


def target_column(context: ViewContext) -> ColumnData:
    return next(column for column in table_columns(context) if column.report.role == "target")


def selected_index(context: ViewContext) -> int:
    """Return the number of the selected column, by default that of the first feature."""
    columns, selected = table_columns(context), context.options.selected
    if selected:
        return min(selected[0], len(columns) - 1)
    return next(i for i, column in enumerate(columns) if column.report.role == "feature")


def column_items(context: ViewContext) -> tuple[Item, ...]:
    """Return the items of the columns around the selected one."""
    index, selected = selected_index(context), context.options.selected
    near = range(max(index - MAX_ITEMS, 0), min(index + MAX_ITEMS, len(table_columns(context))))
    return tuple(selected if each == index else (each, *selected[1:]) for each in near)

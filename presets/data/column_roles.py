"""What each column of a table is for: the target, a feature, text, an identifier or the weights."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.parameters import Section

from .images import Shape, label_column, pixel_columns
from .names import find_name, format_names, number_label
from .table import IDENTIFIER_KINDS, Table, TableColumn

_MAX_TINY_ROWS = 4
"""In so few rows, a column may have no repeated value without being an identifier."""
_ROLE_NAMES = {"weights": "the weights", "id": "an identifier", "text": "text"}


@dataclass(frozen=True)
class NamedColumns:
    """The columns that the keys of a data section set aside."""

    weights: TableColumn | None
    ids: list[TableColumn]
    text: list[TableColumn]
    excluded: list[TableColumn]

    def key_of(self, column: TableColumn) -> str:
        """Return the key that names the column, or "" if none does."""
        if column is self.weights:
            return "weights"
        named = {"id": self.ids, "text": self.text, "exclude": self.excluded}
        return next((key for key, columns in named.items() if column in columns), "")


def named_columns(table: Table, section: Section) -> NamedColumns:
    def find(key: str, names: Sequence[str]) -> list[TableColumn]:
        try:
            return list(dict.fromkeys(named_column(table, name) for name in names))
        except InputError as error:
            raise InputError(f"data.{key}: {error}") from None

    weights = named_column(table, section["weights"]) if section["weights"] else None
    ids, text, excluded = (find(key, section[key]) for key in ("id", "text", "exclude"))
    if weights in text:
        raise InputError(f"{weights.name} holds the weights. Take it out of data.text.")
    return NamedColumns(weights, ids, [each for each in text if each not in excluded], excluded)


def named_column(table: Table, name: str) -> TableColumn:
    return table.columns[find_name("column", name, [column.name for column in table.columns])]


def cell_texts(column: TableColumn) -> list[str]:
    """Return a column's cells as its file has them, or else as they would be written."""
    if column.text:
        return column.text()
    cells, categories = column.read()
    return [
        "" if math.isnan(cell) else categories[int(cell)] if categories else number_label(cell)
        for cell in cells.tolist()
    ]


def choose_target(
    table: Table, name: str, named: NamedColumns, own_names: Collection[str], image: Shape | None
) -> TableColumn:
    """Return the named column, or else the last of the table's own that has no other role."""
    own = [column for column in table.columns if column.name in own_names]
    candidates = [column for column in own if not named.key_of(column)] or own
    target = named_column(table, name) if name else _default_target(candidates, image)
    if (key := named.key_of(target)) == "exclude":
        raise InputError(
            f"{target.name} is the target, so it cannot be left out. "
            "Take it out of data.exclude, or choose another data.target."
        )
    if key:
        raise InputError(
            f"{target.name} cannot be both the target and {_ROLE_NAMES[key]}. "
            f"Choose another data.target or data.{key}."
        )
    return target


def _default_target(candidates: Sequence[TableColumn], image: Shape | None) -> TableColumn:
    if image and (label := label_column(candidates, image)):
        return label
    last = next((c for c in reversed(candidates) if c.kind != "empty"), candidates[-1])
    is_identifier = len(candidates) > 1 and last.kind in IDENTIFIER_KINDS
    if not is_identifier or len(last.read().cells) <= _MAX_TINY_ROWS:
        return last
    usable = [column for column in candidates if not column.exclusion]
    if last.kind == "free text" and len(usable) == 1:  # labelled messages
        return usable[0]
    names = [column.name for column in usable]
    choice = f"one of: {format_names(names, 12)}" if usable else "the column to predict"
    raise InputError(
        f"The last column, {last.name}, is {last.exclusion}, so it cannot be the target. "
        f"Set data.target (--target) to {choice}."
    )


def choose_pixels(
    table: Table, names: Sequence[str], target: TableColumn, named: NamedColumns, image: Shape
) -> tuple[Table, list[TableColumn]]:
    """Return the table with its pixels typed as such, and those columns."""
    if named.text:
        raise InputError("Word counts are not pixels. Remove data.text, or set data.image = none.")
    others = _without_a_role(table, target, named)
    candidates = _named_features(table, names, target, named) if names else others
    pixels = pixel_columns(candidates, image, are_named=bool(names), target=target.name)
    columns = tuple(pixels.get(column, column) for column in table.columns)
    reading = dict(table.reading)
    worded = [c.name for c, pixel in pixels.items() if pixel.read is not c.read]
    if worded:  # so that a saved model reads true and false as numbers too
        reading["units"] = {**reading.get("units", {}), **dict.fromkeys(worded, "booleans")}
    return replace(table, columns=columns, reading=reading), list(pixels.values())


def choose_features(
    table: Table, names: Sequence[str], target: TableColumn, named: NamedColumns
) -> tuple[list[TableColumn], list[TableColumn]]:
    """Return the columns to learn from as they are, and those whose words are to be counted."""
    others = _without_a_role(table, target, named)
    if names:
        usable = _named_features(table, names, target, named)
    else:
        usable = [column for column in others if not column.exclusion]
    if usable or named.text:
        return usable, named.text
    if names or (not others and (named.excluded or named.ids)):
        raise InputError(
            "data.exclude and data.id leave no column to learn from. Take one out of them."
        )
    if named.weights and not others:
        raise InputError(
            f"{table.title} has only the target, {target.name}, and the weights, "
            f"{named.weights.name}, and a model needs a feature. Add a column, or remove "
            "data.weights."
        )
    if not others:
        raise InputError(
            f"{table.title} has one column, {target.name!r:.60}, and a model needs a feature "
            "beside its target. If the columns were not split, set data.separator."
        )
    return _last_resort(table, others, target)


def _last_resort(
    table: Table, others: Sequence[TableColumn], target: TableColumn
) -> tuple[list[TableColumn], list[TableColumn]]:
    """With nothing better, text, a constant or a row number is what the table was made to show."""
    is_tiny = len(target.read().cells) <= _MAX_TINY_ROWS
    if not is_tiny and (text := [column for column in others if column.kind == "free text"]):
        return [], text
    usable = [column for column in others if column.kind in ("constant", "row number")]
    if not usable and is_tiny:
        usable = [column for column in others if column.kind in IDENTIFIER_KINDS]
    if not usable:
        reasons = "; ".join(f"{column.name} is {column.exclusion}" for column in others[:5])
        raise InputError(
            f"{table.title} has no column to learn from: {reasons}. "
            "Name the ones to use in data.features, or in data.text to count their words."
        )
    return usable, []


def _without_a_role(table: Table, target: TableColumn, named: NamedColumns) -> list[TableColumn]:
    taken = {target, named.weights, *named.ids, *named.text, *named.excluded}
    return [column for column in table.columns if column not in taken]


def _named_features(
    table: Table, names: Sequence[str], target: TableColumn, named: NamedColumns
) -> list[TableColumn]:
    chosen = dict.fromkeys(named_column(table, name) for name in names)
    if target in chosen:
        raise InputError(
            f"{target.name} is the target, so it cannot be a feature too. "
            "Take it out of data.features, or choose another data.target."
        )
    if named.weights and named.weights in chosen:
        raise InputError(
            f"{named.weights.name} holds the weights, so it cannot be a feature too. "
            "Take it out of data.features, or choose another data.weights."
        )
    taken = {*named.text, *named.excluded}
    return [column for column in chosen if column not in taken]

"""Which columns of a table are its target and its features."""

from collections.abc import Sequence
from dataclasses import replace

from fitscope.solvers.common.errors import InputError

from .images import Shape, label_column, pixel_columns
from .names import find_name, format_names
from .table import IDENTIFIER_KINDS, Table, TableColumn

_MAX_TINY_ROWS = 4
"""In so few rows, a column may have no repeated value without being an identifier."""


def named_column(table: Table, name: str) -> TableColumn:
    return table.columns[find_name("column", name, [column.name for column in table.columns])]


def choose_target(
    table: Table, name: str, weights: TableColumn | None, image: Shape | None
) -> TableColumn:
    candidates = [column for column in table.columns if column is not weights] or table.columns
    if image and not name and (label := label_column(candidates, image)):
        return label
    last = next((c for c in reversed(candidates) if c.kind != "empty"), candidates[-1])
    target = named_column(table, name) if name else last
    if target is weights:
        raise InputError(
            f"{target.name} cannot be both the target and the weights. "
            "Choose another data.target or data.weights."
        )
    is_identifier = not name and len(candidates) > 1 and last.kind in IDENTIFIER_KINDS
    if is_identifier and len(last.read().cells) > _MAX_TINY_ROWS:
        usable = [column.name for column in candidates if not column.exclusion]
        choice = f"one of: {format_names(usable, 12)}" if usable else "the column to predict"
        raise InputError(
            f"The last column, {last.name}, is {last.exclusion}, so it cannot be the target. "
            f"Set data.target (--target) to {choice}."
        )
    return target


def choose_pixels(
    table: Table,
    names: Sequence[str],
    target: TableColumn,
    weights: TableColumn | None,
    image: Shape,
) -> tuple[Table, list[TableColumn]]:
    """Return the table with its pixels typed as such, and those columns."""
    others = [column for column in table.columns if column not in (target, weights)]
    candidates = choose_features(table, names, target, weights) if names else others
    pixels = pixel_columns(candidates, image, are_named=bool(names), target=target.name)
    columns = tuple(pixels.get(column, column) for column in table.columns)
    reading = dict(table.reading)
    worded = [c.name for c, pixel in pixels.items() if pixel.read is not c.read]
    if worded:  # so that a saved model reads true and false as numbers too
        reading["units"] = {**reading.get("units", {}), **dict.fromkeys(worded, "booleans")}
    return replace(table, columns=columns, reading=reading), list(pixels.values())


def choose_features(
    table: Table, names: Sequence[str], target: TableColumn, weights: TableColumn | None
) -> list[TableColumn]:
    if names:
        chosen = dict.fromkeys(named_column(table, name) for name in names)
        if target in chosen:
            raise InputError(
                f"{target.name} is the target, so it cannot be a feature too. "
                "Take it out of data.features, or choose another data.target."
            )
        if weights and weights in chosen:
            raise InputError(
                f"{weights.name} holds the weights, so it cannot be a feature too. "
                "Take it out of data.features, or choose another data.weights."
            )
        return list(chosen)

    others = [column for column in table.columns if column not in (target, weights)]
    if weights and not others:
        raise InputError(
            f"{table.title} has only the target, {target.name}, and the weights, {weights.name}, "
            "and a model needs a feature. Add a column, or remove data.weights."
        )
    if not others:
        raise InputError(
            f"{table.title} has one column, {target.name!r:.60}, and a model needs a feature "
            "beside its target. If the columns were not split, set data.separator."
        )
    # With nothing better, a constant or a row number is what the table was made to show.
    usable = [column for column in others if not column.exclusion]
    usable = usable or [column for column in others if column.kind in ("constant", "row number")]
    if not usable and len(target.read().cells) <= _MAX_TINY_ROWS:
        usable = [column for column in others if column.kind in IDENTIFIER_KINDS]
    if not usable:
        reasons = "; ".join(f"{column.name} is {column.exclusion}" for column in others[:5])
        raise InputError(
            f"{table.title} has no column to learn from: {reasons}. "
            "Name the ones to use in data.features."
        )
    return usable

"""From a table to a learning problem: which columns are its target, weights and features."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fitscope.solvers.common.data import TASKS, Column, Data, Floats
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.formatting import count
from fitscope.solvers.common.parameters import Parameter, Section
from fitscope.solvers.preprocessing.categories import MAX_FILLED_PERCENT, is_often_missing

from .images import (
    IMAGE,
    Shape,
    image_note,
    image_shape,
    image_suggestions,
    label_column,
    pixel_columns,
    swapped_size_warnings,
)
from .loaded_data import ColumnReport, LoadedData, Role
from .names import find_name, format_names
from .table import Table, TableColumn, raise_column_errors
from .target import read_target
from .weights import read_weights

SELECTION = (
    Parameter("target", "text", "", "The column to predict; by default the last."),
    Parameter("features", "texts", (), "The columns to learn from; by default all usable ones."),
    Parameter(
        "task",
        "choice",
        "auto",
        "Predict a number or a class; auto infers it from the target.",
        words=("auto", *TASKS),
        advanced=True,
    ),
    Parameter("positive", "text", "", "One class to separate from all the rest.", advanced=True),
    Parameter(
        "weights",
        "text",
        "",
        "The column of sample weights. A weight of 2 counts as the row twice.",
        advanced=True,
    ),
    IMAGE,
)

READING_VERSION = 2
"""The version of the rules for reading files. A saved model keeps the one it was trained with."""

_IDENTIFIER_KINDS = ("identifier", "row number", "free text")
_MAX_TINY_ROWS = 4
"""In so few rows, a column may have no repeated value without being an identifier."""


def select(table: Table, section: Section) -> LoadedData:
    """Choose the columns as a checked data section asks, and drop the rows that cannot be used."""
    weights = _named_column(table, section["weights"]) if section["weights"] else None
    image = image_shape(section["image"])
    target = _choose_target(table, section["target"], weights, image)
    if target.read_labels and (section["task"] == "classification" or section["positive"]):
        labels = replace(target, kind="category", read=target.read_labels, note="")
        table = replace(table, columns=tuple(labels if c is target else c for c in table.columns))
        target = labels
    notes, warnings = list[str](), list(table.warnings)

    if image:
        table, features = _choose_pixels(table, section["features"], target, weights, image)
    else:
        features = _choose_features(table, section["features"], target, weights)
    _check_readable([*features, target])

    kept = ~np.isnan(target.read().cells)
    if not kept.any():
        raise InputError(f"The target {target.name} has no values. Choose another data.target.")
    if n_unlabelled := int(np.sum(~kept)):
        warnings.append(f"Left out {count(n_unlabelled, 'row')} with no {target.name}.")
    sample_weight = None
    if weights:
        every_weight = read_weights(table, weights, kept)
        if n_zero := int(np.sum(kept & (every_weight == 0))):
            notes.append(f"Left out {count(n_zero, 'row')} with a weight of 0.")
        kept &= every_weight > 0
        sample_weight = every_weight[kept]
    y, target_column, task_notes = read_target(table, target, kept, section)
    n_dropped = len(kept) - len(y)

    columns = []
    by_column = np.empty((len(features), len(y)))
    for cells, feature in zip(by_column, features, strict=True):
        values = feature.read()
        cells[:] = values.cells[kept] if n_dropped else values.cells
        columns.append(Column(feature.name, values.categories))
    data = Data(np.ascontiguousarray(by_column.T), y, tuple(columns), target_column, sample_weight)

    roles: dict[TableColumn, Role] = dict.fromkeys(features, "feature")
    roles[target] = "target"
    if weights:
        roles[weights] = "weights"
    column_notes = [column.note for column in table.columns if column in roles and column.note]
    notes = [*table.notes, *column_notes, *task_notes, *notes]
    notes += _missing_notes(data, by_column)
    warnings += [column.warning for column in table.columns if column in roles and column.warning]
    if image:
        notes.append(image_note(image))
        warnings += swapped_size_warnings(data.X, image)
    elif not (section["image"] or section["features"]):
        notes += image_suggestions([column for column in table.columns if column is not target])
    unused = "not a pixel" if image and not section["features"] else "not in data.features"
    return LoadedData(
        table.title,
        data,
        columns=tuple(
            ColumnReport(c.name, c.kind, roles.get(c, "ignored"), c.missing, c.detail)
            for c in table.columns
        ),
        ignored={c.name: c.exclusion or unused for c in table.columns if c not in roles},
        dropped_rows=n_dropped,
        notes=tuple(notes),
        warnings=tuple(warnings),
        image=image,
        reading={
            **table.reading,
            "version": READING_VERSION,
            "columns": [column.name for column in table.columns],
            "target": target.name,
            **({"weights": weights.name} if weights else {}),
        },
    )


def _missing_notes(data: Data, by_column: Floats) -> list[str]:
    filled, kept = list[str](), list[str]()
    for column, cells in zip(data.columns, by_column, strict=True):
        if n_missing := np.count_nonzero(np.isnan(cells)):
            is_category = column.categories and is_often_missing(cells, data.sample_weight)
            (kept if is_category else filled).append(f"{column.name} ({n_missing:,})")
    treatments = {
        "filled from the training rows": filled,
        f"a category where they are over {MAX_FILLED_PERCENT}% of the training rows": kept,
    }
    return [
        f"Missing values are {treatment}: {format_names(names)}."
        for treatment, names in treatments.items()
        if names
    ]


def _named_column(table: Table, name: str) -> TableColumn:
    return table.columns[find_name("column", name, [column.name for column in table.columns])]


def _check_readable(columns: Sequence[TableColumn]) -> None:
    errors = {}
    for column in columns:
        try:
            column.read()
        except InputError as error:
            errors[column.name] = error
    raise_column_errors(errors)


def _choose_target(
    table: Table, name: str, weights: TableColumn | None, image: Shape | None
) -> TableColumn:
    candidates = [column for column in table.columns if column is not weights] or table.columns
    if image and not name and (label := label_column(candidates, image)):
        return label
    last = next((c for c in reversed(candidates) if c.kind != "empty"), candidates[-1])
    target = _named_column(table, name) if name else last
    if target is weights:
        raise InputError(
            f"{target.name} cannot be both the target and the weights. "
            "Choose another data.target or data.weights."
        )
    is_identifier = not name and len(candidates) > 1 and last.kind in _IDENTIFIER_KINDS
    if is_identifier and len(last.read().cells) > _MAX_TINY_ROWS:
        usable = [column.name for column in candidates if not column.exclusion]
        choice = f"one of: {format_names(usable, 12)}" if usable else "the column to predict"
        raise InputError(
            f"The last column, {last.name}, is {last.exclusion}, so it cannot be the target. "
            f"Set data.target (--target) to {choice}."
        )
    return target


def _choose_pixels(
    table: Table,
    names: Sequence[str],
    target: TableColumn,
    weights: TableColumn | None,
    image: Shape,
) -> tuple[Table, list[TableColumn]]:
    """Return the table with its pixels typed as such, and those columns."""
    others = [column for column in table.columns if column not in (target, weights)]
    candidates = _choose_features(table, names, target, weights) if names else others
    pixels = pixel_columns(candidates, image, are_named=bool(names), target=target.name)
    columns = tuple(pixels.get(column, column) for column in table.columns)
    reading = dict(table.reading)
    worded = [c.name for c, pixel in pixels.items() if pixel.read is not c.read]
    if worded:  # so that a saved model reads true and false as numbers too
        reading["units"] = {**reading.get("units", {}), **dict.fromkeys(worded, "booleans")}
    return replace(table, columns=columns, reading=reading), list(pixels.values())


def _choose_features(
    table: Table, names: Sequence[str], target: TableColumn, weights: TableColumn | None
) -> list[TableColumn]:
    if names:
        chosen = dict.fromkeys(_named_column(table, name) for name in names)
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
        usable = [column for column in others if column.kind in _IDENTIFIER_KINDS]
    if not usable:
        reasons = "; ".join(f"{column.name} is {column.exclusion}" for column in others[:5])
        raise InputError(
            f"{table.title} has no column to learn from: {reasons}. "
            "Name the ones to use in data.features."
        )
    return usable

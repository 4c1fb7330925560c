"""From a table to a learning problem: its rows, and a report of what was used."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fitscope.solvers.common.data import TASKS, Column, Data, Floats
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.formatting import count
from fitscope.solvers.common.parameters import Parameter, Section
from fitscope.solvers.preprocessing.categories import MAX_FILLED_PERCENT, is_often_missing

from .column_roles import choose_features, choose_pixels, choose_target, named_column
from .images import (
    IMAGE,
    image_note,
    image_shape,
    image_suggestions,
    swapped_size_warnings,
)
from .loaded_data import ColumnReport, LoadedData, Role
from .names import format_names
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


def select(table: Table, section: Section) -> LoadedData:
    """Choose the columns as a checked data section asks, and drop the rows that cannot be used."""
    weights = named_column(table, section["weights"]) if section["weights"] else None
    image = image_shape(section["image"])
    target = choose_target(table, section["target"], weights, image)
    if target.read_labels and (section["task"] == "classification" or section["positive"]):
        labels = replace(target, kind="category", read=target.read_labels, note="")
        table = replace(table, columns=tuple(labels if c is target else c for c in table.columns))
        target = labels
    notes, warnings = list[str](), list(table.warnings)

    if image:
        table, features = choose_pixels(table, section["features"], target, weights, image)
    else:
        features = choose_features(table, section["features"], target, weights)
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


def _check_readable(columns: Sequence[TableColumn]) -> None:
    errors = {}
    for column in columns:
        try:
            column.read()
        except InputError as error:
            errors[column.name] = error
    raise_column_errors(errors)

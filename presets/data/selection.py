"""From a table to a learning problem: its rows, and a report of what was used."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from fitscope.solvers.common.data import Column, Data, Floats, Ints
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.formatting import count, name_list
from fitscope.solvers.common.parameters import Section
from fitscope.solvers.evaluation.splitting import split_rows
from fitscope.solvers.preprocessing.categories import MAX_FILLED_PERCENT, is_often_missing

from .column_roles import (
    NamedColumns,
    cell_texts,
    choose_features,
    choose_pixels,
    choose_target,
    named_columns,
)
from .derived import Derivation, parse_derivation, with_derived
from .images import image_note, image_shape, image_suggestions, swapped_size_warnings
from .loaded_data import ColumnReport, LoadedData, Role
from .names import format_names
from .table import Table, TableColumn, raise_column_errors
from .target import read_target
from .weights import read_weights
from .words import count_words

_BLOCK_ROWS = 4096
READING_VERSION = 2
"""The version of the rules for reading files. A saved model keeps the one it was trained with."""


@dataclass(frozen=True)
class _Choice:
    """A table with its derived columns, and the role of each column."""

    table: Table
    target: TableColumn
    features: list[TableColumn]
    text: list[TableColumn]
    named: NamedColumns

    @property
    def roles(self) -> dict[TableColumn, Role]:
        roles: dict[TableColumn, Role] = dict.fromkeys(self.features, "feature")
        roles |= dict.fromkeys(self.text, "text")
        roles[self.target] = "target"
        if self.named.weights:
            roles[self.named.weights] = "weights"
        return roles


def select(table: Table, section: Section, seed: int, *, is_sample: bool = False) -> LoadedData:
    """Choose the columns as a checked data section asks, and drop the rows that cannot be used.

    If the table `is_sample` of a longer one, its dropped rows, missing values and words are not
    reported, since those counts would be wrong.
    """
    own_names = [column.name for column in table.columns]
    derivation = parse_derivation(section["derive"], own_names)
    choice = _choose(table, derivation, section)
    table, target, roles = choice.table, choice.target, choice.roles
    _check_readable([*choice.features, target])
    notes, warnings = list[str](), [*table.warnings, *_derived_warnings(choice, derivation)]

    kept = ~np.isnan(target.read().cells)
    if not kept.any():
        raise InputError(f"The target {target.name} has no values. Choose another data.target.")
    if not is_sample and (n_unlabelled := int(np.sum(~kept))):
        warnings.append(f"Left out {count(n_unlabelled, 'row')} with no {target.name}.")
    sample_weight = None
    if weights := choice.named.weights:
        every_weight = read_weights(table, weights, kept)
        if not is_sample and (n_zero := int(np.sum(kept & (every_weight == 0)))):
            notes.append(f"Left out {count(n_zero, 'row')} with a weight of 0.")
        kept &= every_weight > 0
        sample_weight = every_weight[kept]
    y, target_column, task_notes = read_target(table, target, kept, section)
    rows, n_dropped = np.flatnonzero(kept), len(kept) - len(y)

    columns = []
    by_column = np.empty((len(choice.features), len(y)))
    for cells, feature in zip(by_column, choice.features, strict=True):
        values = feature.read()
        cells[:] = values.cells[kept] if n_dropped else values.cells
        columns.append(Column(feature.name, values.categories))
    data = Data(_transposed(by_column), y, tuple(columns), target_column, sample_weight)
    if choice.text:
        split = section["validation"], section["test"], seed
        train, _, _ = split_rows(data, *split, shuffle=section["shuffle"])
        data, word_notes = count_words(data, choice.text, rows, train, section["words"])
        notes += [] if is_sample else word_notes

    column_notes = [column.note for column in table.columns if column in roles and column.note]
    notes = [*table.notes, *column_notes, *task_notes, *notes]
    notes += [] if is_sample else _missing_notes(data, by_column)
    used = [column for column in table.columns if column in roles and column not in choice.text]
    warnings += [column.warning for column in used if column.warning]
    if image := image_shape(section["image"]):
        notes.append(image_note(image))
        warnings += swapped_size_warnings(data.X, image)
    elif not (section["image"] or section["features"]):
        notes += image_suggestions([column for column in table.columns if column is not target])
    return LoadedData(
        table.title,
        data,
        columns=tuple(_report(column, roles.get(column, "ignored")) for column in table.columns),
        ignored={
            column.name: _why_ignored(column, choice.named, section)
            for column in table.columns
            if column not in roles
        },
        dropped_rows=n_dropped,
        notes=tuple(notes),
        warnings=tuple(warnings),
        image=image,
        reading=_reading(choice, own_names, section),
        source_rows=rows,
        ids={column.name: cache(partial(_ids, column, rows)) for column in choice.named.ids},
    )


def _choose(given: Table, derivation: Derivation, section: Section) -> _Choice:
    table = with_derived(given, derivation)
    named, image = named_columns(table, section), image_shape(section["image"])
    for column in (*named.ids, *named.text):
        if column.name in derivation.expressions:
            key = "id" if column in named.ids else "text"
            raise InputError(
                f"data.{key} takes columns as the table has them, and {column.name} is derived. "
                "Name the columns that it is made from."
            )
    own_names = {column.name for column in given.columns}
    target = choose_target(table, section["target"], named, own_names, image)
    if target is not given.columns[-1]:  # the column whose task the table knows
        table = replace(table, task=None)
    if target.read_labels and (section["task"] == "classification" or section["positive"]):
        labels = replace(target, kind="category", read=target.read_labels, note="")
        table = replace(table, columns=tuple(labels if c is target else c for c in table.columns))
        target = labels
    if image:
        table, pixels = choose_pixels(table, section["features"], target, named, image)
        return _Choice(table, target, pixels, [], named)
    features, text = choose_features(table, section["features"], target, named)
    return _Choice(table, target, features, text, named)


def _derived_warnings(choice: _Choice, derivation: Derivation) -> list[str]:
    """Refuse a feature that is made from the target, and warn of a target made from features."""
    target = choice.target.name
    parts = set(derivation.inputs([target]))
    shared = [
        column.name
        for column in (choice.features if derivation.expressions else ())
        if parts.intersection(derivation.inputs([column.name]))
    ]
    if shared and len(parts) == 1:
        raise InputError(
            f"The feature {shared[0]} and the target {target} are both made from {parts.pop()}, "
            f"so the feature gives the answer away. Add {shared[0]} to data.exclude."
        )
    warning = (
        f"The target {target} is derived from the same columns as {name_list(shared)}, which may "
        "give the answer away. data.exclude leaves a feature out."
    )
    return [warning] * bool(shared)


def _report(column: TableColumn, role: Role) -> ColumnReport:
    kind = "text" if role == "text" else column.kind
    return ColumnReport(column.name, kind, role, column.missing, column.detail)


def _why_ignored(column: TableColumn, named: NamedColumns, section: Section) -> str:
    if key := named.key_of(column):
        return f"in data.{key}"
    is_image = image_shape(section["image"]) and not section["features"]
    return column.exclusion or ("not a pixel" if is_image else "not in data.features")


def _reading(choice: _Choice, own_names: list[str], section: Section) -> Section:
    """What a saved model needs in order to read a new table as this one was read."""
    weights = choice.named.weights
    optional = {
        "weights": weights and weights.name,
        "id": [column.name for column in choice.named.ids],
        "derive": {name: str(text) for name, text in section["derive"].items()},
    }
    return {
        **choice.table.reading,
        "version": READING_VERSION,
        "columns": own_names,
        "target": choice.target.name,
        **{key: value for key, value in optional.items() if value},
    }


def _transposed(by_column: Floats) -> Floats:
    """Copy in blocks, which stay in the processor's cache and let Ctrl-C in."""
    X = np.empty(by_column.shape[::-1])
    for start in range(0, len(X), _BLOCK_ROWS):
        X[start : start + _BLOCK_ROWS] = by_column[:, start : start + _BLOCK_ROWS].T
    return X


def _ids(column: TableColumn, rows: Ints) -> list[str]:
    texts = cell_texts(column)
    return [texts[row] for row in rows.tolist()]


def _missing_notes(data: Data, by_column: Floats) -> list[str]:
    filled, kept = list[str](), list[str]()
    for column, cells in zip(data.columns, by_column, strict=False):  # words come last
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

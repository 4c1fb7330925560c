"""From a table to a learning problem: its target, its task and its features."""

import re
from collections.abc import Sequence

import numpy as np

from fitscope.solvers.common.data import TASKS, Column, Data, Floats, Task
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.formatting import count
from fitscope.solvers.common.parameters import Parameter, Section

from .loaded_data import ColumnReport, LoadedData
from .table import Field, Table, Values, as_number, format_names, label, position

MAX_CLASSES = 200
MAX_INFERRED_CLASSES = 10

SELECTION = (
    Parameter("target", "text", "", "The column to predict; by default the last."),
    Parameter("features", "texts", (), "The columns to learn from; by default all that are fit."),
    Parameter(
        "task",
        "choice",
        "auto",
        "Predict a number or a class; auto tells from the target.",
        words=("auto", *TASKS),
        advanced=True,
    ),
    Parameter("positive", "text", "", "One class to tell from all the rest.", advanced=True),
)

_LABELS = ("identifier", "row number", "free text")
_TINY = 4
"""In so few rows, that no value repeats says nothing about a column."""
_NAMES_A_CLASS = re.compile(r"(?<![a-z])(class|label|category|type|species|digit)(?![a-z])", re.I)


def select(table: Table, section: Section) -> LoadedData:
    target = _target(table.fields, section["target"])
    y, target_column, task_notes = _read_target(table, target, section)
    kept = ~np.isnan(y)
    dropped = len(y) - int(kept.sum())
    features = _features(table, target, section["features"])

    columns = []
    by_column = np.empty((len(features), len(y) - dropped))
    for cells, feature in zip(by_column, features, strict=True):
        values = feature.read()
        cells[:] = values.cells[kept] if dropped else values.cells
        columns.append(Column(feature.name, values.categories))
    data = Data(np.ascontiguousarray(by_column.T), y[kept], tuple(columns), target_column)

    used = {target, *features}
    ignored = {f.name: f.unfit or "not in data.features" for f in table.fields if f not in used}
    reports = tuple(
        ColumnReport(
            f.name,
            f.kind,
            "target" if f is target else "feature" if f in used else "ignored",
            f.missing,
            f.detail,
        )
        for f in table.fields
    )
    notes = [*table.notes, *(f.note for f in table.fields if f in used and f.note), *task_notes]
    warnings = list(table.warnings)
    if dropped:
        warnings.append(f"Left out {count(dropped, 'row')} with no {target.name}.")
    gaps = np.isnan(by_column).sum(axis=1)
    if gaps.any():
        where = [f"{f.name} ({n:,})" for f, n in zip(features, gaps, strict=True) if n]
        notes.append(f"Missing values are filled from the training rows: {format_names(where)}.")
    reading = {**table.reading, "columns": [f.name for f in table.fields], "target": target.name}
    return LoadedData(
        table.title, data, reports, ignored, dropped, tuple(notes), tuple(warnings), reading=reading
    )


def _target(fields: Sequence[Field], name: str) -> Field:
    names = [f.name for f in fields]
    if name:
        return fields[position("column", name, names)]
    last = next((f for f in reversed(fields) if f.kind != "empty"), fields[-1])
    if len(fields) > 1 and last.kind in _LABELS and len(last.read().cells) > _TINY:
        raise InputError(
            f"The last column, {last.name}, is {last.unfit}, so it makes no target. "
            f"Set data.target (--target) to one of: {format_names(names, 12)}."
        )
    return last


def _features(table: Table, target: Field, wanted: Sequence[str]) -> list[Field]:
    if wanted:
        names = [f.name for f in table.fields]
        chosen = dict.fromkeys(table.fields[position("column", name, names)] for name in wanted)
        if target in chosen:
            raise InputError(
                f"{target.name} is the target, so it cannot be a feature too. "
                "Take it out of data.features, or choose another data.target."
            )
        return list(chosen)

    others = [f for f in table.fields if f is not target]
    if not others:
        raise InputError(
            f"{table.title} has one column, {target.name!r:.60}, and a model needs a feature "
            "beside its target. If the columns were not told apart, set data.separator."
        )
    # With nothing better, a constant or a count of the rows is what the table was made to show.
    fit = [f for f in others if not f.unfit]
    fit = fit or [f for f in others if f.kind in ("constant", "row number")]
    if not fit and len(target.read().cells) <= _TINY:
        fit = [f for f in others if f.kind in _LABELS]
    if not fit:
        reasons = "; ".join(f"{f.name} is {f.unfit}" for f in others[:5])
        raise InputError(
            f"{table.title} has no column to learn from: {reasons}. "
            "Name the ones to use in data.features."
        )
    return fit


def _read_target(table: Table, target: Field, section: Section) -> tuple[Floats, Column, list[str]]:
    values = target.read()
    distinct, repeats = np.unique(values.cells[~np.isnan(values.cells)], return_counts=True)
    if not len(distinct):
        raise InputError(f"The target {target.name} has no values. Choose another data.target.")

    task = section["task"]
    notes: list[str] = []
    if section["positive"]:
        if task == "regression":
            raise InputError("data.positive makes two classes. Remove it, or data.task.")
        task = "classification"
    elif task == "auto" and table.task and target is table.fields[-1]:
        task = table.task
    elif task == "auto" and values.categories:
        task = "classification"
    elif task == "auto":
        task, notes = _infer_task(target.name, distinct, int(repeats.min()), int(repeats.sum()))

    if task == "regression":
        return _amounts(target.name, values), Column(target.name), notes
    if len(distinct) > MAX_CLASSES and not section["positive"]:
        raise InputError(
            f"The target {target.name} has {len(distinct):,} different values, and the limit is "
            f"{MAX_CLASSES} classes. Choose another data.target"
            + ("." if values.categories else ", or set data.task = regression.")
        )
    y, classes = values
    if not classes:
        y = np.where(np.isnan(y), np.nan, np.searchsorted(distinct, y))
        classes = tuple(label(value) for value in distinct)
    if len(classes) == 1:
        raise InputError(
            f"The target {target.name} has only one class, {classes[0]!r:.60}, so there is "
            "nothing to tell apart. Choose another data.target, or add rows of another class."
        )
    if section["positive"]:
        code = position("class", section["positive"], classes)
        y = np.where(np.isnan(y), np.nan, y == code)
        rest = classes[1 - code] if len(classes) == 2 else f"not {classes[code]}"
        classes = (rest, classes[code])
    return y, Column(target.name, classes), notes


def _infer_task(name: str, distinct: Floats, rarest: int, rows: int) -> tuple[Task, list[str]]:
    """Whole numbers are classes when they are few, repeat, and look like codes."""
    size = len(distinct)
    if not 2 <= size <= MAX_CLASSES or (distinct != np.round(distinct)).any():
        return "regression", []
    few = size <= MAX_INFERRED_CLASSES and rows >= 3 * size
    counted_off = distinct[0] in (-1, 0, 1) and distinct[-1] - distinct[0] == size - 1
    if distinct.tolist() in ([0, 1], [-1, 1]):
        return "classification", []
    task: Task = "regression"
    if (
        (size == 2 and (few or rarest > 1))
        or (few and counted_off)
        or (size < rows and _NAMES_A_CLASS.search(name))
    ):
        task = "classification"
    elif not few:
        return task, []
    taken, other = ("amounts", TASKS[1]) if task == "regression" else ("classes", TASKS[0])
    return task, [
        f"The {size} values of {name} are taken as {taken}; data.task = {other} overrides that."
    ]


def _amounts(name: str, values: Values) -> Floats:
    if not values.categories:
        return values.cells
    word = next((text for text in values.categories if as_number(text) is None), None)
    if word is not None:
        raise InputError(
            f"Regression needs numbers, and the target {name} holds words such as {word!r:.60}. "
            "Set data.task = classification, or choose another data.target."
        )
    amounts = np.array([*map(float, values.categories), np.nan])
    return amounts[np.nan_to_num(values.cells, nan=-1).astype(np.int64)]

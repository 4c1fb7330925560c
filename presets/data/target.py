"""The target column as numbers or classes, and the task that it implies."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fitscope.solvers.common.data import Column, Floats, Task
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.parameters import Section

from .names import find_name, number_label
from .table import ColumnValues, Table, TableColumn, as_numbers

MAX_CLASSES = 200
MAX_INFERRED_CLASSES = 10

_CLASS_NAME = re.compile(r"(?<![a-z])(class|label|category|type|species|digit)(?![a-z])", re.I)


class Target(NamedTuple):
    y: Floats
    column: Column
    notes: list[str]


def read_target(
    table: Table, column: TableColumn, rows: NDArray[np.bool_], section: Section
) -> Target:
    """Read the target of the given rows, which all have one. Other rows add no class."""
    name, (cells, categories) = column.name, column.read()
    cells = cells[rows]
    distinct, counts = np.unique(cells, return_counts=True)

    task, positive = section["task"], section["positive"]
    fit_log = section["target_transform"] == "log"
    notes: list[str] = []
    if positive:
        if task == "regression":
            raise InputError("data.positive makes two classes. Remove it, or data.task.")
        task = "classification"
    elif task == "auto" and fit_log and not categories:
        task = "regression"
    elif task == "auto" and table.task:
        task = table.task
    elif task == "auto" and categories:
        task = "classification"
    elif task == "auto" and column.kind == "time":
        task = "regression"
    elif task == "auto":
        # Beside the pixels of a file with no header, whole numbers are labels.
        is_label = "x" in section["image"] and re.fullmatch(r"column_\d+", name)
        has_class_name = bool(is_label or _CLASS_NAME.search(name))
        task, notes = _infer_task(name, distinct, int(counts.min()), len(cells), has_class_name)

    if task == "regression":
        y = _numeric_target(name, ColumnValues(cells, categories))
        if fit_log:
            check_logarithms(name, y, lambda index: table.locate(int(np.flatnonzero(rows)[index])))
            notes.append(f"The model fits log({name}). Predictions and scores are of {name}.")
        return Target(y, Column(name, fit_log=fit_log), notes)
    if fit_log:
        raise InputError(
            f"The target {name} is taken as classes, which have no logarithm. "
            "Remove data.target_transform, or choose a target of numbers."
        )
    if len(distinct) > MAX_CLASSES and not positive:
        raise InputError(
            f"The target {name} has {len(distinct):,} different values, and the limit is "
            f"{MAX_CLASSES} classes. Choose another data.target"
            + ("." if categories else ", or set data.task = regression.")
        )
    classes = tuple(categories[int(v)] if categories else number_label(v) for v in distinct)
    if len(classes) == 1:
        raise InputError(
            f"The target {name} has only one class, {classes[0]!r:.60}, so there is "
            "nothing to classify. Choose another data.target, or add rows of another class."
        )
    codes = np.searchsorted(distinct, cells)
    if positive:
        code = find_name("class", positive, classes)
        negative = classes[1 - code] if len(classes) == 2 else all_but(classes[code])
        codes, classes = codes == code, (negative, classes[code])
    return Target(codes.astype(np.float64), Column(name, classes), notes)


def all_but(positive: str) -> str:
    """Name the class that data.positive makes of all the others."""
    return f"not {positive}"


def check_logarithms(name: str, y: Floats, locate: Callable[[int], str]) -> None:
    """Refuse a log target that is not above 0. `locate` names the row of an index into y."""
    if (y <= 0).any():
        first = int((y <= 0).argmax())
        raise InputError(
            f"{locate(first)}, column {name}: {number_label(y[first])} has no logarithm. Remove "
            f"data.target_transform, or derive a target that is above 0, such as {name} + 1."
        )


def _infer_task(
    name: str, distinct: Floats, min_count: int, n_samples: int, has_class_name: bool
) -> tuple[Task, list[str]]:
    """Take whole numbers as classes when they are few, repeat, and look like codes."""
    n_values = len(distinct)
    if not 2 <= n_values <= MAX_CLASSES or (distinct != np.round(distinct)).any():
        return "regression", []
    if distinct.tolist() in ([0, 1], [-1, 1]):
        return "classification", []
    few = n_values <= MAX_INFERRED_CLASSES and n_samples >= 3 * n_values
    consecutive = distinct[0] in (-1, 0, 1) and distinct[-1] - distinct[0] == n_values - 1
    note = f"The {n_values} values of {name} are taken as"
    if (
        (n_values == 2 and (few or min_count > 1))
        or (few and consecutive)
        or (n_values < n_samples and has_class_name)
    ):
        return "classification", [f"{note} classes; data.task = regression overrides that."]
    return "regression", [f"{note} numbers; data.task = classification overrides that."] * few


def _numeric_target(name: str, values: ColumnValues) -> Floats:
    y = as_numbers(values)
    if (is_word := np.isnan(y)).any():
        word = values.categories[int(values.cells[is_word].min())]
        raise InputError(
            f"Regression needs numbers, and the target {name} holds words such as {word!r:.60}. "
            "Set data.task = classification, or choose another data.target."
        )
    return y

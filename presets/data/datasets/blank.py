"""Data sets with no rows, on which points are painted."""

from functools import partial

import numpy as np

from fitscope.solvers.common.data import Task
from fitscope.solvers.common.parameters import Parameter, Section

from ..table import ColumnValues, Table, column_from_values
from .dataset import Dataset

LIMITS = (-1.0, 1.0)

_CLASSES = Parameter("classes", "int", 2, "How many classes.", low=2, high=100, usual=(2, 5))


def _empty_table(name: str, task: Task, keys: Section, seed: int) -> Table:
    names = ("x1", "x2", "class") if task == "classification" else ("x", "y")
    classes = tuple(map(str, range(keys.get("classes", 0))))
    columns = (
        column_from_values(column, ColumnValues(np.empty(0), classes * (column == "class")))
        for column in names
    )
    return Table(name, tuple(columns), task)


def _blank(name: str, about: str, task: Task, *keys: Parameter) -> Dataset:
    return Dataset(name, about, task, partial(_empty_table, name, task), keys, limits=LIMITS)


BLANK = (
    _blank("blank", "An empty canvas, to paint classes on.", "classification", _CLASSES),
    _blank("blank-curve", "An empty canvas, to paint y against x.", "regression"),
)

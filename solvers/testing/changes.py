"""Changes to a table that an invariant fit ignores."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..common.data import Column, Data, Floats
from ..core.specs import Invariance


@dataclass(frozen=True, eq=False)
class Example:
    """Rows to train on and rows to predict, with the way back to the original target."""

    train: Data
    queries: Floats
    restore: Callable[[Floats], Floats] = lambda outputs: outputs
    """Converts outputs, as rows by classes or as one column of numbers."""


@dataclass(frozen=True)
class Change:
    description: str
    apply: Callable[[Example], Example]
    is_extreme: bool = False
    """A solver may refuse its values, with an `InputError`."""


def shift_column(offset: float) -> Change:
    apply = partial(_map_column, lambda x: x + offset)
    return Change(f"adding {offset:g} to a column", apply, is_extreme=offset > 1e6)


def rescale_column(factor: float) -> Change:
    apply = partial(_map_column, lambda x: x * factor)
    return Change(f"multiplying a column by {factor:g}", apply, is_extreme=True)


def _shift_target(offset: float) -> Change:
    apply = partial(_map_target, offset, 1.0)
    return Change(f"adding {offset:g} to the target", apply, is_extreme=True)


def _rescale_target(factor: float) -> Change:
    apply = partial(_map_target, 0.0, factor)
    return Change(f"multiplying the target by {factor:g}", apply, is_extreme=True)


def _map_column(function: Callable[[Floats], Floats], example: Example) -> Example:
    X, queries = example.train.X.copy(), example.queries.copy()
    X[:, 0], queries[:, 0] = function(X[:, 0]), function(queries[:, 0])
    return Example(replace(example.train, X=X), queries)


def _map_target(offset: float, factor: float, example: Example) -> Example:
    train = replace(example.train, y=example.train.y * factor + offset)
    return Example(train, example.queries, lambda values: (values - offset) / factor)


def _permute_rows(example: Example) -> Example:
    rows = np.random.default_rng(0).permutation(len(example.train))
    return Example(example.train.take(rows), example.queries)


def _reverse_columns(example: Example) -> Example:
    train = replace(example.train, X=example.train.X[:, ::-1], columns=example.train.columns[::-1])
    return Example(train, example.queries[:, ::-1])


def _rename_categories(example: Example) -> Example:
    """Names are numbered in sorted order, so renaming them in reverse reverses their codes."""
    train = example.train
    X, queries = train.X.copy(), example.queries.copy()
    for index, column in enumerate(train.columns):
        if column.categories:
            for rows in (X, queries):
                rows[:, index] = len(column.categories) - 1 - rows[:, index]
    return Example(replace(train, X=X, columns=tuple(map(_renamed, train.columns))), queries)


def _rename_classes(example: Example) -> Example:
    train = example.train
    train = replace(train, y=train.n_classes - 1 - train.y, target=_renamed(train.target))
    return Example(train, example.queries, lambda outputs: outputs[:, ::-1])


def _renamed(column: Column) -> Column:
    return replace(column, categories=tuple(f"new {name}" for name in column.categories))


CHANGES: Mapping[Invariance, tuple[Change, ...]] = {
    "column offset": (shift_column(2000), shift_column(1.7e9)),  # a year, and a Unix time
    "column unit": (rescale_column(1e-9), rescale_column(1e12)),
    "target offset": (_shift_target(1e9),),
    "target unit": (_rescale_target(1e-12), _rescale_target(1e150)),
    "row order": (Change("permuting the rows", _permute_rows),),
    "column order": (Change("permuting the columns", _reverse_columns),),
    "category names": (Change("renaming the categories", _rename_categories),),
    "class names": (Change("renaming the classes", _rename_classes),),
}

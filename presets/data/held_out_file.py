"""`data.test_file`: a second, labelled table, whose rows are the test set."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from fitscope.solvers.common.data import Column, Data, Floats
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.formatting import count
from fitscope.solvers.common.parameters import Section

from .loaded_data import LoadedData
from .names import format_names
from .new_rows import Schema
from .readers.file_bytes import STANDARD_INPUT, file_title

UNSEEN = "(unseen)"
"""The category of every label that only the test file has."""


def with_test_file(source: LoadedData, section: Section) -> LoadedData:
    """Append the test file's rows, read as `fitscope score` would read them."""
    path, data = section["test_file"], source.data
    if section["test"]:
        raise InputError("data.test_file is the test set. Remove it, or set data.test = 0.")
    if path == STANDARD_INPUT:
        raise InputError("data.test_file cannot be standard input. Name a file.")
    warnings: list[str] = []
    weights_name = source.weights_name or ""
    schema = Schema(data.columns, source.reading, data.target, weights_name, with_ids=True)
    ((test, ids, rows),) = schema.labelled_chunks(path, warnings.append)
    X = np.vstack([data.X, test.X])
    columns = _with_unseen(data.columns, X[len(data) :])
    if unseen := [new.name for new, old in zip(columns, data.columns, strict=True) if new != old]:
        warnings.append(
            f"Categories that only this table has count as the most frequent one, in "
            f"{format_names(unseen)}."
        )
    weights = data.sample_weight
    if weights is not None:
        given = np.ones(len(test)) if test.sample_weight is None else test.sample_weight
        weights = np.append(weights, given)
    title, blank = file_title(path), [""] * len(test)
    assert source.source_rows is not None
    return replace(
        source,
        data=Data(X, np.append(data.y, test.y), columns, data.target, weights),
        notes=(*source.notes, f"The test set is {title}: {count(len(test), 'row')}."),
        warnings=(*source.warnings, *(f"{title}: {warning}" for warning in warnings)),
        source_rows=np.append(source.source_rows, rows),
        ids={n: partial(_joined, read, ids.get(n, blank)) for n, read in source.ids.items()},
        n_test_rows=len(test),
    )


def _with_unseen(columns: tuple[Column, ...], test_X: Floats) -> tuple[Column, ...]:
    """Give the unknown categories in these rows a code, and return the columns that name it."""
    extended = list(columns)
    for index, column in enumerate(columns):
        if column.categories and (is_unknown := test_X[:, index] < 0).any():
            test_X[is_unknown, index] = len(column.categories)
            extended[index] = replace(column, categories=(*column.categories, UNSEEN))
    return tuple(extended)


def _joined(read: Callable[[], list[str]], more: list[str]) -> list[str]:
    return [*read(), *more]

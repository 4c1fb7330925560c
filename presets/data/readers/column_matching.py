"""Find the columns of a training table in a new one: by name, or else by position."""

import re
from contextlib import suppress
from dataclasses import replace

from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.formatting import count
from fitscope.solvers.common.parameters import Section

from ..names import find_name, fold_case, format_names, in_table_order, names_by_position
from .column_names import with_names
from .grid import Grid, GridColumn
from .recognition import ARFF, LIBSVM

_GENERATED = re.compile(r"column_\d+")


def match_columns(
    grid: Grid, wanted: list[str], training: Section
) -> tuple[dict[str, GridColumn], list[str]]:
    """Return the wanted columns by name, and warnings about what was assumed."""
    warnings: list[str] = []
    if grid.format == LIBSVM:
        grid, warnings = _from_libsvm(grid, {**training, "columns": training["columns"] or wanted})
        names = [column.name for column in grid.columns]
    else:
        # The rows of an ARFF file were once read as delimited text, which gave them no names.
        if grid.format == ARFF and all(map(_GENERATED.fullmatch, training["columns"] or [""])):
            grid = replace(grid, has_header=False)
        names = _training_names(grid, wanted, training)
    if not grid.has_header and not training["names"]:
        warnings.append("The table has no header, so its columns are taken in training's order.")
    unmatched = dict(zip(names, grid.columns, strict=True))
    if training["names"]:  # so that messages use these names too
        unmatched = {name: replace(column, name=name) for name, column in unmatched.items()}
    found = {name: unmatched.pop(name) for name in wanted if name in unmatched}
    for name in training["columns"]:
        unmatched.pop(name, None)  # a training column is never another spelling of a wanted one
    for name in (name for name in wanted if name not in found):
        with suppress(InputError):
            found[name] = unmatched.pop([*unmatched][find_name("column", name, [*unmatched])])
    if absent := [name for name in wanted if name not in found]:
        raise InputError(
            f"The model needs the column{'s' * (len(absent) > 1)} {format_names(absent, 12)}, "
            f"and the table has {format_names(names, 12)}. Add or rename what is missing."
        )
    return found, warnings


def _training_names(grid: Grid, wanted: list[str], training: Section) -> list[str]:
    """Return the names that the table's columns had, or would have had, in training."""
    names, given = [column.name for column in grid.columns], list(training["names"])
    if given != list(training["columns"][: len(given)]):  # data.names was set for this table
        return [column.name for column in with_names(grid, given).columns]
    if not grid.has_header:
        return given if len(given) == len(names) else _by_position(len(names), wanted, training)
    renamed = dict(zip(map(fold_case, training["replaced_names"]), given, strict=False))
    folded = set(map(fold_case, names))
    if len(folded & renamed.keys()) >= len(folded & set(map(fold_case, given))):
        return [renamed.get(fold_case(name), name) for name in names]
    return names


def _by_position(width: int, wanted: list[str], training: Section) -> list[str]:
    if names := names_by_position(width, wanted, training):
        return names
    if not training["columns"] and all(map(_GENERATED.fullmatch, wanted)):
        return [f"column_{number}" for number in range(1, width + 1)]
    raise InputError(
        f"The table has no header and {count(width, 'column')}, and the model needs {len(wanted)}: "
        f"{format_names(in_table_order(wanted, training), 12)}. Add a line of column names."
    )


def _from_libsvm(grid: Grid, training: Section) -> tuple[Grid, list[str]]:
    """Give a libsvm file the training table's features. One that it never mentions is 0."""
    from .formats.libsvm import LABEL, feature_index

    *present, label = grid.columns
    by_index = {feature_index(column.name): column for column in present}
    own = list(training["replaced_names"] or training["columns"])
    warnings = []
    if training["format"] == LIBSVM and own[-1:] == [LABEL]:
        *features, target = training["columns"]
        first = int(own[:1] != ["feature_0"])
    else:
        target = training["target"] or LABEL
        features = [n for n in training["columns"] if n not in (target, training["weights"])]
        first = int(0 not in by_index)
        if max(by_index, default=0) >= first + len(features):
            raise InputError(
                f"The file has {count(len(by_index), 'feature')}, and the training table had "
                f"{len(features):,}. Save the table as CSV, with a line of column names."
            )
        warnings.append(f"The features are taken in training's order, from index {first}.")
    last = first + len(features) - 1
    low, high = min(by_index, default=first), max(by_index, default=last)
    if (low < first and high < last) or (low > first and high == last + 1):
        raise InputError(
            f"The indices run from {low} to {high}, and in training from {first} to {last}. "
            "Number the features of both files from the same index."
        )
    if n_extra := sum(not first <= index <= last for index in by_index):
        warnings.append(f"Left out {count(n_extra, 'feature')} that the training table lacked.")
    assert not isinstance(label.cells, str)
    zeros = replace(label, cells=label.cells.is_null().cast(float) * 0)
    columns = [replace(by_index.get(i, zeros), name=name) for i, name in enumerate(features, first)]
    if label.cells.null_count() < len(label.cells):
        columns.append(replace(label, name=target))
    return replace(grid, columns=columns), warnings

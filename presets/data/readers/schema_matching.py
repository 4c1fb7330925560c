"""Read a new table's rows into the columns that a model was trained on."""

import re
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fitscope.solvers.common.data import Column, Floats
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.formatting import count
from fitscope.solvers.common.parameters import Parameter, Section, read_section
from fitscope.solvers.preprocessing.labels import label_value

from ..names import (
    category_key,
    clean_text,
    find_name,
    fold_case,
    format_names,
    label_key,
    parse_number,
)
from ..table import raise_column_errors
from .cells import DATES, MISSING, NumericCandidates, TextColumn
from .column_names import with_names
from .file_bytes import errors_naming_file, read_bytes
from .grid import Grid, read_grid
from .keys import READING
from .numbers import singular
from .reader import FORMAT_KEYS, presumed_format
from .times import TIME_UNITS, read_times
from .type_inference import read_numeric, shared_format

if TYPE_CHECKING:
    import polars as pl

_ENCLOSED = re.compile(r"""(['"]).+\1""")
_BOOLEAN = re.compile(r"^ *(?:(true)|false) *$", re.IGNORECASE | re.MULTILINE)
_TRAINING_KEYS = (
    *READING,
    Parameter("columns", "texts", (), "Every column of the training table, in order."),
    Parameter("replaced_names", "texts", (), "The header that data.names replaced."),
    Parameter("target", "text", "", "The name of the target."),
    Parameter("weights", "text", "", "The column of sample weights."),
    Parameter("spellings", "table", {}, "By column: its decimal mark, or its order of dates."),
    Parameter("units", "table", {}, "By column: what its numbers were followed by."),
    Parameter("separated_by", "text", "", "The separator of the cells."),
    Parameter("version", "int", 1, "The version of the rules by which the table was read."),
)


class MatchedRows(NamedTuple):
    X: Floats
    """The cells of the model's columns, with −1 for an unknown category."""
    texts: dict[str, list[str]]
    """The cells as written, for each column that was asked for as text."""
    lines: Sequence[int]
    """The line on which each row starts, or its number from 1 in a format without lines."""


def read_matching_rows(
    source: "str | pl.DataFrame",
    columns: Sequence[Column],
    reading: Section,
    warn: Callable[[str], None],
    text_names: Sequence[str] = (),
) -> MatchedRows:
    """Read a file or a data frame as the training table, which `reading` describes, was read."""
    known = {p.name: reading[p.name] for p in _TRAINING_KEYS if p.name in reading}
    training = read_section("reading", _TRAINING_KEYS, known)
    with errors_naming_file(source) if isinstance(source, str) else nullcontext():
        legacy = bool(reading) and training["version"] == 1
        wanted = list(dict.fromkeys([*(column.name for column in columns), *text_names]))
        by_name = {name: Column(name) for name in wanted} | {c.name: c for c in columns}
        expected = [*by_name.values()]
        content = read_bytes(source) if isinstance(source, str) else source.write_csv().encode()
        grid = read_grid(content, training, lambda *progress: None, expected, legacy)
        lines = grid.columns[0].lines
        matched = _match_columns(grid, wanted, training)
        cells = [matched[column.name].without(training["missing"]) for column in columns]
        units = {column.name: str(training["units"].get(column.name, "")) for column in columns}
        candidates = {
            column.name: found
            for column, text in zip(columns, cells, strict=True)
            if not column.categories and (found := _read_amounts(text, units[column.name]))
        }
        formats = _choose_formats(candidates, training, grid.separator)
        warnings = list(grid.warnings)
        errors = {}
        X = np.empty((len(lines), len(columns)))
        for index, (column, text) in enumerate(zip(columns, cells, strict=True)):
            if column.categories:
                X[:, index] = _codes(text, column.categories, legacy)
                continue
            name, found = column.name, candidates[column.name]
            try:
                X[:, index] = found.resolve(formats.get(name))
                if not np.isnan(X[:, index]).all():
                    warnings += _compare_units(name, units[name], found.unit)
            except InputError as error:
                errors[name] = error
        raise_column_errors(errors)
    if not grid.has_header and not training["names"]:
        warnings.append("The table has no header, so its columns are taken in training's order.")
    for warning in warnings:
        warn(warning)
    return MatchedRows(X, {name: matched[name].written() for name in text_names}, lines)


def _read_amounts(column: TextColumn, trained_unit: str) -> NumericCandidates | None:
    if trained_unit == "booleans":  # a data frame's, which are numbers
        digits = _BOOLEAN.sub(lambda word: "1" if word[1] else "0", column.text)
        column = replace(column, text=digits)
    times = read_times(column, trained_unit) if trained_unit in TIME_UNITS else None
    return times or read_numeric(column, required=True)


def _choose_formats(
    candidates: dict[str, NumericCandidates], training: Section, separator: str
) -> dict[str, str | None]:
    """Choose each column's format: as in training, unless this file is from another locale."""
    before = training["spellings"]
    reformatted = [
        c for name, c in candidates.items() if before.get(name, c.only_format) != c.only_format
    ]
    changed = {kind: shared_format(reformatted, kind) for kind in FORMAT_KEYS}
    shared = {kind: shared_format(candidates.values(), kind) for kind in FORMAT_KEYS}
    same_locale = (separator == ";") == (training["separated_by"] == ";")
    formats = {}
    for name, found in candidates.items():
        if found.kind not in FORMAT_KEYS:
            continue
        choices = (
            changed[found.kind],
            str(before.get(name)) if same_locale else None,
            training[FORMAT_KEYS[found.kind]],
            shared[found.kind],
            presumed_format(found, candidates, separator),
        )
        formats[name] = next((choice for choice in choices if choice in found.by_format), None)
    return formats


def _compare_units(name: str, trained: str, given: str) -> list[str]:
    if singular(given) == singular(trained) or (trained, given) == ("booleans", ""):
        return []
    now, then = (unit or "plain numbers" for unit in (given, trained))
    difference = f"The column {name} is in {now}, and the model was trained on {then}."
    if given in TIME_UNITS:
        return [f"{difference} If 12:30 means minutes and seconds, write 0:12:30 in both tables."]
    if given == DATES or (given and trained):
        raise InputError(f"{difference} Convert it.")
    return [f"{difference} Its numbers are not converted."]


def _match_columns(grid: Grid, wanted: list[str], training: Section) -> dict[str, TextColumn]:
    names = _training_names(grid, wanted, training)
    unmatched = dict(zip(names, grid.columns, strict=True))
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
    return found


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
    """Name headerless columns: as in training, less the target and weights, or the features."""
    whole = list(training["columns"])
    features = [name for name in whole if name in wanted] or wanted
    unlabelled = [name for name in whole if name != training["target"]]
    unweighted = [name for name in unlabelled if name != training["weights"]]
    for names in (whole, unlabelled, unweighted, features):
        if len(names) == width and set(wanted) <= set(names):
            return names
    if not whole and all(re.fullmatch(r"column_\d+", name) for name in wanted):
        return [f"column_{number}" for number in range(1, width + 1)]
    raise InputError(
        f"The table has no header and {count(width, 'column')}, and the model needs "
        f"{len(wanted)}: {format_names(features, 12)}. Add a line of column names."
    )


def _codes(column: TextColumn, categories: Sequence[str], legacy: bool) -> list[float]:
    """Return each cell's category code, with −1 for an unknown category."""
    exact = {category: code for code, category in enumerate(categories)}
    key_of = category_key if legacy else label_key
    alike = dict.fromkeys(map(key_of, MISSING), np.nan) | {key_of(c): i for c, i in exact.items()}
    if not legacy:  # a quote that training kept as text may enclose the whole cell here
        alike = {key[1:-1]: i for key, i in alike.items() if _ENCLOSED.fullmatch(key)} | alike
    value_of = parse_number if legacy else label_value
    equal = {value_of(c): i for c, i in exact.items()} | {None: -1}
    cells = column.split()
    codes = {
        cell: exact.get(clean_text(cell), alike.get(key_of(cell), equal.get(value_of(cell), -1)))
        for cell in set(cells)
    }
    return [codes[cell] for cell in cells]

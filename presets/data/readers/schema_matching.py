"""Read a new table's rows into the columns that a model was trained on."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fitscope.solvers.common.data import Column, Floats
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.parameters import Parameter, Section, read_section
from fitscope.solvers.preprocessing.labels import label_value

from ..names import (
    category_key,
    clean_text,
    label_key,
    parse_number,
)
from ..table import raise_column_errors
from .cells import DATES, MISSING, NumericCandidates, TextColumn
from .column_matching import match_columns
from .file_bytes import errors_naming_file
from .grid import Grid, with_plain_values
from .keys import READING
from .numbers import singular
from .reader import FORMAT_KEYS, presumed_format
from .recognition import read_grid
from .request import Request
from .times import TIME_UNITS, read_times
from .type_inference import nested_error, read_numeric, shared_format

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
    Parameter("format", "text", "", "Its format, unless that was delimited text or a workbook."),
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
    matcher = Matcher(columns, reading, text_names)
    if isinstance(source, str):
        with errors_naming_file(source):
            rows = matcher.match(read_grid(source, matcher.request))
    else:
        from .formats.frames import frame_grid

        rows = matcher.match(frame_grid(source, matcher.request))
    for warning in matcher.warnings:
        warn(warning)
    return rows


class Matcher:
    """Turns a table, or each of its chunks in turn, into the columns of a training table."""

    def __init__(
        self, columns: Sequence[Column], reading: Section, text_names: Sequence[str]
    ) -> None:
        known = {p.name: reading[p.name] for p in _TRAINING_KEYS if p.name in reading}
        self._training = read_section("reading", _TRAINING_KEYS, known)
        self._columns, self._text_names = columns, text_names
        self._expected = {name: Column(name) for name in [*(c.name for c in columns), *text_names]}
        self._expected |= {column.name: column for column in columns}
        legacy = bool(reading) and self._training["version"] == 1
        self.request = Request(
            self._training,
            expected=[*self._expected.values()],
            legacy=legacy,
            message_column=text_names[0] if text_names and not columns else "",
        )
        self.warnings: dict[str, None] = {}

    def match(self, grid: Grid) -> MatchedRows:
        training, lines = self._training, grid.columns[0].lines
        matched, warnings = match_columns(grid, list(self._expected), training)
        grid.columns.clear()  # so that each column is freed once it has been read
        raise_column_errors(
            {name: nested_error(name) for name, c in matched.items() if c.is_nested}
        )
        texts = {name: matched[name].written() for name in self._text_names}
        pending = [matched[column.name] for column in self._columns]
        labelled = {matched[column.name].name for column in self._columns if column.categories}
        del matched

        by_column = np.empty((len(pending), len(lines)))
        units = {c.name: str(training["units"].get(c.name, "")) for c in self._columns}
        candidates, places = {}, {}
        for index, (cells, found) in enumerate(
            with_plain_values(pending, training["missing"], labelled)
        ):
            name, categories = self._columns[index].name, self._columns[index].categories
            if not found:
                text = cells.as_text().without(training["missing"])
                if categories:
                    by_column[index] = _codes(text, categories, self.request.legacy)
                    continue
                found = _read_amounts(text, units[name])
            assert found
            candidates[name], places[index] = found, name

        formats = _choose_formats(candidates, training, grid.separator)
        errors = {}
        for index, name in places.items():
            try:
                by_column[index] = candidates[name].resolve(formats.get(name))
                if not np.isnan(by_column[index]).all():
                    warnings += _compare_units(name, units[name], candidates[name].unit)
            except InputError as error:
                errors[name] = error
        raise_column_errors(errors)
        self.warnings |= dict.fromkeys([*grid.warnings, *warnings])
        # What one chunk shows about a format holds for the next, whose cells may be ambiguous.
        shown = {name: found.only_format for name, found in candidates.items() if found.only_format}
        self._training = {**training, "spellings": {**training["spellings"], **shown}}
        return MatchedRows(np.ascontiguousarray(by_column.T), texts, lines)


def _read_amounts(column: TextColumn, trained_unit: str) -> NumericCandidates | None:
    if trained_unit == "booleans":  # a data frame's, which are numbers
        digits = _BOOLEAN.sub(lambda word: "1" if word[1] else "0", column.text)
        column = replace(column, text=digits)
    times = read_times(column, trained_unit) if trained_unit in TIME_UNITS else None
    found = times or read_numeric(column, required=True)
    if found and not found.by_format and trained_unit == DATES and read_times(column):
        problem = f"The column {column.name} holds times, and the model was trained on dates."
        return replace(found, error=InputError(f"{problem} Convert it."))
    return found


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


def _codes(column: TextColumn, categories: Sequence[str], legacy: bool) -> Floats:
    """Return each cell's category code, with −1 for an unknown category."""
    exact = {category: code for code, category in enumerate(categories)}
    key_of = category_key if legacy else label_key
    alike = dict.fromkeys(map(key_of, MISSING), np.nan) | {key_of(c): i for c, i in exact.items()}
    if not legacy:  # a quote that training kept as text may enclose the whole cell here
        alike = {key[1:-1]: i for key, i in alike.items() if _ENCLOSED.fullmatch(key)} | alike
    value_of = parse_number if legacy else label_value
    equal = {value_of(c): i for c, i in exact.items()} | {None: -1}
    cells = column.entries()
    codes = {
        cell: exact.get(clean_text(cell), alike.get(key_of(cell), equal.get(value_of(cell), -1)))
        for cell in set(cells)
    }
    return column.by_row([codes[cell] for cell in cells])

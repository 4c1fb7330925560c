"""A new table's rows as a fitted model's features: matched by name, derived and counted."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fitscope.solvers.common.data import Column, Data, Floats, Ints
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.formatting import count, number
from fitscope.solvers.common.parameters import Parameter, Section, read_section
from fitscope.solvers.preprocessing.alignment import Warn

from .derived import DERIVE, Derivation, parse_derivation
from .expressions import columns_in
from .names import format_names, number_label, parse_number
from .table import ColumnValues, as_numbers, locate
from .target import all_but
from .words import tokenise, with_word_counts, word_positions

if TYPE_CHECKING:
    import polars as pl

    from .readers.schema_matching import MatchedRows

_ADVICE = "Name a labelled table, or get this one's predictions from: fitscope predict."
_KEYS = (
    DERIVE,
    Parameter("columns", "texts", (), "Every column of the training table, in order."),
    Parameter("id", "texts", (), "The columns that name a row."),
    Parameter("target", "text", "", "The name of the target."),
    Parameter("weights", "text", "", "The column of sample weights."),
)


class NewRows(NamedTuple):
    X: Floats
    """The features, with −1 for an unknown category."""
    texts: dict[str, list[str]]
    """The cells of each column that is carried along."""


class LabelledRows(NamedTuple):
    data: Data
    texts: dict[str, list[str]]
    rows: Ints
    """Which of the table's rows these are. One with no target, or a weight of 0, is left out."""


@dataclass(frozen=True)
class Schema:
    """What a model needs of a table, and how the training table was read.

    Attributes:
        columns: The model's features.
        reading: The `LoadedData.reading` of the training data. It decides what a new table leaves
            open: a decimal mark, the order of day and month, or the columns if it has no header.
        target: Given to read labelled rows.
        weights: The column of their sample weights, if they have one.
        carried: Columns to return as text.
        with_ids: Also return the columns of data.id, if the table has them.
        stream: Read the file a chunk at a time, so that it may be of any size.
        max_cells: If not 0, the most cells of features to make at a time.
    """

    columns: Sequence[Column]
    reading: Section
    target: Column | None = None
    weights: str = ""
    carried: Sequence[str] = ()
    with_ids: bool = False
    stream: bool = False
    max_cells: int = 0

    @cached_property
    def training(self) -> Section:
        """The keys of `reading` that concern columns, checked, since a model file gave them."""
        given = {key.name: self.reading[key.name] for key in _KEYS if key.name in self.reading}
        return read_section("reading", _KEYS, given)

    @cached_property
    def derivation(self) -> Derivation:
        return parse_derivation(self.training["derive"], self.training["columns"])

    @cached_property
    def sources(self) -> list[Column]:
        """The columns to read as numbers or categories. A derived column needs its inputs."""
        wanted = [column for column in self.columns if not column.counted_word]
        wanted += filter(None, [self.target, Column(self.weights) if self.weights else None])
        direct = {c.name: c for c in wanted if c.name not in self.derivation.expressions}
        inputs = self.derivation.inputs([column.name for column in wanted])
        return [direct.get(name) or Column(name) for name in inputs]

    @cached_property
    def text_names(self) -> list[str]:
        """The columns to read as text."""
        names = *word_positions(self.columns), *self._coded_inputs, *self._ids, *self.carried
        return list(dict.fromkeys(names))

    @cached_property
    def _coded_inputs(self) -> list[str]:
        """The categorical features that an expression reads. A new label of one has no code."""
        inputs = set(chain.from_iterable(map(columns_in, self.derivation.expressions.values())))
        return [c.name for c in self.columns if c.categories and c.name in inputs]

    @property
    def _ids(self) -> Sequence[str]:
        return self.training["id"] if self.with_ids else ()

    def read(self, table: "str | pl.DataFrame", warn: Warn) -> NewRows:
        """Read a whole table to predict."""
        (rows,) = self.chunks(table, warn)
        return rows

    def chunks(self, table: "str | pl.DataFrame", warn: Warn) -> Iterator[NewRows]:
        """Read a table to predict, in one chunk unless `stream` or `max_cells` is set."""
        try:
            chunks = self._match(table, warn)
        except InputError:
            if self.carried and replace(self, carried=())._fits(table):
                absent = [name for name in self.carried if not self._has(table, name)]
                is_list = any("," in name for name in absent)
                advice = "Repeat --keep for each column." if is_list else "Check its name."
                raise InputError(
                    f"The table has no column {format_names(absent)} to keep. {advice}"
                ) from None
            raise
        for matched in chunks:
            yield NewRows(self._features(matched, self._values(matched)), self._texts(matched))

    def labelled_chunks(self, path: str, warn: Warn) -> Iterator[LabelledRows]:
        """Read a table to score, and warn of the rows that are left out."""
        from .readers.file_bytes import errors_naming_file, file_title

        assert self.target
        title, target = file_title(path), self.target.name
        try:
            chunks = self._match(path, warn)
        except InputError:
            if not replace(self, target=None, weights="")._fits(path):
                raise
            if not self._has(path, *self.derivation.inputs([target])):
                lack = f"{title} has no column {target} to score against."
                raise InputError(f"{lack} {_ADVICE}") from None
            if not self.weights or self._has(path, *self.derivation.inputs([self.weights])):
                raise
            warn(f"The table has no {self.weights}, so every row counts once.")
            yield from replace(self, weights="").labelled_chunks(path, warn)
            return
        n_read = n_kept = 0
        for matched in chunks:
            with errors_naming_file(path):
                labelled = self.labelled(matched)
            n_read, n_kept = n_read + len(matched.X), n_kept + len(labelled.data)
            if len(labelled.data):
                yield labelled
        if not n_kept:
            raise InputError(f"{title}: No row has a {target} to score against. {_ADVICE}")
        if n_kept < n_read:
            reason = f"no {target}" + " or a weight of 0" * bool(self.weights)
            warn(f"Left out {count(n_read - n_kept, 'row')} with {reason}.")

    def labelled(self, matched: "MatchedRows") -> LabelledRows:
        """Turn rows that were read with `sources` and `text_names` into labelled ones."""
        assert self.target
        values = self._values(matched)
        y = self._labels(values[self.target.name], matched.lines)
        kept, weights = ~np.isnan(y), values.get(self.weights)
        if weights is not None:
            if (invalid := kept & ~(weights >= 0)).any():
                row = int(invalid.argmax())
                weight = "missing" if np.isnan(weights[row]) else number(weights[row])
                raise InputError(
                    f"{locate(matched.lines, row)}, column {self.weights}: the weight is {weight}. "
                    "Give the row a number, or 0 to leave it out."
                )
            kept &= weights > 0
        data = Data(self._features(matched, values), y, tuple(self.columns), self.target, weights)
        rows = np.flatnonzero(kept)
        texts = {name: [cells[row] for row in rows] for name, cells in self._texts(matched).items()}
        return LabelledRows(data if kept.all() else data.take(rows), texts, rows)

    def _match(self, table: "str | pl.DataFrame", warn: Warn) -> Iterator["MatchedRows"]:
        """Read the first chunk at once, so that a table with other columns is refused here."""
        # Built-in data needs none of the readers' libraries.
        from .readers.chunks import matching_chunks
        from .readers.schema_matching import read_matching_rows

        sources, reading, names = self.sources, self.reading, self.text_names
        try:
            if self.stream and isinstance(table, str):
                chunks = matching_chunks(table, sources, reading, names, warn=warn)
            else:
                chunks = iter([read_matching_rows(table, sources, reading, warn, names)])
            chunks = chain([next(chunks)], chunks)
        except InputError:
            if not self._ids:
                raise
            chunks = replace(self, with_ids=False)._match(table, warn)
            warn(f"The table has no {format_names(self._ids)}, so that identifier is left out.")
        return chain.from_iterable(map(self._divided, chunks))

    def _divided(self, matched: "MatchedRows") -> Iterator["MatchedRows"]:
        """Divide rows whose features, such as word counts, would take too much memory at once."""
        n_rows = len(matched.X)
        size = max(self.max_cells // len(self.columns), 1) if self.max_cells else n_rows
        if size >= n_rows:
            yield matched
            return
        for start in range(0, n_rows, size):
            rows = slice(start, start + size)
            texts = {name: cells[rows] for name, cells in matched.texts.items()}
            yield matched._replace(X=matched.X[rows], texts=texts, lines=matched.lines[rows])

    def _texts(self, matched: "MatchedRows") -> dict[str, list[str]]:
        names = (name for name in (*self._ids, *self.carried) if name in matched.texts)
        return {name: matched.texts[name] for name in names}

    def _fits(self, table: "str | pl.DataFrame") -> bool:
        """Whether the table can be read. This only serves to find the cause of a failure."""
        with suppress(InputError):
            self._match(table, lambda warning: None)
            return True
        return False

    def _has(self, table: "str | pl.DataFrame", *names: str) -> bool:
        return replace(self, target=None, weights="", carried=names, with_ids=False)._fits(table)

    def _values(self, matched: "MatchedRows") -> Mapping[str, Floats]:
        """Every column by name. Expressions see a category as the number that its label is."""
        read = dict(zip(self.sources, matched.X.T, strict=True))
        if not self.derivation.expressions:
            return {column.name: cells for column, cells in read.items()}
        numbers = {
            c.name: as_numbers(ColumnValues(cells, c.categories)) for c, cells in read.items()
        }
        codes = {column.name: cells for column, cells in read.items() if column.categories}
        for name in self._coded_inputs:
            unseen = np.flatnonzero(codes[name] < 0)
            labels = matched.texts[name]
            numbers[name][unseen] = np.array([parse_number(labels[row]) for row in unseen], float)
        return self.derivation.apply(numbers) | codes

    def _features(self, matched: "MatchedRows", values: Mapping[str, Floats]) -> Floats:
        plain = [column for column in self.columns if not column.counted_word]
        if self.derivation.expressions:
            X = np.empty((len(matched.X), len(plain)))
            for index, column in enumerate(plain):
                X[:, index] = values[column.name]
        else:
            X = np.ascontiguousarray(matched.X[:, : len(plain)])
        tokens = {name: tokenise(matched.texts[name]) for name in word_positions(self.columns)}
        return with_word_counts(X, self.columns, tokens)

    def _labels(self, cells: Floats, lines: Sequence[int]) -> Floats:
        """The target's numbers, or the codes of its classes."""
        assert self.target
        name, classes = self.target.name, self.target.categories
        if not classes:
            return cells.copy()
        if name in self.derivation.expressions:
            codes = {label: code for code, label in enumerate(classes)} | {"nan": np.nan}
            cells = np.array([codes.get(number_label(cell), -1.0) for cell in cells.tolist()])
        if classes[0] == all_but(classes[1]):
            return np.maximum(cells, 0.0)
        if (is_unknown := cells < 0).any():
            raise InputError(
                f"{locate(lines, int(is_unknown.argmax()))}, column {name}: the class is not one "
                f"of {format_names(classes, 12)}, in this and "
                f"{count(int(is_unknown.sum()) - 1, 'more row')}. Spell the classes as the "
                "training table does, or remove those rows."
            )
        return cells.copy()

"""The second pass over a streamed file: spool its training rows, and keep some rows in memory."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from fitscope.solvers.common.data import Data, Ints
from fitscope.solvers.optimizers.streaming.rows import RowStream, Statistics
from fitscope.solvers.studies.trial_setup import concatenate

from ..new_rows import LabelledRows, Schema
from ..readers.chunks import matching_chunks
from ..readers.file_bytes import errors_naming_file
from ..readers.schema_matching import MatchedRows
from ..table import locate
from ..target import check_logarithms
from .split import KeptRows
from .spool import Spool
from .survey import read_cells


class Spooler:
    """Takes a file's chunks in order. What it has gathered is complete after the last."""

    def __init__(self, schema: Schema, chosen: KeptRows) -> None:
        assert schema.target
        self._schema, self._chosen, columns = schema, chosen, tuple(schema.columns)
        self._spool = Spool(columns, schema.target, weighted=bool(schema.weights))
        self._statistics = Statistics(len(columns), len(schema.target.categories))
        self._unseen = {  # the target's index is −1
            index: np.ones(len(column.categories), bool)
            for index, column in [*enumerate(columns), (-1, schema.target)]
            if column.categories
        }
        self._kept: list[LabelledRows] = []
        self.numbers: list[int] = []
        """For each kept row, its number from 0 among the rows that are used."""
        self.n_read = self.n_used = 0
        self.n_missing: Ints = np.zeros(len(columns), np.int64)
        self.n_unknown: Ints = np.zeros(len(columns), np.int64)

    def read(self, path: str) -> Iterator[int]:
        """Read the whole file, and yield the number of rows so far after each chunk."""
        schema, n_columns = self._schema, len(self._schema.training["columns"])
        width = max(n_columns, len(schema.columns))  # word counts make a row wider
        reading = schema.sources, schema.reading, schema.text_names
        max_cells = read_cells(width) // width * n_columns
        for matched in matching_chunks(path, *reading, max_cells):
            with errors_naming_file(path):
                labelled = schema.labelled(matched)
                _check_logarithms(labelled, matched)
            self._add(labelled)
            self.n_read += len(matched.X)
            yield self.n_read

    @property
    def stream(self) -> RowStream:
        return RowStream(self._statistics, self._spool.read)

    def kept(self) -> LabelledRows:
        """The held-out rows and the sample of the training rows, numbered as in the file."""
        data, texts, positions = zip(*self._kept, strict=True)
        return LabelledRows(
            concatenate(data),
            {name: [cell for part in texts for cell in part[name]] for name in texts[0]},
            np.concatenate(positions),
        )

    def _add(self, labelled: LabelledRows) -> None:
        data, positions, chosen = labelled.data, self.n_read + labelled.rows, self._chosen
        self.n_missing += np.isnan(data.X).sum(axis=0)
        for index in self._unseen.keys() - {-1}:
            self.n_unknown[index] += np.count_nonzero(is_unknown := data.X[:, index] < 0)
            data.X[is_unknown, index] = np.nan

        is_held_out = _is_among(positions, chosen.validation) | _is_among(positions, chosen.test)
        training = np.flatnonzero(~is_held_out)
        train = data.take(training)
        self._spool.append(train)
        self._statistics.add(train)

        is_kept = is_held_out | _is_among(positions, chosen.sample)
        is_kept[training[self._first_of_each_category(train)]] = True
        if len(kept := np.flatnonzero(is_kept)) or not self._kept:
            texts = {name: [cells[row] for row in kept] for name, cells in labelled.texts.items()}
            self._kept.append(LabelledRows(data.take(kept), texts, positions[kept]))
        self.numbers += (self.n_used + kept).tolist()
        self.n_used += len(data)

    def _first_of_each_category(self, train: Data) -> list[int]:
        """The sample must have every class and category, since the model's terms come from it."""
        rows: list[int] = []
        for index, is_unseen in self._unseen.items():
            if is_unseen.any():
                cells = train.y if index < 0 else train.X[:, index]
                values, firsts = np.unique(cells, return_index=True)
                codes = values[~np.isnan(values)].astype(np.int64)
                rows += firsts[: len(codes)][is_unseen[codes]].tolist()
                is_unseen[codes] = False
        return rows


def _is_among(positions: Ints, chosen: Ints) -> NDArray[np.bool_]:
    """Both are in rising order."""
    return np.searchsorted(chosen, positions, "right") > np.searchsorted(chosen, positions)


def _check_logarithms(labelled: LabelledRows, matched: MatchedRows) -> None:
    data, rows = labelled.data, labelled.rows
    if data.target.fit_log:
        check_logarithms(data.target.name, data.y, lambda at: locate(matched.lines, int(rows[at])))

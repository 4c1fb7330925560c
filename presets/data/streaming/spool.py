"""Parsed rows in a temporary file, from which an epoch reads them in any order."""

import os
import tempfile
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from threading import Lock

import numpy as np

from fitscope.solvers.common.data import Column, Data
from fitscope.solvers.common.errors import InputError

LARGE_FILES = "/var/tmp"  # /tmp is held in memory on many systems
MAX_COUNT = np.iinfo(np.uint16).max


class Spool:
    """The file has no name, so the system frees it however the process ends."""

    def __init__(self, columns: tuple[Column, ...], target: Column, *, weighted: bool) -> None:
        self._columns, self._target, self._weighted = columns, target, weighted
        n_words = sum(bool(column.counted_word) for column in columns)
        self._n_plain = len(columns) - n_words
        self._record = np.dtype(
            [
                ("cells", np.float64, (self._n_plain,)),
                ("y", np.float64),
                ("weight", np.float64, (int(weighted),)),
                ("counts", np.uint16, (n_words,)),
            ]
        )
        prefers_own = "TMPDIR" in os.environ or not os.access(LARGE_FILES, os.W_OK)
        self._folder, self._lock = tempfile.gettempdir() if prefers_own else LARGE_FILES, Lock()
        with self._reporting_errors():
            self._file = tempfile.TemporaryFile(buffering=0, dir=self._folder)  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def append(self, rows: Data) -> None:
        records = np.empty(len(rows), self._record)
        records["cells"], records["y"] = rows.X[:, : self._n_plain], rows.y
        records["counts"] = np.minimum(rows.X[:, self._n_plain :], MAX_COUNT)
        if rows.sample_weight is not None:
            records["weight"] = rows.sample_weight[:, None]
        unwritten = records.view(np.uint8).data
        with self._reporting_errors():
            while unwritten:
                unwritten = unwritten[self._file.write(unwritten) :]

    def read(self, blocks: Sequence[range]) -> Data:
        records, size = np.empty(sum(map(len, blocks)), self._record), self._record.itemsize
        unfilled = records.view(np.uint8).data
        with self._lock, self._reporting_errors():
            for block in blocks:
                self._file.seek(block.start * size)
                part, unfilled = unfilled[: len(block) * size], unfilled[len(block) * size :]
                while part and (n_bytes := self._file.readinto(part)):
                    part = part[n_bytes:]
        X = np.hstack([records["cells"], records["counts"]])
        weights = records["weight"][:, 0].copy() if self._weighted else None
        return Data(X, records["y"].copy(), self._columns, self._target, weights)

    @contextmanager
    def _reporting_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                f"Cannot keep the streamed rows in {self._folder}: {error.strerror}. They take "
                f"{self._record.itemsize:,} bytes each. Free some space, or set TMPDIR to a folder "
                "on another disk."
            ) from None

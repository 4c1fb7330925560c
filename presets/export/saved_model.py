"""A loaded model, which reads tables as `fitscope predict` does."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from fitscope.solvers.common.data import Floats
from fitscope.solvers.common.parameters import Section
from fitscope.solvers.preprocessing.input_arrays import encode_rows
from fitscope.solvers.training.model import Model

from ..data.new_rows import Schema


@dataclass(frozen=True, eq=False, repr=False)
class SavedModel(Model):
    reading: Section = field(default_factory=dict)
    """The training table's layout and formats."""

    @cached_property
    def schema(self) -> Schema:
        return Schema(self.preprocessor.columns, self.reading)

    def _encode(self, X: Any, warn: Callable[[str], None]) -> tuple[Floats, bool]:
        if isinstance(X, str | os.PathLike):
            return self.schema.read(os.fspath(X), warn).X, False
        if "columns" not in self.reading:  # it was fitted in Python
            return super()._encode(X, warn)
        from ..data.frames import as_table

        if (table := as_table(X, self.schema)) is not None:
            return self.schema.read(table, warn).X, False
        # Plain rows are in the training table's order, which needs no warning.
        return encode_rows(X, self.preprocessor.columns, warn, expects_names=False)

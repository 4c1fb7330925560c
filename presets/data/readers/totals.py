"""Detect rows of totals that are not in a footer. They get a warning, and stay in the data."""

import re
from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from fitscope.solvers.common.errors import InputError

from ..table import TableColumn
from .cells import TextColumn

_TOTAL_LABEL = re.compile(r"^ *((grand|sub)[ -]?)?totals?:? *$", re.I | re.M)


def named_total(column: TextColumn) -> str | None:
    """Name the first line on which a column of names says Total."""
    found = _TOTAL_LABEL.search(column.text)
    return column.locate(column.text.count("\n", 0, found.start())) if found else None


def ends_in_sums(columns: Iterable[TableColumn]) -> bool:
    """Whether the last row is the sum of the others in most columns of numbers."""
    sums = []
    for column in columns:
        with suppress(InputError), np.errstate(all="ignore"):
            if (
                column.kind == "number"
                and np.count_nonzero((cells := column.read().cells) != 0) > 3
            ):
                total = np.nansum(cells[:-1]) if column.missing else cells[:-1].sum()
                sums.append(bool(np.isclose(total, cells[-1], 1e-4, 0)))
    return sum(sums) > max(1, len(sums) / 2)

"""Recognise a column of numbers that only names or counts the rows."""

import re
from typing import Literal

import numpy as np

from fitscope.solvers.common.data import Floats

from .cells import MAX_FEW_VALUES

IndexHint = Literal["", "possible", "index", "quoted index"]
"""Whether the position of a column with no name shows that it is an index, or may be one."""

_IDENTIFIER_NAME = re.compile(
    r"(.* )?(id|uuid|guid)|id .*|(sl|sr|s|serial|row|case|record|obs) ?(no|nr|num|number)"
    r"|#|no|nr|idx|index|row|rowid|row ?names?|obs|serial|unnamed( \d+)+|(index )?level 0"
    r"|(passenger|customer|user|patient|student|order)id"
)
_INDEX_NAMES = ("Unnamed: 0", "...1", "_c0")
"""What pandas, readr and Spark call an index with no name, when they read it and write it again."""


def name_words(name: str) -> str:
    """Split a name into words, so that PassengerId and passenger_id both give "passenger id"."""
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def is_identifier_name(name: str) -> bool:
    return bool(_IDENTIFIER_NAME.fullmatch(name_words(name)))


def identifier_kind(name: str, values: Floats, hint: IndexHint) -> str:
    """Return "row number", "identifier" or "". Order alone is not enough: x may be 1, 2, 3."""
    is_index = "index" in hint or name in _INDEX_NAMES[:2]
    named = is_index or is_identifier_name(name)
    if not (named or hint or name in _INDEX_NAMES):
        return ""
    steps = np.diff(values)
    if (values != np.round(values)).any():
        return "identifier" if hint == "quoted index" or (is_index and (steps > 0).all()) else ""
    if values[0] in (0, 1) and (steps == 1).all() and (named or len(values) >= 10):
        return "row number"
    if is_index and np.mean(steps == 1) > 0.5:  # tables that were joined each count from the start
        return "row number"
    distinct = len(np.unique(values))
    unique = distinct >= 0.9 * len(values)
    if named:
        is_id = is_index or "id" in name_words(name).split()
        return "identifier" if unique or (is_id and distinct > MAX_FEW_VALUES) else ""
    serial = unique and len(values) >= 10 and np.median(values) >= 1e5 and values.min() > 0
    rounded = np.mean(values % 10 == 0) > 0.5  # as prices are
    return "identifier" if serial and not rounded else ""

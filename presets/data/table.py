"""A table whose columns are understood, before any is chosen as the target or a feature."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from fitscope.solvers.common.data import Floats, Task
from fitscope.solvers.common.errors import unknown
from fitscope.solvers.common.formatting import number
from fitscope.solvers.common.parameters import Section

# Control characters are shown as their pictures (␛), so that no terminal obeys a table.
_VISIBLE: dict[int, int | None] = {code: 0x2400 + code for code in range(1, 32)}
_VISIBLE |= dict.fromkeys([0, *range(0x7F, 0xA0), 0x200B, 0xFEFF])


class Values(NamedTuple):
    cells: Floats
    """Numbers, or positions in `categories`. NaN is a missing value."""
    categories: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Field:
    name: str
    kind: str
    read: Callable[[], Values]
    """Raises InputError if the column is ambiguous, so that only a column in use stops a run."""
    missing: int = 0
    detail: str = ""
    unfit: str = ""
    """Why it is no feature unless asked for."""
    note: str = ""
    """What to say about its reading, if it is used."""


@dataclass(frozen=True, eq=False)
class Table:
    title: str
    fields: tuple[Field, ...]
    task: Task | None = None
    """The task of the last column, where it is known."""
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    reading: Section = field(default_factory=dict)


def field_of(name: str, values: Values, kind: str = "", unfit: str = "", note: str = "") -> Field:
    """The field of a column that is already read."""
    cells, categories = values
    missing = int(np.isnan(cells).sum())
    if categories:
        detail = format_names(categories)
    elif missing < len(cells):
        detail = f"{number(np.nanmin(cells))} to {number(np.nanmax(cells))}"
    else:
        detail = ""
    kind = kind or ("category" if categories else "number")
    return Field(name, kind, lambda: values, missing, detail, unfit, note)


def format_names(names: Sequence[str], most: int = 6) -> str:
    shown = ", ".join(n if len(n) <= 30 else n[:29] + "…" for n in map(tidy, names[:most]))
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "")


def label(value: float) -> str:
    """A number as the name of a class: 2, not 2.0."""
    return repr(float(value) + 0.0).removesuffix(".0")


def tidy(text: str) -> str:
    """A name or a category with single spaces, composed accents and no control characters."""
    text = " ".join(text.split())
    if text.isascii() and text.isprintable():
        return text
    return unicodedata.normalize("NFC", text.translate(_VISIBLE)).strip()


def folded(text: str) -> str:
    """What is left of a name or a category once letter case and spacing are set aside."""
    return tidy(text).casefold()


def gist(text: str) -> str:
    """What the spellings of one category share: Male, MALE, ｍａｌｅ and "male." are one."""
    text = unicodedata.normalize("NFKC", folded(text))
    return text[:-1] if text.endswith(".") and text[-2:-1].isalpha() else text


def _run_together(text: str) -> str:
    """Sib Sp, sib_sp and SibSp are one name; x1_1 and x11 are two."""
    return re.sub(r"(?<=[^\W\d_])[ _.-]+(?=[^\W_])|(?<=\d)[ _]+(?=[^\W\d_])", "", gist(text))


def as_number(text: str) -> float | None:
    try:
        value = float(text)
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def in_order(labels: Iterable[str]) -> tuple[str, ...]:
    """Sorted, with numbers first and by value."""

    def key(text: str) -> tuple[float, str, str]:
        value = as_number(text)
        return math.inf if value is None else value, folded(text), text

    return tuple(sorted(labels, key=key))


def position(what: str, name: object, names: Sequence[str]) -> int:
    """Where a name is: as spelled, or else the only one that differs in spelling alone."""
    text = str(name)
    if text in names:
        return names.index(text)
    for same in (folded, as_number, _run_together):
        wanted = same(text)
        found = [index for index, candidate in enumerate(names) if same(candidate) == wanted]
        if wanted is not None and len(found) == 1:
            return found[0]
    raise unknown(what, text, names)

"""Names of columns and categories: how they are cleaned, compared, sorted and shown."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence

from fitscope.solvers.common.errors import unknown
from fitscope.solvers.common.formatting import short_name
from fitscope.solvers.common.parameters import Section

# Control characters are shown as their pictures (␛), so that no terminal obeys a table.
_VISIBLE: dict[int, int | None] = {code: 0x2400 + code for code in range(1, 32)}
_VISIBLE |= dict.fromkeys([0, *range(0x7F, 0xA0), 0x200B, 0xFEFF])
_TYPOGRAPHIC = str.maketrans("‘’“”–—‐", "''\"\"---")


def format_names(names: Sequence[str], limit: int = 6) -> str:
    """Join the first `limit` names with commas, and say how many more there are."""
    shown = ", ".join(short_name(clean_text(name)) for name in names[:limit])
    return shown + (f" and {len(names) - limit:,} more" if len(names) > limit else "")


def number_label(value: float) -> str:
    """Write a number as the name of a class: 2, not 2.0."""
    return repr(float(value) + 0.0).removesuffix(".0")


def clean_text(text: str) -> str:
    """Return the text with single spaces, composed accents and no control characters."""
    text = " ".join(text.split())
    if text.isascii() and text.isprintable():
        return text
    return unicodedata.normalize("NFC", text.translate(_VISIBLE)).strip()


def fold_case(text: str) -> str:
    """Return a form of the text that ignores letter case and spacing."""
    return clean_text(text).casefold()


def category_key(text: str) -> str:
    """Return a form under which Male, MALE, ｍａｌｅ and "male." are the same category."""
    text = unicodedata.normalize("NFKC", fold_case(text))
    return text[:-1] if text.endswith(".") and text[-2:-1].isalpha() else text


def label_key(text: str) -> str:
    """Return a `category_key` that also ignores a word processor's curly quotes and dashes."""
    key = category_key(text)
    return key if key.isascii() else key.translate(_TYPOGRAPHIC)


def _without_separators(text: str) -> str:
    """Return a form under which Sib Sp, sib_sp and SibSp are equal, but not x1_1 and x11."""
    return re.sub(
        r"(?<=[^\W\d_])[ _.-]+(?=[^\W_])|(?<=\d)[ _]+(?=[^\W\d_])", "", category_key(text)
    )


def parse_number(text: str) -> float | None:
    """Return the finite number that the text holds, or None."""
    try:
        value = float(text)
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def sort_labels(labels: Iterable[str]) -> tuple[str, ...]:
    """Sort labels alphabetically, with numbers first and in numeric order."""

    def key(text: str) -> tuple[float, str, str]:
        value = parse_number(text)
        return math.inf if value is None else value, fold_case(text), text

    return tuple(sorted(labels, key=key))


def find_name(what: str, name: object, names: Sequence[str]) -> int:
    """Return the index of a name: the exact match, or else the only match in another spelling."""
    text = str(name)
    if text in names:
        return names.index(text)
    for normalise in (fold_case, parse_number, _without_separators, label_key):
        wanted = normalise(text)
        found = [index for index, candidate in enumerate(names) if normalise(candidate) == wanted]
        if wanted is not None and len(found) == 1:
            return found[0]
    raise unknown(what, text, names)


def names_by_position(width: int, wanted: Sequence[str], training: Section) -> list[str] | None:
    """Name a new table's unnamed columns, or return None if their number fits no layout.

    They may be the training table's columns, those without the target, those without the weights
    too, or only the wanted ones.
    """
    whole = list(training["columns"])
    unlabelled = [name for name in whole if name != training["target"]]
    unweighted = [name for name in unlabelled if name != training["weights"]]
    for names in (whole, unlabelled, unweighted, in_table_order(wanted, training)):
        if len(names) == width and set(wanted) <= set(names):
            return names
    return None


def in_table_order(wanted: Sequence[str], training: Section) -> list[str]:
    """Order the wanted columns as the training table had them, if that is known."""
    return [name for name in training["columns"] if name in wanted] or list(wanted)

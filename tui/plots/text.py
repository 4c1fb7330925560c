"""Any text made safe for a terminal, and for one that shows only ASCII."""

import re
import unicodedata

from rich.cells import cell_len, set_cell_size

from .content import Row, Span

_SIGNS = {
    **dict(zip("αβγδεηθκλμνπρστφω", (
        "alpha", "beta", "gamma", "delta", "eps", "eta", "theta", "kappa", "lambda", "mu", "nu",
        "pi", "rho", "sigma", "tau", "phi", "omega"), strict=True)),
    **{"Σ": "sum", "Π": "prod", "Δ": "delta ", "∇": "grad ", "∂": "d", "√": "sqrt", "∞": "inf"},
    **{"≤": "<=", "≥": ">=", "≠": "!=", "≈": "~", "±": "+/-", "∈": "in", "∝": "~", "‖": "||"},
    **{"←": "<-", "→": "->", "↑": "^", "↓": "v", "⇒": "=>", "…": "...", "ŷ": "y^", "ᵀ": "'"},
    **{"½": "1/2", "¼": "1/4", "⁻": "^-", "ß": "ss", "µ": "u", "⊙": "*"},
    **dict(zip("−–—·×÷⟨⟩‘’“”‹›", "---*x/<>''\"\"<>", strict=True)),
}  # fmt: skip
_SHAPES = dict(zip("●○▲△■□◆◇▼▽★☆•▶▸▾✓✗█━═─│┃╌", "oo^^##**vv**o>>v+x#==-||-", strict=True))
_POWER = re.compile("(?<![⁻⁰¹²³⁴-⁹])(?=[⁰¹²³⁴-⁹])")


def printable(text: str) -> str:
    """Control characters spelled out, so that nobody's text can steer the terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else _spelled(c) for c in text)


def _spelled(character: str) -> str:
    return " " if character.isspace() else character.encode("unicode_escape").decode()


def to_ascii(text: str) -> str:
    """Signs spelled out and accents dropped. The text may grow."""
    if text.isascii():
        return text
    text = _POWER.sub("^", text.replace(" · ", ", "))
    return "".join(_SIGNS.get(c) or _letters(c) for c in text)


def in_ascii_cells(text: str) -> str:
    """As wide as it was, for text that is already laid out."""
    if text.isascii():
        return text
    return "".join(set_cell_size(_SIGNS.get(c) or _letters(c), cell_len(c)) for c in text)


def _letters(character: str) -> str:
    if character in _SHAPES:
        return _SHAPES[character]
    if "\u2500" <= character <= "\u259f":  # the other box-drawing and block characters
        return "+" if character < "\u2580" else " "
    if unicodedata.combining(character):
        return ""
    return unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode() or "?"


def width_of(row: Row) -> int:
    return sum(cell_len(text) for text, _ in row)


def crop(row: Row, width: int, *, pad: bool = False) -> Row:
    """Cut to a width, and if asked, filled up to it."""
    spans: list[Span] = []
    for text, style in row:
        size = cell_len(text)
        spans.append((text if size <= width else set_cell_size(text, max(width, 0)), style))
        width -= size
        if width <= 0:
            return tuple(spans)
    return (*spans, (" " * width, "")) if pad else tuple(spans)


def justify(left: Row, right: Row, width: int) -> Row:
    """One row with something at each end. The left gives way."""
    return crop((*crop(left, width - width_of(right), pad=True), *right), width)

"""Any text made safe for a terminal, and for one that shows only ASCII."""

import re
import unicodedata

from rich.cells import cell_len, set_cell_size

from .content import Row, Span

_SYMBOLS = {
    **dict(zip("αβγδεηθκλμνπρστφω", (
        "alpha", "beta", "gamma", "delta", "eps", "eta", "theta", "kappa", "lambda", "mu", "nu",
        "pi", "rho", "sigma", "tau", "phi", "omega"), strict=True)),
    **{"Σ": "sum", "Π": "prod", "Δ": "delta ", "∇": "grad ", "∂": "d", "√": "sqrt", "∞": "inf"},
    **{"≤": "<=", "≥": ">=", "≠": "!=", "≈": "~", "±": "+/-", "∈": "in", "∝": "~", "‖": "||"},
    **{"←": "<-", "→": "->", "↑": "^", "↓": "v", "⇒": "=>", "…": "...", "ŷ": "y^", "ᵀ": "'"},
    **{"½": "1/2", "¼": "1/4", "⁻": "^-", "ß": "ss", "µ": "u", "⊙": "*", "†": "+"},
    **dict(zip("−–—·×÷⟨⟩‘’“”‹›", "---*x/<>''\"\"<>", strict=True)),
}  # fmt: skip
_SHAPES = dict(zip("●○▲△■□◆◇▼▽★☆•▶▸▾✓✗█━═─│┃╌", "oo^^##**vv**o>>v+x#==-||-", strict=True))
_POWER = re.compile("(?<![⁻⁰¹²³⁴-⁹])(?=[⁰¹²³⁴-⁹])")


def printable(text: str) -> str:
    """Escape control characters, so that no user's text can control the terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else _escaped(c) for c in text)


def _escaped(character: str) -> str:
    return " " if character.isspace() else character.encode("unicode_escape").decode()


def to_ascii(text: str) -> str:
    """Spell out symbols and drop accents. The text may grow."""
    if text.isascii():
        return text
    text = _POWER.sub("^", text.replace(" · ", ", "))
    return "".join(_SYMBOLS.get(c) or _letters(c) for c in text)


def in_ascii_cells(text: str) -> str:
    """Convert to ASCII without changing the width, for text that is already laid out."""
    if text.isascii():
        return text
    return "".join(set_cell_size(_SYMBOLS.get(c) or _letters(c), cell_len(c)) for c in text)


def _letters(character: str) -> str:
    if character in _SHAPES:
        return _SHAPES[character]
    if "\u2500" <= character <= "\u259f":  # the other box-drawing and block characters
        return "+" if character < "\u2580" else " "
    if unicodedata.combining(character):
        return ""
    return unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode() or "?"


def width_of(row: Row) -> int:
    """Return the width of a row in cells."""
    return sum(cell_len(text) for text, _ in row)


def crop(row: Row, width: int, *, pad: bool = False) -> Row:
    """Shorten a row to a width, and with `pad`, fill it up to that width."""
    if not pad and 0 < cell_len("".join([text for text, _ in row])) <= width:
        return tuple(row)  # measuring a chart's many spans one by one is slow
    spans: list[Span] = []
    for text, style in row:
        size = cell_len(text)
        spans.append((text if size <= width else set_cell_size(text, max(width, 0)), style))
        width -= size
        if width <= 0:
            return tuple(spans)
    return (*spans, (" " * width, "")) if pad else tuple(spans)


def justify(left: Row, right: Row, width: int) -> Row:
    """Join two rows at the two ends of a width. The left one is cropped if need be."""
    return crop((*crop(left, width - width_of(right), pad=True), *right), width)

"""Rich's styles and the terminal's marker characters, in matplotlib's terms."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from rich.color import Color
from rich.style import Style

INK, MUTED, PAPER = "#141414", "#505050", "#ffffff"
DASHES = (0, (3.5, 2.0))

_FILLED = dict(zip("●▲■◆▼★▶◀✚✖•", "o^sDv*><PXo", strict=True))
_HOLLOW = dict(zip("○△□◇▽☆▷◁◯", "o^sDv*><o", strict=True))
_STROKED = dict(zip("✗×✕x+┼│┃|─━", "xxxx++|||__", strict=True))
# Shapes of one nominal size differ in area, so each is scaled to look as heavy as a circle.
_SCALES = {"s": 0.9, "D": 0.82, "*": 1.9, "^": 1.12, "v": 1.12, "P": 1.25, "X": 1.25}
DOTS = ("", "·")


@dataclass(frozen=True)
class Paint:
    colour: str
    background: str
    """It is "" if there is none."""
    bold: bool

    @property
    def weight(self) -> str:
        return "bold" if self.bold else "normal"


@lru_cache(maxsize=1024)
def paint_of(style: str) -> Paint:
    """Read a Rich style. Dim is a paler colour, and reverse swaps the colours."""
    parsed = Style.parse(style)
    colour, background = _hex(parsed.color) or INK, _hex(parsed.bgcolor)
    if parsed.dim:
        colour = "#" + bytes(round(c + 0.38 * (255 - c)) for c in bytes.fromhex(colour[1:])).hex()
    if parsed.reverse:
        colour, background = background or PAPER, colour
    return Paint(colour, background, bool(parsed.bold))


def _hex(colour: Color | None) -> str:
    return "" if colour is None or colour.is_default else colour.get_truecolor().hex


def marker_layers(marker: str, style: str, size: float) -> list[dict[str, Any]]:
    """Return the keywords of each `Line2D` that draws a marker, the lowest first.

    A background colour becomes a ring around the marker, as for a support vector.
    """
    paint = paint_of(style)
    colour, size = paint.colour, size * (1.2 if paint.bold else 1)
    layers = []
    if paint.background:
        layers.append(_layer("o", 1.7 * size, paint.background, colour, size / 9))
        size *= 0.72
    if marker in DOTS:
        layers.append(_layer("o", max(0.5 * size, 3), colour, colour, 0))
    elif shape := _FILLED.get(marker):
        edge = 0 if paint.background else size / 16
        layers.append(_layer(shape, 1.08 * size * _SCALES.get(shape, 1), colour, PAPER, edge))
    elif shape := _HOLLOW.get(marker):
        layers.append(_layer(shape, 0.9 * size * _SCALES.get(shape, 1), "none", colour, size / 6))
    elif shape := _STROKED.get(marker):
        layers.append(_layer(shape, 1.1 * size, colour, colour, size / 4))
    elif marker.strip():
        layers.append(_layer(_outline(marker), 1.4 * size, colour, colour, size / 24))
    return layers


def _layer(shape: str | Path, size: float, face: str, edge: str, width: float) -> dict[str, Any]:
    return {"marker": shape, "ms": size, "mfc": face, "mec": edge, "mew": width, "ls": "none"}


def _outline(character: str) -> Path:
    """Return the shape of a character, centred on the origin."""
    text = TextPath((0, 0), character, size=100, prop=FontProperties())
    centre = text.get_extents().get_points().mean(axis=0)
    return Path(text.vertices - centre, text.codes)

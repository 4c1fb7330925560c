"""Colours by role, for each kind of terminal. Shapes or patterns repeat their meaning."""

from dataclasses import dataclass
from functools import cache

from .content import TerminalStyle
from .marks import Shade

BACKGROUND = {True: "#11151c", False: "#fcfcfa"}
"""By `TerminalStyle.dark`. Shading is mixed with it."""
DEPTHS = 3
"""How many strengths of shading a region has."""

NEGATIVE, POSITIVE = 0, 1
"""The colours of the two signs: those of the two classes that a score's sign tells apart."""

# Blue and orange come first, as they stay apart in every common kind of colour blindness.
_DARK = ("#5cb8f0", "#f2a73b", "#3fcb9b", "#e08fc0", "#e8de5a", "#f07a5a", "#a79bf5", "#b8c4cc")
_LIGHT = ("#0068a8", "#bd5b00", "#007a58", "#a8447f", "#7d7400", "#b8301c", "#5c4bc4", "#4d5a63")
_NAMED = ("cyan", "yellow", "green", "magenta", "blue", "red", "bright_cyan", "default")
_NAMED_LIGHT = ("blue", "red", "green", "magenta", "cyan", "yellow", "bright_blue", "default")
_TINTS_OF_256 = {
    True: (17, 235, 22, 53, 58, 52, 23, 238),
    False: (195, 230, 194, 225, 229, 224, 189, 254),
}
_TEXTURES = ".'`,:;-\""


@dataclass(frozen=True)
class Palette:
    """The styles and symbols for one kind of terminal."""

    terminal: TerminalStyle
    colours: tuple[str, ...]
    strong: str
    """A model's own curve or boundary."""
    muted: str
    """Labels."""
    faint: str
    """Axes, frames and earlier runs."""
    good: str
    warning: str
    bad: str

    @property
    def accent(self) -> str:
        return self.colours[0]

    def colour(self, index: int) -> str:
        """Return the colour of a class or a series. Training is 0 and validation is 1."""
        return self.colours[index % len(self.colours)]

    def marker(self, index: int, *, hollow: bool = False) -> str:
        """Return the point marker of a class or a series."""
        pairs = "Oo Xx Ss Vv Zz Ww" if self.terminal.ascii else "●○ ▲△ ■□ ◆◇ ▼▽"
        shapes = pairs.split()
        return shapes[index % len(shapes)][hollow]

    def small_marker(self, index: int) -> str:
        """Return a light marker of a class or a series, for a crowd of points without colours."""
        return self.symbol("·+×°*", ".+xo*")[index % 5]

    def faded(self, index: int, strength: float) -> str:
        """Return the colour of a class or a series, nearer the background below a strength of 1."""
        if self.terminal.colours in ("truecolor", "256"):
            return self.tint(self.colour(index), strength)
        return f"dim {self.colour(index)}".strip() if strength < 0.8 else self.colour(index)

    def line_sample(self, *, dashed: bool = False) -> str:
        """Return a short piece of line, for a legend."""
        return self.symbol("┈┈", "::") if dashed else self.symbol("──", "--")

    @property
    def bar_sample(self) -> str:
        """A short piece of bar, for a legend."""
        return self.symbol("██", "##")

    def symbol(self, unicode: str, ascii: str) -> str:
        """Choose the form of a symbol that the terminal can show."""
        return ascii if self.terminal.ascii else unicode

    def highlight(self, index: int) -> str:
        """Return the style of a marker that stands out, such as a support vector."""
        if self.terminal.colours != "truecolor":
            return f"reverse {self.colour(index)}"
        return f"{self.strong} on {self.tint(self.colour(index), 0.55)}"

    def region(self, index: int, depth: int) -> Shade:
        """Return the shade of a class's region. Depth 0 is where the model is least confident."""
        if self.terminal.colours == "truecolor":
            return Shade(self.tint(self.colour(index), 0.1 + 0.07 * depth))
        if self.terminal.colours == "256":
            tints = _TINTS_OF_256[self.terminal.dark]
            return Shade(f"color({tints[index % len(tints)]})")
        texture = _TEXTURES[index % len(_TEXTURES)]
        return Shade(texture=texture, foreground=f"dim {self.colour(index)}")

    def heat(self, fraction: float) -> Shade:
        """Return the shade of a level from 0, which is left clear, to 1."""
        if self.terminal.colours == "truecolor":
            return Shade(self.tint(self.accent, 0.4 * fraction))
        if self.terminal.colours == "256":
            grey = 233 + round(7 * fraction) if self.terminal.dark else 255 - round(6 * fraction)
            return Shade(f"color({grey})")
        return Shade()

    def tint(self, colour: str, fraction: float) -> str:
        """Blend a fraction of a colour into the background, in true colour."""
        return blend(BACKGROUND[self.terminal.dark], colour, fraction)


def blend(start: str, end: str, fraction: float) -> str:
    """Return the colour a fraction of the way from one #rrggbb to another."""
    pairs = zip(bytes.fromhex(start[1:]), bytes.fromhex(end[1:]), strict=True)
    return "#" + bytes(round(a + fraction * (b - a)) for a, b in pairs).hex()


@cache
def palette(terminal: TerminalStyle) -> Palette:
    """Return the palette for a terminal."""
    if terminal.colours == "none":
        return Palette(terminal, ("",), "bold", "", "dim", "", "bold", "bold")
    if terminal.colours == "16":
        colours, warning = (_NAMED, "yellow") if terminal.dark else (_NAMED_LIGHT, "magenta")
        return Palette(terminal, colours, "bold", "", "dim", "green", warning, "red")
    if terminal.dark:
        # Among 256 colours, the nearest to a bluish grey is green.
        greys = (
            ("#94a0b0", "#525d6e") if terminal.colours == "truecolor" else ("#a8a8a8", "#626262")
        )
        return Palette(terminal, _DARK, "#f2f5f8", *greys, _DARK[2], _DARK[1], "#ff7b72")
    return Palette(
        terminal, _LIGHT, "#141414", "#606060", "#a8a8a8", _LIGHT[2], _LIGHT[1], "#c4261d"
    )

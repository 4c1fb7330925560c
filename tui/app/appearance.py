"""The theme for a terminal, and the filters for one that lacks colours or Unicode."""

from dataclasses import replace
from functools import lru_cache

from rich.segment import Segment
from rich.style import Style
from textual.color import Color
from textual.filter import LineFilter
from textual.theme import BUILTIN_THEMES, Theme

from ..plots.content import TerminalStyle
from ..plots.palette import BACKGROUND, palette
from ..plots.text import in_ascii_cells

BRIGHT_BLACK = 8


def theme_for(terminal: TerminalStyle) -> Theme:
    """Return a theme in the plots' colours. It adds the variables $muted, $faint and $highlight."""
    name = "fitscope-dark" if terminal.dark else "fitscope-light"
    if terminal.colours in ("16", "none"):
        return _ansi_theme(name, terminal.dark)
    colours = palette(terminal)
    if terminal.colours == "truecolor":
        background = BACKGROUND[terminal.dark]
        surface, highlight = colours.tint(colours.muted, 0.12), colours.tint(colours.accent, 0.3)
    elif terminal.dark:  # these are among the 256 colours, so they are not rounded
        background, surface, highlight = "#080808", "#1c1c1c", "#3a3a3a"
    else:
        background, surface, highlight = "#ffffff", "#eeeeee", "#d0d0d0"
    return Theme(
        name=name,
        primary=colours.accent,
        accent=colours.accent,
        warning=colours.warning,
        error=colours.bad,
        success=colours.good,
        foreground="#dadada" if terminal.dark else "#262626",
        background=background,
        surface=surface,
        panel=surface,
        dark=terminal.dark,
        variables={"muted": colours.muted, "faint": colours.faint, "highlight": highlight},
    )


def _ansi_theme(name: str, dark: bool) -> Theme:
    base = BUILTIN_THEMES["ansi-dark" if dark else "ansi-light"]
    colours = palette(TerminalStyle(dark, "16"))
    variables = {"muted": "ansi_default", "faint": "ansi_bright_black", "highlight": "ansi_white"}
    return replace(
        base,
        name=name,
        primary=f"ansi_{colours.accent}",
        warning=f"ansi_{colours.warning}",
        variables=base.variables | variables,
    )


def filters_for(terminal: TerminalStyle) -> list[LineFilter]:
    """Return the filters that every line passes through on its way to this terminal."""
    filters: list[LineFilter] = [AsciiFilter()] if terminal.ascii else []
    if terminal.colours in ("16", "none"):
        filters.append(ReverseVideoFilter(keep_colour=terminal.colours == "16"))
    return filters


class AsciiFilter(LineFilter):
    """Replaces each character outside ASCII with one of the same width."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [segment._replace(text=in_ascii_cells(segment.text)) for segment in segments]


class ReverseVideoFilter(LineFilter):
    """Turns any background into reverse video, which is legible in every terminal's own colours.

    Textual marks highlights and cursors by their background alone, so NO_COLOR would hide them.
    Bright black, which stands for $faint but is invisible in some terminals, becomes dim text.
    """

    def __init__(self, *, keep_colour: bool) -> None:
        super().__init__()
        self._keep_colour = keep_colour

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [
            Segment(text, style and _without_background(style, self._keep_colour), control)
            for text, style, control in segments
        ]


@lru_cache(maxsize=1024)
def _without_background(style: Style, keep_colour: bool) -> Style:
    if style.bgcolor and not style.bgcolor.is_default and not style.reverse:
        return style.without_color + Style(reverse=True)
    if style.color and style.color.number == BRIGHT_BLACK:
        return style.without_color + Style(dim=True)
    return style.without_color + Style(color=style.color if keep_colour else None)

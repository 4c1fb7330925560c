"""The theme for a terminal, and the filter that keeps the whole screen in ASCII."""

from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter
from textual.theme import BUILTIN_THEMES, Theme

from ..plots.content import TerminalStyle
from ..plots.palette import BACKGROUND, palette
from ..plots.text import in_ascii_cells


def theme_for(look: TerminalStyle) -> Theme:
    if look.colours in ("16", "none"):
        return BUILTIN_THEMES["ansi-dark" if look.dark else "ansi-light"]
    colours, background = palette(look), BACKGROUND[look.dark]
    raised = colours.tint(colours.muted, 0.12)
    if look.colours == "256":
        background, raised = ("#080808", "#1c1c1c") if look.dark else ("#ffffff", "#eeeeee")
    return Theme(
        name="fitscope-dark" if look.dark else "fitscope-light",
        primary=colours.accent,
        accent=colours.accent,
        warning=colours.warning,
        error=colours.bad,
        success=colours.good,
        foreground="#dadada" if look.dark else "#262626",
        background=background,
        surface=raised,
        panel=raised,
        dark=look.dark,
    )


class AsciiOnly(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [segment._replace(text=in_ascii_cells(segment.text)) for segment in segments]

"""Pictures as PNG files, to be looked at."""

import io
import re

import resvg_py
from rich.console import Console
from rich.terminal_theme import TerminalTheme
from rich.text import Text

from fitscope.tui.plots.palette import BACKGROUND

ANSI = [(0, 0, 0), (205, 49, 49), (13, 188, 121), (200, 180, 16), (36, 114, 200), (188, 63, 188)]
ANSI += [(17, 168, 205), (229, 229, 229)]


def save_png(pictures, path, *, dark=True):
    """One under another, each below its title."""
    console = Console(file=io.StringIO(), record=True, width=400, color_system="truecolor")
    lines = []
    for picture in pictures:
        lines += [Text(picture.title, "bold"), *(Text.assemble(*row) for row in picture.rows)]
    console.width = max(line.cell_len for line in lines)
    for line in lines:
        console.print(line, no_wrap=True)
    background = tuple(bytes.fromhex(BACKGROUND[dark][1:]))
    theme = TerminalTheme(background, (215, 220, 228) if dark else (30, 30, 30), ANSI)
    svg = console.export_svg(title="", theme=theme)
    svg = re.sub(r"font-family: [^;]+;", "font-family: DejaVu Sans Mono;", svg)
    with open(path, "wb") as file:  # noqa: PTH123
        file.write(bytes(resvg_py.svg_to_bytes(svg_string=svg)))

"""A terminal's screen, or panes, as an image to be looked at. It needs DejaVu Sans Mono."""

from functools import cache

import pyte
from PIL import Image, ImageDraw, ImageFont

from fitscope.tui.plots.ansi import ansi
from fitscope.tui.plots.braille import BITS, BRAILLE
from fitscope.tui.plots.content import TerminalStyle
from fitscope.tui.plots.palette import BACKGROUND
from fitscope.tui.plots.text import width_of

WIDTH, HEIGHT, MARGIN = 9, 18, 8
NAMED = {"red": "#f14c4c", "green": "#0dbc79", "brown": "#d7b810", "blue": "#3b8eea"}
NAMED |= {"magenta": "#d670d6", "cyan": "#11a8cd", "white": "#e5e5e5", "black": "#000000"}
QUADRANTS = {character: bits for bits, character in enumerate("▘▝▀▖▌▞▛▗▚▐▜▄▙▟█", 1)}


def image_of(screen, *, dark=True):
    background, foreground = BACKGROUND[dark], "#d7dce4" if dark else "#24292f"
    size = screen.columns * WIDTH + 2 * MARGIN, screen.lines * HEIGHT + 2 * MARGIN
    image = Image.new("RGB", size, background)
    for row in range(screen.lines):
        for column in range(screen.columns):
            cell = screen.buffer[row][column]
            colours = _colour(cell.fg, foreground), _colour(cell.bg, background)
            tile = _tile(cell.data, cell.bold, *(colours[::-1] if cell.reverse else colours))
            image.paste(tile, (MARGIN + column * WIDTH, MARGIN + row * HEIGHT))
    return image


def save_png(pictures, path, *, dark=True):
    """One under another, each below its title."""
    rows = [row for p in pictures for row in (((p.title, "bold"),), *p.rows)]
    screen = pyte.Screen(max(map(width_of, rows)) + 1, len(rows))
    pyte.Stream(screen).feed(ansi(rows, TerminalStyle(dark)).replace("\n", "\r\n"))
    image_of(screen, dark=dark).save(path)


def _colour(name, default):
    return default if name == "default" else NAMED.get(name.removeprefix("bright"), f"#{name}")


@cache
def _tile(character, bold, foreground, background):
    tile = Image.new("RGB", (WIDTH, HEIGHT), background)
    draw = ImageDraw.Draw(tile)
    if character and 0 <= (dots := ord(character[0]) - BRAILLE) < 256:
        for down, across in zip(*(BITS & dots).nonzero(), strict=True):
            x, y = int(1 + 4.5 * across), int(1 + 4.5 * down)
            draw.rectangle((x, y, x + 1, y + 1), fill=foreground)
    elif character in QUADRANTS:  # terminals fill the cell with these, which the font does not
        for bit in range(4):
            if QUADRANTS[character] >> bit & 1:
                x, y = bit % 2 * WIDTH // 2, bit // 2 * HEIGHT // 2
                draw.rectangle(
                    (x, y, x + WIDTH // 2 - 1 + bit % 2, y + HEIGHT // 2 - 1), foreground
                )
    else:
        draw.text((0, 0), character, font=_font(bold), fill=foreground)
    return tile


@cache
def _font(bold):
    return ImageFont.truetype(f"DejaVuSansMono{'-Bold' * bold}.ttf", 15)

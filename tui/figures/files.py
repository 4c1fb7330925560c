"""Figures as files. Importing this does not import matplotlib, which is optional and slow."""

import os
import re
import sys
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path

from fitscope.presets.export.writing import write_atomically
from fitscope.solvers.common.errors import InputError

from ..plots.content import PaneContent, TerminalStyle
from ..plots.marks import ChartDescription, Label, Shading

FORMATS = ("png", "svg", "pdf")
HOW_TO_INSTALL = "Run: pip install matplotlib, or with pipx: pipx inject fitscope matplotlib"

STYLE = TerminalStyle(dark=False, is_figure=True)
FINE_CELLS = 200, 56
"""A slide in cells so small that boundaries are smooth and few points share a cell."""
READABLE_CELLS = 100, 28
"""A slide in cells so large that a letter in each can be read from the back of a room."""
NARROW_CELLS = 68, 22
"""A slide of still larger text, if none of it is lost."""
MAX_FINE_CATEGORIES = 12

DrawPane = Callable[[TerminalStyle, int, int], PaneContent]
"""Draws a pane in a style, a width and a height."""


def has_matplotlib() -> bool:
    return find_spec("matplotlib") is not None


def check_figure(path: Path) -> None:
    """Raise InputError unless the name has a figure's suffix and matplotlib is installed."""
    if _format_of(path) not in FORMATS:
        raise InputError(f"Cannot tell the format of {path}. End the name in .png, .svg or .pdf.")
    if not has_matplotlib():
        raise InputError(f"Figures need matplotlib, which is not installed. {HOW_TO_INSTALL}")


def slide_content(draw: DrawPane) -> PaneContent:
    """Draw a pane in the cells that suit a slide: fine ones, unless its text takes up cells."""
    content = draw(STYLE, *READABLE_CELLS)
    charts = [chart for row in content.charts for chart in row]
    if not charts:
        narrow = draw(STYLE, *NARROW_CELLS)
        fits = len(narrow.rows) <= max(NARROW_CELLS[1], len(content.rows) + 2)
        return narrow if fits and _words(narrow) == _words(content) else content
    return content if any(map(_is_laid_out_by_text, charts)) else draw(STYLE, *FINE_CELLS)


def _words(content: PaneContent) -> list[str]:
    return sorted(re.findall(r"\w+", content.text()))


def _is_laid_out_by_text(chart: ChartDescription) -> bool:
    kinds = {type(mark) for mark in chart.marks}
    if not chart.framed or chart.y.labels or len(chart.x.labels) > MAX_FINE_CATEGORIES:
        return True
    return Label in kinds and Shading not in kinds


def figure_bytes(content: PaneContent, formats: Sequence[str]) -> list[bytes]:
    """Return the file of a pane's figure in each of these formats."""
    _import_matplotlib()
    from .rendering import render

    return render(content, formats)


def write_figure(path: Path, content: PaneContent, force: bool) -> None:
    """Write a pane's figure atomically, in the format of the name's suffix."""
    write_atomically(path, figure_bytes(content, [_format_of(path)])[0], force)


def _format_of(path: Path) -> str:
    return path.suffix.lower().removeprefix(".")


def _import_matplotlib() -> None:
    # Figures use no backend, but the import fails if MPLBACKEND names one that is not installed.
    backend = None if "matplotlib" in sys.modules else os.environ.pop("MPLBACKEND", None)
    try:
        import matplotlib.figure  # noqa: F401
    except (ImportError, OSError, ValueError) as error:
        raise InputError(
            f"matplotlib failed to load: {str(error).rstrip('.'):.200}. Check your matplotlibrc "
            "file, or run: pip install --upgrade matplotlib"
        ) from None
    finally:
        if backend is not None:
            os.environ["MPLBACKEND"] = backend

"""Plots and the report as files, which do not depend on the terminal's size or colours."""

import io
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from rich.console import Console
from rich.terminal_theme import DEFAULT_TERMINAL_THEME, SVG_EXPORT_THEME
from rich.text import Text

from fitscope.presets.result import Result

from ...plots.content import PaneContent, TerminalStyle
from ...views.panes import draw
from .panes import context_of, file_stem, plots_of
from .run import report

if TYPE_CHECKING:
    from fitscope.presets.studies import StudyResult

    from .study import StudyPanes

WIDTH, HEIGHT = 100, 28


def report_text(result: Result, study: "StudyResult | None", terminal: TerminalStyle) -> str:
    """Return the report as plain text."""
    rows = report(result, study, replace(terminal, colours="none"), WIDTH)
    return PaneContent("", tuple(rows)).text() + "\n"


def plot_files(result: Result, terminal: TerminalStyle) -> Iterator[tuple[str, str]]:
    """Yield the name and content of each of a run's plots, as text and as SVG."""
    plain, coloured = (context_of(result, each) for each in _file_styles(terminal))
    for pane in plots_of(plain):
        yield f"{file_stem(pane)}.txt", _text(draw(pane, plain, WIDTH, HEIGHT))
        yield f"{file_stem(pane)}.svg", _svg(draw(pane, coloured, WIDTH, HEIGHT), terminal)


def study_plot_files(study: "StudyPanes", terminal: TerminalStyle) -> Iterator[tuple[str, str]]:
    """Yield the name and content of each of a study's plots, as text and as SVG."""
    for pane in study.plots:
        plain, coloured = (study.draw(pane, each, WIDTH, HEIGHT) for each in _file_styles(terminal))
        yield f"{pane}.txt", _text(plain) + f"{plain.caption}\n" * (len(study.plots) > 1)
        yield f"{pane}.svg", _svg(coloured, terminal)


def _file_styles(terminal: TerminalStyle) -> tuple[TerminalStyle, TerminalStyle]:
    """Return the styles for a text file and for an SVG file."""
    return replace(terminal, colours="none"), TerminalStyle(dark=terminal.dark)


def _text(content: PaneContent) -> str:
    return f"{content.title}\n{content.text()}\n"


def _svg(content: PaneContent, terminal: TerminalStyle) -> str:
    console = Console(file=io.StringIO(), record=True, width=WIDTH, color_system="truecolor")
    for row in content.rows:
        console.print(Text.assemble(*row), no_wrap=True)
    theme = SVG_EXPORT_THEME if terminal.dark else DEFAULT_TERMINAL_THEME
    return console.export_svg(title=content.title, theme=theme)

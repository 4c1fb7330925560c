"""Rows as the escape codes of a terminal."""

from collections.abc import Sequence

from .content import PaneContent, Row, TerminalStyle


def ansi(rows: Sequence[Row], terminal: TerminalStyle) -> str:
    """Join rows into text, with the escape codes that the terminal understands."""
    if terminal.colours == "none":
        return PaneContent("", tuple(rows)).text()
    from rich.color import ColorSystem
    from rich.style import Style

    system = {"truecolor": ColorSystem.TRUECOLOR, "256": ColorSystem.EIGHT_BIT}.get(
        terminal.colours, ColorSystem.STANDARD
    )
    return "\n".join(
        "".join(Style.parse(style).render(text, color_system=system) for text, style in row)
        for row in rows
    )

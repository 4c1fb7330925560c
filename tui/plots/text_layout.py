"""Rows of styled text for reports and panes: headings, labelled paragraphs, tables and columns."""

import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from rich.cells import cell_len, chop_cells, set_cell_size

from .content import PaneContent, Row, Span, TerminalStyle
from .palette import palette
from .text import printable, to_ascii

BLANK: Row = ()
LABEL_WIDTH = 11
GAP = 2


@dataclass(frozen=True)
class TextLayout:
    """Lays out text in a given width, for a given terminal."""

    terminal: TerminalStyle
    width: int

    def text(self, text: str) -> str:
        """Return text as it will be shown, so that it can be measured."""
        return to_ascii(printable(text)) if self.terminal.ascii else printable(text)

    def wrapped(self, text: str, width: int) -> list[str]:
        """Break text into lines of at most this width."""
        width = max(width, 2)
        lines = textwrap.wrap(self.text(" ".join(text.split())), width, break_on_hyphens=False)
        return [part for line in lines for part in chop_cells(line, width)]

    def paragraph(self, text: str, style: str = "") -> list[Row]:
        return [((line, style),) for line in self.wrapped(text, self.width)]

    def labelled(self, label: Span, texts: Iterable[Span], indent: int = LABEL_WIDTH) -> list[Row]:
        """Lay out paragraphs with a hanging indent, beside a label."""
        lines = [
            (line, style)
            for text, style in texts
            for line in self.wrapped(text, self.width - indent)
        ]
        labels = [self.text(label[0])][: len(lines)]
        return [
            ((set_cell_size(name or "", indent), label[1]), line)
            for name, line in zip_longest(labels, lines)
        ]

    def heading(self, title: str) -> Row:
        title, line = self.truncate(title, self.width - 2), "-" if self.terminal.ascii else "─"
        if cell_len(title) > self.width - 4:  # it fits a pane's border, so it must fit here
            return (f"{line} ", "dim"), (title, "bold")
        rest = line * (self.width - cell_len(title) - 4)
        return (f"{line * 2} ", "dim"), (title, "bold"), (f" {rest}", "dim")

    def titled(self, content: PaneContent) -> list[Row]:
        """Return a pane's rows under its title, without blank rows at the end."""
        rows = list(content.rows)
        while rows and not "".join(text for text, _ in rows[-1]).strip():
            rows.pop()
        return [self.heading(content.title), *rows]

    def table(
        self, header: Sequence[str], rows: Sequence[Sequence[Span]], left: int = 1
    ) -> list[Row]:
        """Lay out a table. The first `left` columns are names, which may be truncated."""
        lines = [[(name, "dim") for name in header], *rows]
        widths = [
            max(cell_len(self.text(t)) for t, _ in cells) for cells in zip(*lines, strict=True)
        ]
        while sum(widths) + GAP * (len(widths) - 1) > self.width and max(widths[:left]) > 8:
            widths[widths.index(max(widths[:left]))] -= 1

        def cell(column: int, text: str, style: str) -> Span:
            text = self.truncate(text, widths[column])
            padding = " " * (widths[column] - cell_len(text))
            return " " * GAP * (column > 0) + (
                text + padding if column < left else padding + text
            ), style

        return [tuple(cell(i, *span) for i, span in enumerate(line)) for line in lines]

    def truncate(self, text: str, width: int) -> str:
        """Shorten text to a width, and end it with an ellipsis if anything is lost."""
        text, mark = self.text(text), self.text("…")
        if cell_len(text) <= width:
            return text
        return set_cell_size(text, max(width - len(mark), 0)) + mark[: max(width, 0)]

    def bar(self, fraction: float, width: int) -> str:
        """Return a bar of a fraction of a width. Any fraction above 0 shows at least a sliver."""
        full, sliver = "#|" if self.terminal.ascii else "▆▖"
        return full * round(width * min(fraction, 1)) or sliver if fraction > 0 else ""


def beside(left: Sequence[Row], right: Sequence[Row], left_width: int) -> list[Row]:
    """Put two blocks of rows side by side."""
    return [
        (*one, (" " * (left_width + GAP - sum(cell_len(text) for text, _ in one)), ""), *other)
        for one, other in zip_longest(left, right, fillvalue=BLANK)
    ]


def spaced(blocks: Iterable[Sequence[Row]]) -> list[Row]:
    """Join the blocks that have rows, with a blank line between them."""
    return [row for block in blocks if block for row in (BLANK, *block)][1:]


def notice(title: str, message: str, layout: TextLayout, height: int) -> PaneContent:
    """Centre a message in a pane that has nothing to plot."""
    lines = layout.wrapped(message, max(1, min(layout.width - 2, 56)))
    style = palette(layout.terminal).muted
    rows = [((" " * ((layout.width - cell_len(line)) // 2) + line, style),) for line in lines]
    above = [BLANK] * ((height - len(rows)) // 2)
    return PaneContent(title, tuple([*above, *rows, *[BLANK] * height][: max(height, 0)]))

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
    terminal: TerminalStyle
    width: int

    def text(self, text: str) -> str:
        """As it will be shown, so that it can be measured."""
        return to_ascii(printable(text)) if self.terminal.ascii else printable(text)

    def wrapped(self, text: str, width: int) -> list[str]:
        width = max(width, 2)
        lines = textwrap.wrap(self.text(" ".join(text.split())), width, break_on_hyphens=False)
        return [part for line in lines for part in chop_cells(line, width)]

    def paragraph(self, text: str, style: str = "") -> list[Row]:
        return [((line, style),) for line in self.wrapped(text, self.width)]

    def labelled(self, label: Span, texts: Iterable[Span], indent: int = LABEL_WIDTH) -> list[Row]:
        """Paragraphs that hang beside a label."""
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
        title, line = self.truncate(title, self.width - 4), "-" if self.terminal.ascii else "─"
        rest = line * (self.width - cell_len(title) - 4)
        return (f"{line * 2} ", "dim"), (title, "bold"), (f" {rest}", "dim")

    def titled(self, picture: PaneContent) -> list[Row]:
        rows = list(picture.rows)
        while rows and not "".join(text for text, _ in rows[-1]).strip():
            rows.pop()
        return [self.heading(picture.title), *rows]

    def table(
        self, header: Sequence[str], rows: Sequence[Sequence[Span]], left: int = 1
    ) -> list[Row]:
        """The first `left` columns hold names, which give way if need be; the rest hold numbers."""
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
        text, mark = self.text(text), self.text("…")
        if cell_len(text) <= width:
            return text
        return set_cell_size(text, max(width - len(mark), 0)) + mark[: max(width, 0)]

    def bar(self, fraction: float, width: int) -> str:
        """So much of a width. A sliver shows that there is anything at all."""
        full, sliver = "#|" if self.terminal.ascii else "▆▖"
        return full * round(width * min(fraction, 1)) or sliver if fraction > 0 else ""


def beside(left: Sequence[Row], right: Sequence[Row], left_width: int) -> list[Row]:
    return [
        (*one, (" " * (left_width + GAP - sum(cell_len(text) for text, _ in one)), ""), *other)
        for one, other in zip_longest(left, right, fillvalue=BLANK)
    ]


def spaced(blocks: Iterable[Sequence[Row]]) -> list[Row]:
    """The blocks that have rows, with a blank line between them."""
    return [row for block in blocks if block for row in (BLANK, *block)][1:]


def notice(title: str, message: str, page: TextLayout, height: int) -> PaneContent:
    """In place of a plot that has nothing to show."""
    lines = page.wrapped(message, max(1, min(page.width - 2, 56)))
    style = palette(page.terminal).muted
    rows = [((" " * ((page.width - cell_len(line)) // 2) + line, style),) for line in lines]
    above = [BLANK] * ((height - len(rows)) // 2)
    return PaneContent(title, tuple([*above, *rows, *[BLANK] * height][: max(height, 0)]))

"""The data pane: how the table was read and split, and a line for each column."""

from dataclasses import dataclass

import numpy as np
from rich.cells import cell_len, set_cell_size

from fitscope.solvers.common.formatting import count, number

from ...plots.content import PaneContent, Row, Span
from ...plots.text_layout import BLANK, TextLayout
from ..context import ViewContext
from ..sampling import sample_rows
from .bins import bins_for, category_counts
from .values import (
    ColumnData,
    column_items,
    selected_index,
    table_columns,
    without_outliers,
)

PAGE_COLUMNS = 100
MIN_WIDE_WIDTH, MIN_SPACIOUS_WIDTH = 64, 90
SPARKLINE_ROWS = 2000
BLOCKS, ASCII_BLOCKS = " ▁▂▃▄▅▆▇", " ..::||#"


@dataclass(frozen=True)
class Listing:
    """The pane's rows, with a line for each of a page of columns from row `top` on."""

    rows: tuple[Row, ...]
    top: int
    page: range


def data_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    """Draw the sizes of the sets, the warnings, a line for each column, and the reader's notes."""
    listed, index, items = listing(context, width), selected_index(context), column_items(context)
    rows, focus = list(listed.rows), listed.top + index - listed.page.start
    _, (name, style), *rest = rows[focus]
    pointer = (context.palette.symbol("▸ ", "> "), "bold")
    rows[focus] = (pointer, (name, f"reverse {style}".strip()), *rest)
    at = items.index(context.options.selected)
    moves = {}
    if len(table_columns(context)) > height:  # left and right go a screenful at a time
        jump = max(height - 2, 1)
        moves = {"left": items[max(at - jump, 0)], "right": items[min(at + jump, len(items) - 1)]}
        moves |= {
            way: items[to] for way, to in (("up", at - 1), ("down", at + 1)) if 0 <= to < len(items)
        }
    return PaneContent(
        context.prepared.source.title,
        tuple(rows),
        # Until a column is chosen, what stands above the list stays in sight.
        focus_row=focus if context.options.selected else 0,
        items=items,
        moves=moves,
        targets=tuple(
            (0, listed.top + line, width, 1, items[at + each - index])
            for line, each in enumerate(listed.page)
        ),
    )


def listing(context: ViewContext, width: int) -> Listing:
    """Lay out the page of columns that holds the selected one."""
    first = selected_index(context) // PAGE_COLUMNS * PAGE_COLUMNS
    layout = context.text_layout(width)
    return context.cached("listing", (first, layout), lambda: _listing(context, first, layout))


def _listing(context: ViewContext, first: int, layout: TextLayout) -> Listing:
    prepared, source, colours = context.prepared, context.prepared.source, context.palette
    columns = table_columns(context)
    split = ", ".join(f"{prepared.sizes[name]:,} {name}" for name in prepared.sets)
    dropped = f"; {source.dropped_rows:,} more left out" if source.dropped_rows else ""
    head = layout.paragraph(f"{count(source.n_rows, 'row')}: {split}{dropped}.", "bold")
    if source.n_rows > len(source.data):
        head += layout.paragraph(f"Streamed; {len(source.data):,} are shown.", "dim")
    head += layout.paragraph(f"The target is {source.data.target.name}, for {source.data.task}.")
    if source.weights_name and (weights := source.data.sample_weight) is not None:
        head += layout.paragraph(
            f"Each row is weighted by {source.weights_name}. The weights sum to "
            f"{number(weights.sum(), 6)}. This view counts each row once."
        )
    head += [row for text in prepared.warnings for row in layout.paragraph(text, colours.warning)]

    page = range(first, min(first + PAGE_COLUMNS, len(columns)))
    if len(page) < len(columns):
        where = f"Columns {first + 1:,} to {page.stop:,} of {len(columns):,}."
        head += layout.paragraph(where, colours.muted)
    table = _table(columns[page.start : page.stop], context, layout)
    if more := len(columns) - page.stop:
        table += layout.paragraph(f"… and {count(more, 'more column')}.", colours.muted)
    notes = [row for note in source.notes for row in layout.paragraph(note, colours.muted)]
    return Listing((*head, *table, *[BLANK] * bool(notes), *notes), len(head) + 1, page)


def _table(columns: list[ColumnData], context: ViewContext, layout: TextLayout) -> list[Row]:
    """Lay out a heading and the columns. A narrow table has no summary, and only unusual roles."""
    colours, is_wide = context.palette, layout.width >= MIN_WIDE_WIDTH
    styles = {"target": f"bold {colours.accent}".strip(), "feature": "", "ignored": colours.muted}
    styles |= {"weights": colours.accent, "text": ""}
    reports = [column.report for column in columns]
    roles = ["left out" if report.role == "ignored" else report.role for report in reports]
    kinds = [r.kind if is_wide or r.role in ("feature", "ignored") else r.role for r in reports]
    fields = [["role", *roles]] * is_wide + [["type", *kinds]]
    missing = ["missing" if is_wide else "miss.", *(f"{report.missing:,}" for report in reports)]
    has_missing = is_wide or any(report.missing for report in reports)
    gap, n_bars = (2, 12) if layout.width >= MIN_SPACIOUS_WIDTH else (1, 9 if is_wide else 8)
    sizes = [min(max(map(len, field)), 10 if is_wide else 8) + gap for field in fields]
    missing_size = (max(map(len, missing)) + gap) * has_missing
    room = layout.width // 4 if is_wide else layout.width - 2 - sum(sizes) - missing_size - 9
    longest = max(cell_len(layout.text(name)) for name in ("column", *(r.name for r in reports)))
    name_size = min(longest, max(room, 6))
    rest = layout.width - 2 - name_size - sum(sizes) - missing_size - gap
    n_bars = n_bars if is_wide else min(max(rest, n_bars), 16)

    def padded(text: str, size: int) -> str:
        return set_cell_size(layout.truncate(text, size), size)

    rows: list[Row] = []
    for line, column in enumerate((None, *columns)):
        style = styles[column.report.role] if column else colours.muted
        spans: list[Span] = [
            ("  ", ""),
            (padded(column.name if column else "column", name_size), style),
        ]
        spans += [
            (" " * gap + padded(field[line], size - gap), style)
            for field, size in zip(fields, sizes, strict=True)
        ]
        is_missing = column and column.report.missing
        spans += [
            (missing[line].rjust(missing_size), colours.warning if is_missing else colours.muted)
        ] * has_missing
        is_text = column and column.report.role == "text"
        if column is None:
            picture = padded("histogram" if n_bars > 8 else "values", n_bars), style
        elif column.is_left_out:
            picture = padded("" if is_wide or is_text else "left out", n_bars), style
        else:
            picture = _sparkline(column, n_bars, layout), colours.accent
        room = rest - n_bars - gap
        summary = layout.truncate(_summary(column, room) if column and is_wide else "summary", room)
        spans += [(" " * gap, ""), picture, *[(" " * gap + summary, colours.muted)] * is_wide]
        rows.append(tuple(spans))
    return rows


def _sparkline(column: ColumnData, n_bars: int, layout: TextLayout) -> str:
    """Draw a histogram on one line, from a sample of a long column."""
    values = column.values[sample_rows(len(column.values), SPARKLINE_ROWS)]
    values = values[~np.isnan(values)]
    if not len(values):
        return " " * n_bars
    if column.categories:
        counts = np.sort(category_counts(column))[::-1][:n_bars]
    elif (bins := bins_for(inner := without_outliers(values), n_bars)).is_discrete:
        counts = bins.counts(inner)
    else:
        fractions = (inner / 2 - inner.min() / 2) / (inner.max() / 2 - inner.min() / 2)
        counts = np.histogram(fractions, n_bars)[0]
    blocks = ASCII_BLOCKS if layout.terminal.ascii else BLOCKS
    levels = np.ceil(counts / counts.max() * (len(blocks) - 1)).astype(int)
    return "".join(blocks[level] for level in levels).ljust(n_bars)


def _summary(column: ColumnData, width: int) -> str:
    if column.is_left_out:
        return column.reason
    if column.categories:
        order = np.argsort(-category_counts(column), kind="stable")
        names = ", ".join(column.categories[code] for code in order[:40])
        return names if len(order) <= 3 else f"{len(order):,} values: {names}"
    if not len(values := column.known):
        return ""
    low, high, mean = map(column.text, (values.min(), values.max(), values.mean()))
    whole = f"{low} to {high}, mean {mean}"
    return whole if len(whole) <= width else f"{low} to {high}"

"""The rows pane: the table itself, one screenful at a time."""

from collections.abc import Callable
from functools import cache

import numpy as np
from rich.cells import cell_len

from fitscope.presets.preparation import PreparedExperiment
from fitscope.solvers.common.data import Ints
from fitscope.solvers.common.formatting import count

from ...plots.content import Item, PaneContent, Row, Span
from ...plots.text import crop
from ...plots.text_layout import GAP, TextLayout
from ..context import ViewContext
from .values import ColumnData, selected_index, table_columns

MAX_CELL_WIDTH = 24


def rows_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    """Draw the rows around the selected cell. An item is a column's number and a row's."""
    depends_on = context.options.selected, context.options.terminal, width, height
    return context.cached("rows", depends_on, lambda: _draw(context, width, height))


def _draw(context: ViewContext, width: int, height: int) -> PaneContent:
    prepared, selected, colours = context.prepared, context.options.selected, context.palette
    layout, columns, n_rows = (
        context.text_layout(width),
        table_columns(context),
        len(prepared.source.data),
    )
    used = [index for index, column in enumerate(columns) if not column.is_left_out]
    column = selected_index(context)
    at = min(int(np.searchsorted(used, column)), len(used) - 1)
    row, page = min(selected[1], n_rows - 1) if selected[1:] else 0, max(height - 1, 1)
    first = max(min(row // page * page, n_rows - page), 0)
    shown = range(first, min(first + page, n_rows))

    def item(to_column: int, to_row: int) -> Item:
        return selected if (to_column, to_row) == (column, row) else (to_column, to_row)

    sets = [name if width >= 50 else name.replace("validation", "val.") for name in prepared.rows]
    pointer, set_width = colours.symbol("▸", ">"), max(map(len, sets))
    set_of = context.cached("sets of rows", None, lambda: _set_numbers(prepared))
    numbers = [f"{pointer * (r == row)}{r + 1:,}" for r in shown]
    fixed = [
        _aligned(["row", *numbers], layout, len(f"{n_rows:,}") + 1, right=True),
        _aligned(["set", *(sets[set_of[r]] for r in shown)], layout, set_width),
    ]
    left = sum(cell_len(texts[0]) + GAP for texts in fixed) - GAP

    @cache
    def texts_of(position: int) -> list[str]:
        each = columns[used[position]]
        texts = [each.name, *(_cell(each, r, prepared) for r in shown)]
        return _aligned(texts, layout, 0, right=not each.categories)

    has_scrollbar = n_rows > page and width >= 50
    visible = _visible(at, len(used), width - left - 2 * has_scrollbar, texts_of)
    rows: list[Row] = []
    for line, number in enumerate((None, *shown)):
        spans: list[Span] = [
            (fixed[0][line], colours.muted),
            (f"  {fixed[1][line]}", colours.muted),
        ]
        for position in visible:
            each = columns[used[position]]
            style = colours.accent if each.report.role == "target" else ""
            if number is not None and np.isnan(each.values[number]):
                style = colours.warning
            style = f"bold {style}".strip() if number is None else style
            style = f"reverse {style}".strip() if (position, number) == (at, row) else style
            spans += (" " * GAP, ""), (texts_of(position)[line], style)
        rows.append(tuple(spans))

    targets = []
    if has_scrollbar:  # a click on it goes to any part of a long table
        for line, to_row in enumerate(
            np.linspace(0, n_rows - 1, page).round().astype(int).tolist()
        ):
            is_thumb = line == round(row / (n_rows - 1) * (page - 1))
            bar = colours.symbol("┃", "#") if is_thumb else colours.symbol("│", "|")
            end = (f" {bar}", colours.strong if is_thumb else colours.faint)
            rows[line + 1] = (*crop(rows[line + 1], width - 2, pad=True), end)
            targets.append((width - 2, line + 1, 2, 1, item(column, to_row)))
    for position in visible:
        size = min(cell_len(texts_of(position)[0]) + GAP, width - 2 * has_scrollbar - left)
        targets += [(left, r - first + 1, size, 1, item(used[position], r)) for r in shown]
        left += size

    title = f"Rows {first + 1:,} to {shown[-1] + 1:,} of {n_rows:,}"
    n_hidden = len(used) - len(visible)
    moves = {
        "left": item(used[max(at - 1, 0)], row),
        "right": item(used[min(at + 1, len(used) - 1)], row),
        "up": item(column, (row - 1) % n_rows),
        "down": item(column, (row + 1) % n_rows),
    }
    return PaneContent(
        title,
        tuple(rows),
        items=tuple(item(column, r) for r in shown),
        moves=moves,
        targets=tuple(targets),
        hint=f"←→ {count(n_hidden, 'more column')}" * bool(n_hidden),
    )


def _set_numbers(prepared: PreparedExperiment) -> Ints:
    numbers = np.zeros(len(prepared.source.data), np.int64)
    for number, rows in enumerate(prepared.rows.values()):
        numbers[rows] = number
    return numbers


def _cell(column: ColumnData, row: int, prepared: PreparedExperiment) -> str:
    value = column.values[row]
    is_generated = prepared.source.draw is not None and not column.categories
    return f"{value:.3f}" if is_generated and not np.isnan(value) else column.cell(value)


def _aligned(
    texts: list[str], layout: TextLayout, min_width: int, *, right: bool = False
) -> list[str]:
    """Pad a column's texts to one width."""
    texts = [layout.truncate(text, MAX_CELL_WIDTH) for text in texts]
    width = max(min_width, *map(cell_len, texts))
    paddings = (" " * (width - cell_len(text)) for text in texts)
    return [pad + text if right else text + pad for text, pad in zip(texts, paddings, strict=True)]


def _visible(at: int, n_columns: int, room: int, texts_of: Callable[[int], list[str]]) -> range:
    """Return the columns that fit: the selected one, then those before it, then those after."""

    def size(position: int) -> int:
        return cell_len(texts_of(position)[0]) + GAP

    start, stop, room = at, at + 1, room - size(at)
    while start > 0 and size(start - 1) <= room:
        start, room = start - 1, room - size(start - 1)
    while stop < n_columns and size(stop) <= room:
        stop, room = stop + 1, room - size(stop)
    return range(start, stop)

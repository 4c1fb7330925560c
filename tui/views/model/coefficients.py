"""A finished linear model's coefficients, with their standard errors, p-values and intervals."""

from fitscope.solvers.core.capabilities import Weights
from fitscope.solvers.linear.inference.table import LEVEL, Inference

from ...plots.content import Item, PaneContent
from ...plots.text_layout import GAP
from ..context import ViewContext
from . import intervals
from .coefficient_text import HEADINGS, P_VALUE, TableText, describe_tests, table_notes, table_text
from .diagram import Diagram, shortened
from .equation import equation_lines, outputs
from .paging import chosen_index, page_items
from .weight_bars import MIN_BAR_WIDTH, bar_notes, draw_bars

TITLE = "Coefficients"
DIGITS = 5, 4
MIN_TABLE_WIDTH = 64  # for every column
TRANSPOSED = (*HEADINGS[:-1], f"{LEVEL:.0%} from", "to")
TRANSPOSED_ROWS = len(TRANSPOSED) + 4  # with the names, the equation and two blank rows


def table_height(n_terms: int, width: int) -> int | None:
    """Return the least height that shows the whole table, or None if the width is too small."""
    if n_terms == 1:  # the fit keeps the room, and its title has the equation
        return 4 if width >= MIN_TABLE_WIDTH else TRANSPOSED_ROWS + 3
    # The equation, the headings, the intercept and two lines of notes.
    return n_terms + 5 if width >= MIN_TABLE_WIDTH else None


def coefficients_pane(
    context: ViewContext,
    inference: Inference,
    weights: Weights,
    size: tuple[int, int],
    selected: Item,
) -> PaneContent:
    """Draw a page of the table. Notes that do not fit under it have the last page."""
    width, height = size
    diagram, n_rows = Diagram(context, width, height), len(inference.names)
    link = outputs(context, weights)[0][1]
    notes = [f"{link}."] * bool(link) + table_notes(inference)
    if n_rows == 2 and width < MIN_TABLE_WIDTH and height > TRANSPOSED_ROWS:
        return _transposed(diagram, context, inference, notes)

    spare = height - 1 - n_rows  # the lines that the whole table and its headings leave
    equation = equation_lines(context, 0, width, 1 + (spare >= 6)) if spare > bool(notes) else []
    max_lines = spare - len(equation) if spare >= 0 else height // 6
    lines, has_every_note = _fitting(diagram, notes, max_lines)
    per_page = max(1, height - 1 - len(equation) - len(lines))
    n_pages = -(-n_rows // per_page) + (not has_every_note)
    page = chosen_index(selected, n_pages)
    captions = [f"page {page + 1:,} of {n_pages:,}"] * (n_pages > 1) + [describe_tests(inference)]

    if shown := range(n_rows)[page * per_page : (page + 1) * per_page]:
        table = table_text(inference, shown, diagram.layout, DIGITS)
        spare -= len(equation) + len(lines)
        plot_height = n_rows - 1 + intervals.EXTRA_ROWS
        has_plot = spare > plot_height and width >= MIN_TABLE_WIDTH
        gap = int(spare - has_plot * (plot_height + 1) >= 2 - has_plot)
        diagram.text(0, 0, equation, "bold")
        row = _draw_table(diagram, table, len(equation) + gap)
        # Under aliasing, the table has other weights than the model's own.
        has_bars = width - table.width >= MIN_BAR_WIDTH and not inference.aliased
        terms = range(max(shown.start - 1, 0), shown.stop - 1)
        if has_bars and terms and n_rows > 2:
            span, rows = range(table.width + GAP, width), range(row - len(terms), row)
            draw_bars(diagram, context, weights, 0, terms, span, rows)
            notes += bar_notes(context, weights)
        if has_plot:
            intervals.draw_intervals(diagram, context, inference, table.name_width, row + 1)
            row += plot_height + 1
        lines, _ = _fitting(diagram, notes, min(height - row, max_lines))
        diagram.text(0, row + gap * (row + len(lines) < height), lines, context.palette.muted)
    else:
        _draw_notes(diagram, context, notes)
    return diagram.render(TITLE, " · ".join(captions), page_items(n_pages))


def _draw_table(diagram: Diagram, table: TableText, top: int) -> int:
    """Write the headings and the rows, and return the next free row."""
    rows = [("term", HEADINGS, False), *table.rows]
    for row, (name, cells, is_significant) in enumerate(rows, top):
        style = "" if row > top and cells[1] else diagram.palette.muted
        diagram.text(0, row, shortened(diagram.layout, name, table.name_width), style)
        right = table.name_width - 1
        for column, width in table.widths.items():
            right += GAP + width
            text = cells[column].rstrip()
            own = _highlight(diagram) if is_significant and column == P_VALUE else style
            diagram.text(right - len(cells[column]) + len(text), row, text, own, "right")
    return top + len(rows)


def _transposed(
    diagram: Diagram, context: ViewContext, inference: Inference, notes: list[str]
) -> PaneContent:
    """Give the intercept and a single term a column each, which leaves room for the fit."""
    muted, top = context.palette.muted, 2
    diagram.text(0, 0, equation_lines(context, 0, diagram.width, 1), "bold")
    diagram.text(0, top + 1, TRANSPOSED, muted)
    left = max(map(len, TRANSPOSED))
    width = (diagram.width - left) // 2
    table = table_text(inference, range(2), diagram.layout, DIGITS[:1])
    for column, (name, cells, is_significant) in enumerate(table.rows, 1):
        right = left + column * width - 1
        diagram.text(right, top, shortened(diagram.layout, name, width - 1), muted, "right")
        for row, text in enumerate((*cells[:-1], *cells[-1].split(" to "))):
            style = _highlight(diagram) if is_significant and row == P_VALUE else ""
            diagram.text(right, top + 1 + row, text.strip(), style, "right")
    lines, _ = _fitting(diagram, notes, diagram.height - TRANSPOSED_ROWS)
    diagram.text(0, TRANSPOSED_ROWS, lines, muted)
    return diagram.render(TITLE, describe_tests(inference))


def _draw_notes(diagram: Diagram, context: ViewContext, notes: list[str]) -> None:
    equation = equation_lines(context, 0, diagram.width, max(1, diagram.height // 6))
    diagram.text(0, 0, equation, "bold")
    row = len(equation) + 1
    for note in notes:
        row = diagram.paragraph(row, note)


def _highlight(diagram: Diagram) -> str:
    return f"bold {diagram.palette.good}".strip()


def _fitting(diagram: Diagram, notes: list[str], max_lines: int) -> tuple[list[str], bool]:
    """Wrap as many whole sentences as fit, and say whether that is all of them."""
    for n_notes in range(len(notes), 0, -1):
        lines = diagram.layout.wrapped(" ".join(notes[:n_notes]), diagram.width)
        if len(lines) <= max_lines:
            return lines, n_notes == len(notes)
    return [], not notes

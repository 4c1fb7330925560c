"""An SVM's support vectors: a list with their multipliers, and the chosen one on the fit."""

from dataclasses import replace

import numpy as np

from fitscope.solvers.common.data import Ints
from fitscope.solvers.common.formatting import count, number
from fitscope.solvers.core.capabilities import Support

from ...plots.chart import Chart
from ...plots.content import Item, PaneContent
from ..context import ViewContext
from ..fit.feature_slice import FeatureSlice
from ..formatting import cell_text
from .diagram import Diagram
from .equation import equations
from .marking import mark_rows, marked_class, positions
from .paging import OVERVIEW, chosen_index, page_around

ROW_WIDTH, TARGET_WIDTH, COLUMN_WIDTH, ALPHA_WIDTH, MIN_BAR_WIDTH = 7, 13, 11, 9, 8


def support_pane(context: ViewContext, support: Support, width: int, height: int) -> PaneContent:
    """List the support vectors around the chosen one, largest multiplier first."""
    diagram, train, palette = (
        Diagram(context, width, height),
        context.prepared.train,
        context.palette,
    )
    formulas, top, order = equations(context, 2), 0, _ranked(support)
    if len(formulas) == 1:
        top = diagram.paragraph(0, formulas[0], "bold")
    bounded = int(np.count_nonzero(support.multipliers >= support.box))
    note = (
        f"{len(order):,} of {count(len(train), 'row')} are support vectors; "
        f"{bounded:,} have α at the bound C = {number(support.box)}."
    )
    top = diagram.paragraph(top, note) + (height > 13)
    items: list[Item] = [(OVERVIEW, 0)] * bool(formulas)
    if not len(order):
        return diagram.render("Support vectors", items=[*items, (0,)] * bool(items))

    start = ROW_WIDTH + TARGET_WIDTH
    columns = train.columns[: max(0, (width - start - ALPHA_WIDTH - MIN_BAR_WIDTH) // COLUMN_WIDTH)]
    edges = [start + COLUMN_WIDTH * (i + 1) - 2 for i in range(len(columns))]
    bar_left = start + COLUMN_WIDTH * len(columns) + ALPHA_WIDTH
    truncate = diagram.layout.truncate
    diagram.text(0, top, "row", palette.muted)
    diagram.text(ROW_WIDTH, top, truncate(train.target.name, TARGET_WIDTH), palette.muted)
    for edge, column in zip(edges, columns, strict=True):
        diagram.text(edge, top, truncate(column.name, COLUMN_WIDTH - 1), palette.muted, "right")
    diagram.text(bar_left - 2, top, "α", palette.muted, "right")

    chosen = chosen_index(context.options.selected, len(order))
    page = page_around(chosen, len(order), height - top - 1)
    lines, alphas = range(top + 1, top + 1 + len(page)), support.multipliers[order[page]]
    for line, index, alpha in zip(lines, page, alphas, strict=True):
        row, emphasis = support.rows[order[index]], "reverse" * (index == chosen)
        diagram.text(0, line, str(context.prepared.rows["train"][row] + 1), emphasis)
        target, style = cell_text(train.y[row], train.target), ""
        if train.n_classes:
            target, style = marked_class(context, int(train.y[row]))
        diagram.text(ROW_WIDTH, line, truncate(target, TARGET_WIDTH), style)
        for edge, value, column in zip(edges, train.X[row], columns, strict=False):
            diagram.text(
                edge, line, truncate(cell_text(value, column), COLUMN_WIDTH - 1), "", "right"
            )
        diagram.text(bar_left - 2, line, number(alpha, 3), emphasis, "right")
        diagram.target(0, line, width, 1, (index,))
    ends = bar_left + max(width - bar_left, 0) * alphas / support.multipliers.max()
    diagram.bars([bar_left] * len(page), ends.tolist(), lines, palette.accent)

    last, size = len(order) - 1, len(page)
    steps = {"up": -1, "down": 1, "left": -size, "right": size}
    moves: dict[str, Item] = {key: (max(0, min(chosen + n, last)),) for key, n in steps.items()}
    caption, hint = f"{chosen + 1:,} of {len(order):,}", ""
    if items and not chosen:
        moves["up"], hint = items[0], "↑ weights"
    content = diagram.render("Support vectors", caption, [(index,) for index in page], moves)
    return replace(content, hint=hint)


def mark_support_vector(
    support: Support, chart: Chart, context: ViewContext, slice_: FeatureSlice
) -> None:
    """Point to the chosen support vector with its multiplier."""
    if not len(order := _ranked(support)):
        return
    chosen = order[[chosen_index(context.options.selected, len(order))]]
    rows, alpha = support.rows[chosen], number(support.multipliers[chosen[0]], 3)
    mark_rows(chart, context, slice_, rows, highlighted=True)
    x, y = positions(context, slice_, rows)
    across, cell = float(chart.x.fraction(x)[0]), 1 / (chart.columns - 1)
    if across < 0.5:
        chart.text(chart.x.value(across + cell), y[0], f"← α = {alpha}", "bold reverse")
    else:
        chart.text(
            chart.x.value(across - cell), y[0], f"α = {alpha} →", "bold reverse", align="right"
        )


def _ranked(support: Support) -> Ints:
    return np.argsort(-support.multipliers, kind="stable")

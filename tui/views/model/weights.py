"""A linear model's equation, with a bar for each weight, or its table once the run has ended."""

from typing import NamedTuple

import numpy as np

from fitscope.solvers.common.formatting import number
from fitscope.solvers.core.capabilities import Weights
from fitscope.solvers.linear.inference.table import Inference
from fitscope.solvers.linear.inference.validity import NoInferenceError, is_regression_model

from ...plots.content import Item, PaneContent
from ..context import ViewContext
from ..inference import expects_inference, inference_of
from .coefficients import coefficients_pane, table_height
from .diagram import Diagram, shortened
from .equation import MAX_IN_EQUATION, equation_lines, outputs
from .paging import chosen_index, page_items
from .weight_bars import MIN_BAR_WIDTH, bar_notes, draw_bars

MIN_COLUMN_WIDTH, COLUMN_GAP, VALUE_WIDTH = 35, 3, 10
MAX_PITCH = 3
TOO_TALL = 10_000  # for any terminal


class _Page(NamedTuple):
    outputs: range
    terms: range
    n_columns: int


def rows_needed(context: ViewContext, weights: Weights, width: int) -> int:
    """Return the height in which one column shows every weight, or the table that will follow."""
    n_outputs, n_terms = weights.coefficients.shape
    if expects_inference(context):
        return table_height(n_terms, width) or TOO_TALL
    each = len(equation_lines(context, 0, width, MAX_IN_EQUATION)) + n_terms
    return int(n_outputs * each + 1) + len(_note_lines(context, weights, width))


def weights_pane(
    context: ViewContext, weights: Weights, width: int, height: int, selected: Item
) -> PaneContent:
    """Draw the coefficient table if there is one, and otherwise the weights with the reason."""
    model = context.model
    # Runs side by side are compared by their bars, which every one of them has.
    if (
        model.status == "running"
        or context.options.is_panel
        or not is_regression_model(model.settings)
    ):
        return bars_pane(context, weights, width, height, selected)
    if isinstance(inference := inference_of(context), Inference):
        return coefficients_pane(context, inference, weights, (width, height), selected)
    return bars_pane(context, weights, width, height, selected, inference)


def bars_pane(
    context: ViewContext,
    weights: Weights,
    width: int,
    height: int,
    selected: Item,
    reason: NoInferenceError | None = None,
) -> PaneContent:
    """Draw a page of the weights: those of several outputs, or some of one output's."""
    diagram, (n_outputs, n_terms) = Diagram(context, width, height), weights.coefficients.shape
    notes = _note_lines(context, weights, width)[: max(1, height // 4)]
    room = height - len(notes)
    max_lines = max(1, height // 6, min(room // n_outputs - n_terms, 3))
    each = max_lines
    if n_outputs <= height:  # more cannot share a page, and would be slow to measure
        each = max(len(equation_lines(context, i, width, max_lines)) for i in range(n_outputs))
    pages = _pages(n_outputs, n_terms, _max_columns(context, width), room, each)
    page = pages[chosen_index(selected, len(pages))]
    n_rows = -(-len(page.terms) // page.n_columns)
    pitch = max(1, min((room // len(page.outputs) - each - 1) // n_rows, MAX_PITCH))
    is_spaced = len(page.outputs) * (each + n_rows * pitch + 1) <= room

    row = 0
    for output in page.outputs:
        for line in equation_lines(context, output, width, max_lines):
            diagram.text(0, row, line, "bold")
            row += 1
        row += pitch > 1
        column_width = (width + COLUMN_GAP) // page.n_columns
        for column in range(page.n_columns):
            terms = page.terms[column * n_rows : (column + 1) * n_rows]
            rows = range(row, row + pitch * len(terms), pitch)
            span = range(column * column_width, (column + 1) * column_width - COLUMN_GAP)
            _draw_weights(diagram, context, weights, output, terms, span, rows)
        row += pitch * (n_rows - 1) + 1 + is_spaced
    captions = [f"page {pages.index(page) + 1:,} of {len(pages):,}"] * (len(pages) > 1)
    if reason:
        whole = diagram.layout.wrapped(str(reason), width)
        if row + len(notes) + len(whole) <= height:
            notes += whole
        else:
            brief = f"no standard errors: {reason.cause}"
            fits = len(" · ".join([*captions, brief])) <= width - 2
            captions.append(brief if fits else f"no SE: {reason.cause}")
    for offset, line in enumerate(notes):
        diagram.text(0, row + offset, line, context.palette.muted)
    return diagram.render("Weights", " · ".join(captions), page_items(len(pages)))


def _max_columns(context: ViewContext, width: int) -> int:
    """Return the most columns that fit, and in which the shortened names still differ."""
    layout, names = context.text_layout(width), context.model.terms

    def most() -> int:
        fitting = min((width + COLUMN_GAP) // (MIN_COLUMN_WIDTH + COLUMN_GAP), len(names))
        for n_columns in range(fitting, 1, -1):
            room = _room_for_names((width + COLUMN_GAP) // n_columns - COLUMN_GAP)
            if len({shortened(layout, name, room) for name in names}) == len(names):
                return n_columns
        return 1

    return context.cached("weight columns", layout, most)


def _room_for_names(column_width: int) -> int:
    return max(column_width - VALUE_WIDTH - MIN_BAR_WIDTH - 2, 3)


def _pages(n_outputs: int, n_terms: int, most: int, room: int, equation_rows: int) -> list[_Page]:
    """Use as few columns as show everything, and further pages when even the `most` do not."""
    for n_columns in range(1, most + 1):
        if (at_once := room // (equation_rows - (-n_terms // n_columns))) >= n_outputs:
            break
    size, at_once = max(1, (room - equation_rows) * n_columns), max(at_once, 1)
    return [
        _Page(
            range(n_outputs)[output : output + at_once],
            range(n_terms)[term : term + size],
            n_columns,
        )
        for output in range(0, n_outputs, at_once)
        for term in range(0, n_terms, size)
    ]


def _note_lines(context: ViewContext, weights: Weights, width: int) -> list[str]:
    zeros, total = np.count_nonzero(weights.coefficients == 0), weights.coefficients.size
    verb = "is" if zeros == 1 else "are"
    notes = [f"{zeros:,} of {total:,} weights {verb} exactly zero." * bool(zeros and total > 1)]
    notes += [outputs(context, weights)[-1][1], *bar_notes(context, weights)]
    return context.text_layout(width).wrapped(" ".join(notes), width)


def _draw_weights(
    diagram: Diagram,
    context: ViewContext,
    weights: Weights,
    output: int,
    terms: range,
    span: range,
    rows: range,
) -> None:
    """Draw the weights' bars, labelled in the data's own units."""
    if not terms:
        return
    names = context.model.terms
    longest = max(len(diagram.layout.text(name)) for name in names)
    name_width = min(longest, _room_for_names(len(span)))
    left = span.start + name_width + VALUE_WIDTH + 2
    for row, term in zip(rows, terms, strict=True):
        value = weights.coefficients[output, term]
        style = "" if value else context.palette.muted
        diagram.text(span.start, row, shortened(diagram.layout, names[term], name_width), style)
        diagram.text(left - 2, row, number(value) if value else "zero", style, "right")
    draw_bars(diagram, context, weights, output, terms, range(left, span.stop), rows)

"""A linear model's equation, with a bar for each weight."""

from functools import partial
from typing import NamedTuple

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.common.formatting import number
from fitscope.solvers.core.capabilities import Weights

from ...plots.content import Item, PaneContent
from ...plots.palette import NEGATIVE, POSITIVE
from ...plots.text_layout import TextLayout
from ..context import ViewContext
from .diagram import Diagram, shortened
from .equation import equations, outputs
from .paging import chosen_index, page_items

MAX_IN_EQUATION = 12
MIN_COLUMN_WIDTH, COLUMN_GAP, VALUE_WIDTH, MIN_BAR_WIDTH = 35, 3, 10, 10
MAX_PITCH = 3


class _Page(NamedTuple):
    outputs: range
    terms: range
    n_columns: int


def rows_needed(context: ViewContext, weights: Weights, width: int) -> int:
    """Return the height in which one column shows every weight."""
    n_outputs, n_terms = weights.coefficients.shape
    each = len(_equation_lines(context, 0, width, MAX_IN_EQUATION)) + n_terms
    return int(n_outputs * each + 1) + len(_note_lines(context, weights, width))


def weights_pane(
    context: ViewContext, weights: Weights, width: int, height: int, selected: Item
) -> PaneContent:
    """Draw a page of the weights: those of several outputs, or some of one output's."""
    diagram, (n_outputs, n_terms) = Diagram(context, width, height), weights.coefficients.shape
    notes = _note_lines(context, weights, width)[: max(1, height // 4)]
    room = height - len(notes)
    max_lines = max(1, height // 6, min(room // n_outputs - n_terms, 3))
    each = max_lines
    if n_outputs <= height:  # more cannot share a page, and would be slow to measure
        each = max(len(_equation_lines(context, i, width, max_lines)) for i in range(n_outputs))
    pages = _pages(n_outputs, n_terms, _max_columns(context, width), room, each)
    page = pages[chosen_index(selected, len(pages))]
    n_rows = -(-len(page.terms) // page.n_columns)
    pitch = max(1, min((room // len(page.outputs) - each - 1) // n_rows, MAX_PITCH))
    is_spaced = len(page.outputs) * (each + n_rows * pitch + 1) <= room

    row = 0
    for output in page.outputs:
        for line in _equation_lines(context, output, width, max_lines):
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
    for offset, line in enumerate(notes):
        diagram.text(0, row + offset, line, context.palette.muted)
    caption = f"page {pages.index(page) + 1:,} of {len(pages):,}" * (len(pages) > 1)
    return diagram.render("Weights", caption, page_items(len(pages)))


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


def _equation_lines(context: ViewContext, output: int, width: int, max_lines: int) -> list[str]:
    """Wrap an equation, with as many terms as fit."""
    layout = context.text_layout(width)
    for n_terms in range(min(MAX_IN_EQUATION, len(context.model.preprocessor.terms)), -1, -1):
        written = context.cached_for_step(
            ("equations", n_terms), partial(equations, context, n_terms)
        )
        if len(lines := _wrapped(layout, written[output])) <= max_lines:
            break
    return lines[:max_lines]


def _wrapped(layout: TextLayout, equation: str) -> list[str]:
    """Wrap an equation, and keep each sign with its term."""
    if len(whole := layout.text(equation)) <= layout.width:
        return [whole]
    lines = layout.wrapped(equation, layout.width - 2)
    for index, line in enumerate(lines[:-1]):
        if line.endswith((" +", " −", " -")):
            lines[index], lines[index + 1] = lines[index][:-2], f"{line[-1]} {lines[index + 1]}"
    return lines


def _note_lines(context: ViewContext, weights: Weights, width: int) -> list[str]:
    zeros, total = np.count_nonzero(weights.coefficients == 0), weights.coefficients.size
    verb = "is" if zeros == 1 else "are"
    notes = [f"{zeros:,} of {total:,} weights {verb} exactly zero." * bool(zeros and total > 1)]
    notes.append(outputs(context, weights)[-1][1])
    if context.model.preprocessor.scale is not None:
        notes.append("Bars compare the scaled weights.")
    if earlier := _earlier_weights(context, weights):
        notes.append(f"{_earlier_marker(context)} {earlier[0]} run.")
    return context.text_layout(width).wrapped(" ".join(notes), width)


def _earlier_weights(context: ViewContext, weights: Weights) -> tuple[str, Floats] | None:
    """Return the weights of the last pinned run, or else the previous, if it has the same terms."""
    for trace in sorted(context.traces, key=lambda trace: trace.pinned)[::-1]:
        model = trace.model
        if model and model.status != "diverged" and model.terms == context.model.terms:
            other = model.own_weights
            if other and other.coefficients.shape == weights.coefficients.shape:
                return "pinned" if trace.pinned else "previous", other.coefficients
    return None


def _earlier_marker(context: ViewContext) -> str:
    return context.palette.symbol("◇", "o")


def _draw_weights(
    diagram: Diagram,
    context: ViewContext,
    weights: Weights,
    output: int,
    terms: range,
    span: range,
    rows: range,
) -> None:
    """Draw bars of the scaled weights from a zero line, labelled in the data's own units."""
    if not terms:
        return
    palette, names, scale = context.palette, context.model.terms, context.model.preprocessor.scale
    earlier = _earlier_weights(context, weights)
    both = np.array([weights.coefficients, *(earlier[1:] if earlier else ())])
    sizes = np.nan_to_num(both * (1 if scale is None else scale), nan=0, posinf=0, neginf=0)
    sizes /= np.abs(sizes).max() or 1
    longest = max(len(diagram.layout.text(name)) for name in names)
    name_width = min(longest, _room_for_names(len(span)))
    left = span.start + name_width + VALUE_WIDTH + 2
    low, high = min(sizes.min(), 0), max(sizes.max(), 0)
    per_unit = max(span.stop - left - 2, 0) / (high - low or 1)
    zero = left + int(np.ceil(-low * per_unit))
    for row, term in zip(rows, terms, strict=True):
        value = weights.coefficients[output, term]
        style = "" if value else palette.muted
        diagram.text(span.start, row, shortened(diagram.layout, names[term], name_width), style)
        diagram.text(left - 2, row, number(value) if value else "zero", style, "right")
        if earlier and (size := sizes[1, output, term]):
            column = zero + np.sign(size) * max(abs(size) * per_unit, 1)
            diagram.text(round(column), row, _earlier_marker(context), palette.strong)
    diagram.lines([[(zero, rows[0]), (zero, rows[-1])]], palette.faint)
    own = sizes[0, output, terms]
    for side, start, colour in ((own > 0, zero + 1, POSITIVE), (own < 0, zero, NEGATIVE)):
        ends, at = start + own[side] * per_unit, np.array(rows)[side]
        diagram.bars([start] * len(at), ends.tolist(), at.tolist(), palette.colour(colour))

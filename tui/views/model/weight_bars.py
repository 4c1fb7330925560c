"""Bars that compare a linear model's scaled weights, and those of an earlier run."""

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.core.capabilities import Weights

from ...plots.palette import NEGATIVE, POSITIVE
from ..context import ViewContext
from .diagram import Diagram

MIN_BAR_WIDTH = 10


def draw_bars(
    diagram: Diagram,
    context: ViewContext,
    weights: Weights,
    output: int,
    terms: range,
    span: range,
    rows: range,
) -> None:
    """Draw bars of the scaled weights from a zero line, in a span of columns."""
    palette, scale = context.palette, context.model.preprocessor.scale
    earlier = _earlier_weights(context, weights)
    both = np.array([weights.coefficients, *(earlier[1:] if earlier else ())])
    sizes = np.nan_to_num(both * (1 if scale is None else scale), nan=0, posinf=0, neginf=0)
    sizes /= np.abs(sizes).max() or 1
    low, high = min(sizes.min(), 0), max(sizes.max(), 0)
    per_unit = max(span.stop - span.start - 2, 0) / (high - low or 1)
    zero = span.start + int(np.ceil(-low * per_unit))
    for row, term in zip(rows, terms, strict=True):
        if earlier and (size := sizes[1, output, term]):
            column = zero + np.sign(size) * max(abs(size) * per_unit, 1)
            diagram.text(round(column), row, _earlier_marker(context), palette.strong)
    diagram.lines([[(zero, rows[0]), (zero, rows[-1])]], palette.faint)
    own = sizes[0, output, terms]
    for side, start, colour in ((own > 0, zero + 1, POSITIVE), (own < 0, zero, NEGATIVE)):
        ends, at = start + own[side] * per_unit, np.array(rows)[side]
        diagram.bars([start] * len(at), ends.tolist(), at.tolist(), palette.colour(colour))


def bar_notes(context: ViewContext, weights: Weights) -> list[str]:
    """Say what the bars and their markers stand for."""
    notes = ["Bars compare the scaled weights."] * (context.model.preprocessor.scale is not None)
    if earlier := _earlier_weights(context, weights):
        notes.append(f"{_earlier_marker(context)} {earlier[0]} run.")
    return notes


def _earlier_weights(context: ViewContext, weights: Weights) -> tuple[str, Floats] | None:
    """Return the weights of the last pinned run, or else the previous, if it has the same terms."""
    for trace in sorted(context.traces, key=lambda trace: trace.pinned)[::-1]:
        model = trace.model
        if model is None or model.target.fit_log != context.model.target.fit_log:
            continue
        if model.status != "diverged" and model.terms == context.model.terms:
            other = model.own_weights
            if other and other.coefficients.shape == weights.coefficients.shape:
                return "pinned" if trace.pinned else "previous", other.coefficients
    return None


def _earlier_marker(context: ViewContext) -> str:
    return context.palette.symbol("◇", "o")

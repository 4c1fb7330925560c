"""A coefficient plot: each term's confidence interval as a line, beside the zero line."""

import numpy as np

from fitscope.solvers.linear.design import raw_scaling
from fitscope.solvers.linear.inference.table import LEVEL, Inference

from ...plots.text_layout import GAP
from ..context import ViewContext
from ..sampling import sample_rows
from .diagram import Diagram, shortened

SAMPLE_ROWS = 2000
HEADING = f"Each term's effect per standard deviation, with its {LEVEL:.0%} interval"
EXTRA_ROWS = 2  # the heading, and the label of the zero line


def draw_intervals(
    diagram: Diagram, context: ViewContext, inference: Inference, name_width: int, top: int
) -> None:
    """Draw a row for each term. Intervals that exclude zero have a filled marker."""
    palette, problem = context.palette, context.run.problem
    table = inference.reduced or inference
    deviations = problem.design[sample_rows(len(problem.y), SAMPLE_ROWS)].std(axis=0)
    effects = np.column_stack([table.intervals, table.estimates])[1:]
    effects = effects * (deviations * raw_scaling(problem)[1])[:, None]
    known = effects[np.isfinite(effects)]
    low, high, left = known.min(initial=0), known.max(initial=0), name_width + GAP
    per_unit = (diagram.width - 1 - left) / (high - low or 1)
    zero, bottom = round(left - low * per_unit), top + len(effects)

    diagram.text(0, top, HEADING, palette.muted)
    diagram.lines([[(zero, top + 1), (zero, bottom + 1)]], palette.faint)
    diagram.text(zero, bottom + 1, "0", palette.muted)
    for term, columns in enumerate(np.round(zero + effects * per_unit), 1):
        row = top + term
        diagram.text(0, row, shortened(diagram.layout, inference.names[term], name_width))
        if np.isfinite(columns).all():
            start, end, centre = map(int, columns.clip(left, diagram.width - 1))
            is_significant = table.p_values[term] < 1 - LEVEL
            style = palette.good if is_significant else palette.muted
            diagram.lines([[(start, row), (end, row)]], style)
            diagram.text(centre, row, palette.marker(0, hollow=not is_significant), style, "centre")

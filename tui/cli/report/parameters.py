"""The report's fitted parameters."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from fitscope.presets.result import Result, to_json_types
from fitscope.solvers.common.formatting import number

from ...plots.content import Row, Span
from ...plots.text_layout import TextLayout, spaced
from ...views.metrics.tables import MAX_CLASSES

DIGITS = 9  # as many as textbooks print
MAX_TERMS = 40


def format_number(value: Any, digits: int = 6) -> str:
    """Format a value of the result, which may be undefined."""
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return "undefined"
    if type(value) is int:
        return f"{value:,}"
    return number(value, digits) if isinstance(value, float) else str(value)


def parameter_rows(result: Result, layout: TextLayout) -> list[Row]:
    """Lay out the coefficients, the model's summary and the objective."""
    model = result.model
    values = {
        key.replace("_", " "): value
        for key, value in to_json_types(result.parameters).items()
        if key != "intercept" and isinstance(value, int | float | str)
    }
    if math.isfinite(model.objective) and model.objective not in values.values():
        values[model.settings.steps.objective] = model.objective
    line = "; ".join(f"{key}: {format_number(value, 8)}" for key, value in values.items())
    blocks = [*_coefficients(result, layout), layout.paragraph(line)]
    if (privacy := model.privacy) and math.isfinite(privacy.epsilon):  # or else it is a warning
        budget = layout.paragraph(f"Privacy: {privacy.describe()}")
        blocks.append(budget + layout.paragraph(privacy.caveat(), "dim"))
    return [layout.heading("Parameters"), *spaced(blocks)] if any(blocks) else []


def _coefficients(result: Result, layout: TextLayout) -> Iterator[list[Row]]:
    model = result.model
    if (weights := model.own_weights) is None:
        return
    if result.prepared.source.image:
        yield layout.paragraph("Each pixel has a weight; --json gives every one.", "dim")
        return
    names = ["intercept", *model.terms]
    table = np.column_stack([weights.intercepts, weights.coefficients])
    headings = result.parameters.get("classes", ["coefficient"])[:MAX_CLASSES]
    n_columns = max(1, (layout.width - 20) // (DIGITS + 9))
    for first in range(0, len(headings), n_columns):
        shown = range(first, min(first + n_columns, len(headings)))
        columns = [_align_decimal_points(table[i, : MAX_TERMS + 1].tolist()) for i in shown]
        rows = [[(name, ""), *cells] for name, *cells in zip(names, *columns, strict=False)]
        yield layout.table(["term", *(layout.truncate(str(headings[i]), 16) for i in shown)], rows)
    if len(model.terms) > MAX_TERMS or len(table) > MAX_CLASSES:
        yield layout.paragraph("These are the first few; --json gives every one.", "dim")


def _align_decimal_points(values: list[float]) -> list[Span]:
    """Pad numbers so that their points line up when right-aligned. Zeros are dim."""
    texts = [format_number(value, DIGITS) for value in values]
    fraction_widths = [len(text) - len(text.replace("e", ".").partition(".")[0]) for text in texts]
    return [
        (text + " " * (max(fraction_widths) - fraction_width), "" if value else "dim")
        for value, text, fraction_width in zip(values, texts, fraction_widths, strict=True)
    ]

"""The report's fitted parameters."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from fitscope.presets.result import Result, to_json_types
from fitscope.solvers.common.formatting import number
from fitscope.solvers.core.capabilities import Weights
from fitscope.solvers.linear.inference.table import Inference
from fitscope.solvers.linear.inference.validity import NoInferenceError, is_regression_model

from ...plots.content import Row, Span
from ...plots.text_layout import TextLayout, spaced
from ...views.metrics.tables import MAX_CLASSES
from ...views.model.coefficient_text import (
    HEADINGS,
    P_VALUE,
    describe_tests,
    table_notes,
    table_text,
)
from ...views.model.diagram import shortened

DIGITS = 9  # as many as textbooks print
MAX_TERMS, MAX_TABLE_TERMS = 40, 300
FIRST_FEW = "These are the first few; --json gives every one."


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
    inference = result.inference if is_regression_model(model.settings) else None
    if result.prepared.source.image:
        yield layout.paragraph("Each pixel has a weight; --json gives every one.", "dim")
    elif isinstance(inference, Inference):
        yield from _coefficient_table(inference, layout)
    else:
        yield from _weights(result, weights, layout)
    if isinstance(inference, NoInferenceError):
        yield layout.paragraph(str(inference), "dim")


def _coefficient_table(inference: Inference, layout: TextLayout) -> Iterator[list[Row]]:
    """Lay out the table with as many digits as leave room for the names."""
    shown = range(len(inference.names))[: MAX_TABLE_TERMS + 1]
    rows, widths, name_width = table_text(inference, shown, layout, (DIGITS, 6, 4))
    lines = [
        [(shortened(layout, name, name_width), "")]
        + [(cells[i], "bold" if i == P_VALUE and is_significant else "") for i in widths]
        for name, cells, is_significant in rows
    ]
    yield layout.table(["term", *(HEADINGS[i] for i in widths)], lines)
    notes = [f"The p-values are two-sided ({describe_tests(inference)})."]
    if not math.isnan(inference.residual_sd):
        notes.append(f"The residual standard deviation is {number(inference.residual_sd)}.")
    notes += [FIRST_FEW] * (len(rows) < len(inference.names))
    yield layout.paragraph(" ".join([*table_notes(inference), *notes]), "dim")


def _weights(result: Result, weights: Weights, layout: TextLayout) -> Iterator[list[Row]]:
    model = result.model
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
        yield layout.paragraph(FIRST_FEW, "dim")


def _align_decimal_points(values: list[float]) -> list[Span]:
    """Pad numbers so that their points line up when right-aligned. Zeros are dim."""
    texts = [format_number(value, DIGITS) for value in values]
    fraction_widths = [len(text) - len(text.replace("e", ".").partition(".")[0]) for text in texts]
    return [
        (text + " " * (max(fraction_widths) - fraction_width), "" if value else "dim")
        for value, text, fraction_width in zip(values, texts, fraction_widths, strict=True)
    ]

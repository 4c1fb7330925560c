"""A linear model's equation, with a bar for each weight."""

from collections.abc import Sequence

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.common.formatting import number
from fitscope.solvers.core.capabilities import HasMargin, Linear, Weights

from ...plots.content import Row
from ...plots.text_layout import TextLayout
from ..context import ViewContext
from .bars import bar_labels

MAX_IN_EQUATION = 12
MAX_BARS = 200
MAX_CLASSES = 10


def weight_blocks(context: ViewContext, layout: TextLayout) -> list[list[Row]]:
    """Lay out the equation and the weights of each output; nothing if there are none."""
    model, muted = context.model, context.palette.muted
    unscaled = model.own_weights
    if unscaled is None or not isinstance(model.predictor, Linear):
        return []
    scaled = model.predictor.weights() or unscaled
    blocks = []
    for output, (name, link) in enumerate(_outputs(context, unscaled)[:MAX_CLASSES]):
        formula = _linear_formula(
            unscaled.intercepts[output], unscaled.coefficients[output], model.terms
        )
        equation = f"{name} = {formula}"
        lines = layout.wrapped(equation, layout.width)
        blocks.append([((line, "bold"),) for line in lines] + layout.paragraph(link, muted))
        blocks.append(
            _weight_bars(
                context, layout, unscaled.coefficients[output], scaled.coefficients[output]
            )
        )
    zeros, total = np.count_nonzero(unscaled.coefficients == 0), unscaled.coefficients.size
    note = f"{zeros:,} of {total:,} weights are exactly zero. " if zeros else ""
    if model.preprocessor.scale is not None:
        note += "Values are in the data's own units; bars compare the scaled weights."
    return [*blocks, layout.paragraph(note, muted)]


def _outputs(context: ViewContext, weights: Weights) -> list[tuple[str, str]]:
    """Name what each row of weights computes, and say how that becomes a prediction."""
    model = context.model
    names = [model.target.categories[code] for code in model.trained_classes]
    if not names:
        if _predicts_its_score(context):
            return [(model.target.name, "")]
        return [("z", f"The predicted {model.target.name} is a non-linear function of z.")]
    if len(weights.intercepts) > 1:
        last = "The class with the highest score is predicted."
        return [(f"score({name})", last * (name == names[-1])) for name in names]
    if isinstance(model.predictor, HasMargin):
        return [("z", f"The class is {names[1]} where z > 0; the margins lie at z = ±1.")]
    if model.predictor.predict(context.run.problem.design[:1]).probabilities is None:
        return [("z", f"The class is {names[1]} where z > 0.")]
    return [("z", f"P({names[1]}) = 1 / (1 + exp(−z))")]


def _predicts_its_score(context: ViewContext) -> bool:
    """Return whether a regression predicts θᵀx itself. A Poisson model predicts exp(θᵀx)."""
    predictor, design = context.model.predictor, context.run.problem.design[:8]
    if not isinstance(predictor, Linear) or (weights := predictor.weights()) is None:
        return True
    intercept, coefficients = weights.intercepts[0], weights.coefficients[0]
    difference = np.abs(predictor.predict(design).values - intercept - design @ coefficients)
    rounding = 1e-6 * (abs(intercept) + np.abs(design) @ np.abs(coefficients))
    return not (difference > rounding).any()


def _linear_formula(intercept: float, weights: Floats, terms: Sequence[str]) -> str:
    used = np.flatnonzero(weights)
    parts = [number(intercept, 5)] if intercept or not len(used) else []
    for index in used[:MAX_IN_EQUATION]:
        parts.append(
            f"{'−' if weights[index] < 0 else '+'} {number(abs(weights[index]), 5)}·{terms[index]}"
        )
    return " ".join(parts + ["+ …"] * (len(used) > MAX_IN_EQUATION)).removeprefix("+ ")


def _weight_bars(
    context: ViewContext, layout: TextLayout, unscaled: Floats, scaled: Floats
) -> list[Row]:
    """Lay out bars for the scaled weights, labelled in the data's own units."""
    palette, terms = context.palette, context.model.terms
    sizes = np.nan_to_num(np.abs(scaled))
    shown = np.sort(np.argsort(-sizes, kind="stable")[:MAX_BARS])
    labels, bar_width = bar_labels(layout, [(terms[i], f"{number(unscaled[i]):>9}") for i in shown])
    half, longest = max(bar_width // 2 - 1, 1), sizes.max() or 1
    rows: list[Row] = []
    for label, index in zip(labels, shown, strict=True):
        fraction, axis = sizes[index] / longest, (layout.text("│"), palette.faint)
        if scaled[index] == 0:
            rows.append(((label, palette.muted), (" " * half, ""), axis, (" zero", palette.muted)))
        elif scaled[index] < 0:
            cells = layout.bar(fraction, half)
            rows.append(((label, ""), (cells.rjust(half), palette.colour(1)), axis))
        else:
            bar = layout.bar(fraction, half)
            rows.append(((label, ""), (" " * half, ""), axis, (bar, palette.colour(0))))
    if len(shown) < len(unscaled):
        rows += layout.paragraph(
            f"These are the largest {len(shown)} of {len(unscaled):,}.", palette.muted
        )
    return rows

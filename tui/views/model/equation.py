"""A linear model's equations."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.common.formatting import number
from fitscope.solvers.core.capabilities import HasMargin, Linear, Weights

from ...plots.text_layout import TextLayout
from ..context import ViewContext

MAX_IN_EQUATION = 12


def equations(context: ViewContext, max_terms: int) -> list[str]:
    """Write the equation of each output, as far as so many terms. Some models have none."""
    if (weights := context.model.own_weights) is None:
        return []
    rows = zip(outputs(context, weights), weights.intercepts, weights.coefficients, strict=False)
    terms = context.model.terms
    return [f"{name} = {_linear_formula(b, w, terms, max_terms)}" for (name, _), b, w in rows]


def equation_lines(context: ViewContext, output: int, width: int, max_lines: int) -> list[str]:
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


def outputs(context: ViewContext, weights: Weights) -> list[tuple[str, str]]:
    """Name what each row of weights computes, and say how that becomes a prediction."""
    model = context.model
    names = [model.target.categories[code] for code in model.trained_classes]
    if not names:
        if _predicts_its_score(context):
            return [(model.target.as_fitted.name, "")]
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


def _linear_formula(intercept: float, weights: Floats, terms: Sequence[str], limit: int) -> str:
    used = np.flatnonzero(weights)
    parts = [number(intercept, 5)] if intercept or not len(used) else []
    for index in used[:limit]:
        parts.append(
            f"{'−' if weights[index] < 0 else '+'} {number(abs(weights[index]), 5)}·{terms[index]}"
        )
    return " ".join(parts + ["+ …"] * (len(used) > limit)).removeprefix("+ ")

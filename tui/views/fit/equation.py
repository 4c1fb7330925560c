"""A short linear model's equation, for a title."""

import numpy as np
from rich.cells import cell_len

from fitscope.solvers.common.formatting import number
from fitscope.solvers.core.capabilities import Linear

from ..context import ViewContext
from ..formatting import class_label
from .feature_slice import feature_slice_of

MAX_TERMS = 4


def with_equation(title: str, context: ViewContext, width: int) -> str:
    """Add the model's equation to a title, or put it in the title's place, if there is room."""
    equation = "" if context.options.is_panel else _equation(context)
    text = context.text_layout(width).text
    for candidate in (f"{title}: {equation}", equation) if equation else ():
        if cell_len(text(candidate)) <= width - 4 and (candidate != equation or "(" not in title):
            return candidate
    return title


def _equation(context: ViewContext) -> str:
    """Return the equation in the data's own units, or "" if the model has no short one."""
    model = context.model
    if len(model.preprocessor.terms) > MAX_TERMS or not isinstance(model.predictor, Linear):
        return ""
    weights, scaled = model.own_weights, model.predictor.weights()
    if weights is None or scaled is None or len(weights.intercepts) > 1:
        return ""
    data = feature_slice_of(context).data
    if any(column.unit == "dates" for column in (*data.columns, data.target)):
        return ""  # its intercept would be the value in 1899
    if not np.isfinite([*weights.intercepts, *weights.coefficients[0]]).all():
        return ""
    formula = ("−" if weights.intercepts[0] < 0 else "") + _coefficient(abs(weights.intercepts[0]))
    for weight, term in zip(weights.coefficients[0], model.terms, strict=True):
        is_letter = len(term.rstrip("⁰¹²³⁴⁵⁶⁷⁸⁹")) == 1 and term[0].isalpha()
        size = _coefficient(abs(weight))
        times = "" if is_letter and "e" not in size else "·"
        formula += f" {'−' if weight < 0 else '+'} {size}{times}{term}"

    # A plugin's model may pass its score through any function, so its predictions are checked.
    design = context.run.problem.design[:8]
    scores = scaled.intercepts[0] + design @ scaled.coefficients[0]
    prediction, classes = model.as_fitted.predict_design(design), model.target.categories
    if not classes:
        rounding = 1e-6 * np.abs(scores).max()
        is_linear = np.allclose(prediction.values, scores, atol=rounding)
        return f"{model.target.as_fitted.name} = {formula}" if is_linear else ""
    if len(classes) > 2 or prediction.probabilities is None:
        return ""
    is_logistic = np.allclose(prediction.probabilities[:, 1], 0.5 + 0.5 * np.tanh(scores / 2))
    return f"P({class_label(1, model.target)}) = σ({formula})" if is_logistic else ""


def _coefficient(value: float) -> str:
    """Format a weight. Usual ones keep three decimals, so that the title keeps its length."""
    return f"{value + 0.0:.3f}" if 0.1 <= abs(value) < 99.9 or not value else number(value)

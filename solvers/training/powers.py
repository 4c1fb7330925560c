"""Detect a column so far from zero that its powers are nearly alike, as those of a year are."""

import numpy as np

from ..core.contract import Diagnosis, Problem

MAX_CANCELLATION = 1e8
"""Raw powers that cancel by more than this have lost half of their digits."""
SAMPLE_ROWS = 2000


@np.errstate(all="ignore")
def distant_column(problem: Problem, max_cancellation: float) -> str | None:
    """The name of a column so far from zero that its powers cancel by over this factor in a fit.

    A polynomial in (x − c)/h of degree d has raw terms about (1 + 2|c|/h)ᵈ times its own size.
    """
    preprocessor = problem.preprocessor
    if preprocessor.degree == 1:
        return None
    expanded = sorted({term[0] for term in preprocessor.factors if len(term) > 1})
    low, first, median, third, high = np.quantile(
        problem.base[:: 1 + len(problem.y) // SAMPLE_ROWS, expanded], np.linspace(0, 1, 5), axis=0
    )
    half_width = np.where(third > first, third - first, (high - low) / 2)
    distances = np.where(half_width > 0, np.abs(median) / half_width, 0)
    distance = distances.max(initial=0)
    if distance < 0.5 or (1 + 2 * distance) ** preprocessor.degree < max_cancellation:
        return None
    return problem.terms[expanded[distances.argmax()]].name


def powers_cancel(problem: Problem, column: str) -> Diagnosis:
    return Diagnosis(
        f"{column} lies so far from zero that rounding hides how its powers differ; subtract a "
        "typical value from it.",
        {"features.degree": problem.preprocessor.degree - 1},
    )

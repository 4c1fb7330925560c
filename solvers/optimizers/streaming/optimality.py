"""The objective of every streamed row, and how far it is above its minimum."""

import math
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from ...common.data import Floats
from ...runtime.pausing import Work, in_background
from ..hessian import MAX_DENSE_SIZE, dense_newton_step
from ..objective import EmpiricalRisk
from ..optimality import shortest_subgradient


class Evaluation(NamedTuple):
    value: float
    decrease: float
    """Newton's decrement, ½gᵀH⁻¹g, over every row; infinity if that is unknown."""


def why_untestable(risk: EmpiricalRisk) -> str:
    """The reason that one pass cannot tell how far the minimum is, or "" if it can."""
    if risk.properties.singular:
        return "this model"
    if not risk.properties.smooth:
        return "a loss with corners"
    return f"over {MAX_DENSE_SIZE} weights" if risk.size > MAX_DENSE_SIZE else ""


def evaluate(
    chunks: Iterable[EmpiricalRisk], theta: Floats, l1: Floats, *, tests: bool
) -> Work[Evaluation]:
    """Make one pass for the value and, if it `tests`, for the gradient and the Hessian."""
    size = len(theta) if tests else 0
    n_rows, value, gradient, hessian = 0, 0.0, np.zeros(size), np.zeros((size, size))
    for chunk in chunks:
        n_rows += chunk.n_samples
        value += chunk.n_samples * (
            yield from in_background(partial(chunk.value, theta), chunk.pass_cost())
        )
        if tests:
            first, second = yield from in_background(
                partial(_derivatives, chunk, theta), chunk.hessian_cost()
            )
            gradient += chunk.n_samples * first
            hessian += chunk.n_samples * second
        yield
    if not (tests and np.isfinite(hessian).all() and np.isfinite(gradient).all()):
        return Evaluation(value / n_rows, math.inf)
    gradient, free = shortest_subgradient(gradient / n_rows, theta, l1)
    if not len(free):
        return Evaluation(value / n_rows, 0.0)
    step = dense_newton_step(hessian[np.ix_(free, free)] / n_rows, gradient[free])
    return Evaluation(value / n_rows, step.expected_decrease)


def _derivatives(chunk: EmpiricalRisk, theta: Floats) -> tuple[Floats, Floats]:
    return chunk.gradient(theta), chunk.hessian(theta).matrix()

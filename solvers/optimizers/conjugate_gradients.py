"""Preconditioned conjugate gradients for H·x = g (Nocedal and Wright, algorithms 5.3 and 7.1)."""

from collections.abc import Callable

import numpy as np

from ..common.data import Floats
from ..runtime.pausing import checkpoint

Preconditioner = Callable[[Floats], Floats]
"""Multiplies a gradient by a rough approximation of the inverse Hessian."""

MAX_ITERATIONS = 250
TOLERANCE = 0.03


def conjugate_gradients(
    times: Callable[[Floats], Floats],
    precondition: Preconditioner,
    gradient: Floats,
    tolerance: Callable[[float], float],
) -> tuple[Floats, int]:
    """Approximate H⁻¹g from products with H, and count those products.

    `tolerance` gives the relative residual to stop at, from the decrease ½gᵀx found so far.
    """
    solution, residual = np.zeros(len(gradient)), gradient.copy()
    first = direction = precondition(gradient)
    initial = size = float(residual @ direction)
    decrease = 0.0
    for n_products in range(1, MAX_ITERATIONS + 1):
        checkpoint()
        product = times(direction)
        curvature = float(direction @ product)
        if not (size > 0 and 0 < curvature < np.inf):  # H is flat or concave along this direction
            return (solution if decrease else first), n_products
        step_size = size / curvature
        solution += step_size * direction
        residual -= step_size * product
        decrease += step_size * size / 2
        preconditioned = precondition(residual)
        size, previous = float(residual @ preconditioned), size
        # A preconditioner that exaggerates one direction inflates `initial`, but not `decrease`.
        if size <= tolerance(decrease) ** 2 * min(initial, 2 * decrease):
            break
        direction = preconditioned + size / previous * direction
    return solution, n_products

"""Operation counts, by which the method is chosen from the shape of a problem.

The unit is one multiplication of a dense matrix product in single precision.
"""

from ...core.contract import Problem
from ..design import Design

COPY_COST = 60
"""Selecting and scaling one cell."""
SCORE_COST = 10
"""Applying the second derivatives to one score."""
SPARSE_COST = 12
"""One multiplication of a sparse product."""
CALL_COST = 1e6
"""What Python adds to a product with the Hessian, or to a factorisation."""
MIN_DENSE_OUTPUTS = 4  # with fewer, a product is no quicker, since it waits for the rows
RUN_PRODUCTS = 200  # what a whole run costs on a wide table, whose rows come from memory
MAX_SMALL_COST = 5e6  # a step this small is quick in NumPy, and needs nothing compiled


def is_large(problem: Problem) -> bool:
    """Whether an exact Newton step takes long enough to be worth avoiding."""
    n_rows, n_features = problem.design.shape
    n_outputs = problem.n_classes if problem.n_classes > 2 else 1
    return solve_cost(n_rows, n_outputs * (n_features + 1)) > MAX_SMALL_COST


def solve_cost(n_rows: int, size: int) -> float:
    """Making the Hessian of so many weights, and solving with it."""
    return n_rows * size * (size + COPY_COST) + 5 * size**3


def row_space_pays(design: Design, product_cost: float) -> bool:
    """Whether XXᵀ and its factor cost less than a run saves by having one term for each row."""
    n_rows, n_terms = design.X.shape
    saved = product_cost - 2 * cell_cost(design.n_outputs, 1.0)[0] * n_rows**2 - CALL_COST
    return bool(n_rows**2 * (n_terms + 2 * n_rows) < RUN_PRODUCTS * saved)


def cell_cost(n_outputs: int, density: float) -> tuple[float, bool]:
    """One cell's part in X·W, and whether that is with sparse rows, which are used if cheaper."""
    dense, sparse = max(n_outputs, MIN_DENSE_OUTPUTS), SPARSE_COST * density * n_outputs
    return min(dense, sparse), sparse < dense


def affordable_rows(cost: float, width: int) -> float:
    """From how many rows a Gram matrix can be made, and factorised, for this cost."""
    return (cost - width**3 / 2 - CALL_COST) / (width * (width + COPY_COST))

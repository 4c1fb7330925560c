"""The scores of an SVM's classes in a form that has a gradient, which its votes do not."""

from collections.abc import Callable

import numpy as np

from ..common.data import Floats, Ints
from .kernel_function import Kernel

BLOCK_CELLS = 1_000_000


def lowest_pairwise_scores(h: Floats, n_classes: int) -> tuple[Floats, Callable[[Floats], Floats]]:
    """Score each class by its worst result against another. One above 0 has won every vote.

    Args:
        h: Rows by machines. Each is positive on the side of the later class of its pair.

    Returns:
        Rows by classes, and the function from a gradient by those to the gradient by `h`.
    """
    earlier, later = np.triu_indices(n_classes, 1)
    pairwise = np.full((len(h), n_classes, n_classes), np.inf)
    pairwise[:, later, earlier], pairwise[:, earlier, later] = h, -h
    rivals = pairwise.argmin(axis=2)

    def by_machine(by_class: Floats) -> Floats:
        of_later = by_class[:, later] * (rivals[:, later] == earlier)
        gradient: Floats = of_later - by_class[:, earlier] * (rivals[:, earlier] == later)
        return gradient

    return pairwise.min(axis=2), by_machine


def expansion_gradient(
    kernel: Kernel,
    vectors: Floats,
    multipliers: Floats,
    machines: Ints,
    points: Floats,
    by_machine: Floats,
) -> Floats:
    """At each point z, the gradient of Σₘ by_machine[m] · Σₛ βₛₘ·K(z, xₛ)."""
    from scipy.sparse import csr_array  # slow to import

    starts = np.arange(len(vectors) + 1) * multipliers.shape[1]
    shape = len(vectors), by_machine.shape[1]
    beta = csr_array((multipliers.ravel(), machines.ravel(), starts), shape)
    gradient, length = np.zeros_like(points), max(1, BLOCK_CELLS // max(1, len(vectors)))
    for start in range(0, len(points) if len(vectors) else 0, length):
        block = slice(start, start + length)
        weights = (beta @ by_machine[block].T).T
        gradient[block] = kernel.gradient(points[block], vectors, weights)
    return gradient

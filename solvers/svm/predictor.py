"""A fitted kernel SVM: h(z) = θ₀ + Σ βᵢ K(z, xᵢ), with one machine for each pair of classes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.data import Floats, Ints
from ..core.capabilities import Support, Weights
from ..core.contract import Prediction
from ..runtime.threads import over_rows
from .config import SvmConfig
from .expansion import Expansion, Terms
from .input_gradient import expansion_gradient, lowest_pairwise_scores
from .kernel_function import Kernel


@dataclass(frozen=True, eq=False)
class SupportVectorMachine:
    kernel: Kernel
    config: SvmConfig
    n_classes: int
    rows: Ints
    """The training rows that are support vectors."""
    vectors: Floats
    multipliers: Floats
    """Each vector's β against each class but its own."""
    machines: Ints
    """The machine that each of those multipliers belongs to."""
    intercepts: Floats
    coefficients: Floats | None
    """For the linear kernel, each machine's w = Σ βᵢ xᵢ."""
    sample_weight: Floats | None = None
    """Each vector's weight, by which its bound is multiplied."""

    def predict(self, design: Floats) -> Prediction:
        if self.n_classes > 2:
            classes = np.empty(len(design))
            return Prediction(self._fill(classes, design, lambda h: self._votes(h).argmax(axis=0)))
        scores = self._fill(np.empty(len(design)), design, lambda h: h[0])
        if self.n_classes == 2:
            return Prediction((scores > 0).astype(np.float64), scores=scores)
        return Prediction(scores)

    def decision_function(self, design: Floats) -> Floats:
        """Return h(z); or, for over two classes, the "ovr" scores of scikit-learn's SVC."""
        if self.n_classes > 2:
            return self._fill(np.empty((len(design), self.n_classes)), design, self._one_vs_rest)
        return self._fill(np.empty(len(design)), design, lambda h: h[0])

    def differentiate(self, design: Floats) -> tuple[Floats, Callable[[Floats], Floats]]:
        def by_design(by_machine: Floats) -> Floats:
            if self.coefficients is not None:
                return by_machine @ self.coefficients
            expansion = self.kernel, self.vectors, self.multipliers, self.machines
            return expansion_gradient(*expansion, design, by_machine)

        h = self._scores(design).T
        if self.n_classes <= 2:
            return h, by_design
        scores, by_machine = lowest_pairwise_scores(h, self.n_classes)
        return scores, lambda by_class: by_design(by_machine(by_class))

    def _fill(self, out: Floats, design: Floats, combine: Callable[[Floats], Any]) -> Floats:
        """Combine the machines' scores block by block, since there may be thousands for a row."""

        def fill_block(start: int, stop: int) -> None:
            out[start:stop] = combine(self._scores(design[start:stop]))

        over_rows(fill_block, len(design), self._expansion.block_length(len(design)))
        return out

    def _scores(self, points: Floats) -> Floats:
        """Return h as machines by points."""
        return self._expansion.at_new_rows(points) + self.intercepts[:, None]

    @cached_property
    def _expansion(self) -> Expansion:
        vectors, multipliers, machines = self.vectors, self.multipliers, self.machines
        if self.coefficients is not None:  # ⟨w, z⟩ is an expansion with the one vector w
            vectors, multipliers = self.coefficients, np.ones((len(self.coefficients), 1))
            machines = np.arange(len(vectors))[:, None]
        cells = np.flatnonzero(multipliers != 0)
        starts = cells.searchsorted(np.arange(len(vectors) + 1) * multipliers.shape[1])
        terms = Terms(
            np.arange(len(vectors)), starts, multipliers.take(cells), machines.take(cells)
        )
        return Expansion(self.kernel, self.kernel.points(vectors), terms, len(self.intercepts))

    def __getstate__(self) -> dict[str, Any]:
        """A pickle leaves out the expansion, which is a second copy of the vectors."""
        return {name: value for name, value in vars(self).items() if name != "_expansion"}

    def _votes(self, scores: Floats) -> Floats:
        """Count the machines that choose each class, as classes by points."""
        won = scores > 0
        return self._sum_by_class(~won, won)

    def _sum_by_class(self, negative: NDArray[Any], positive: NDArray[Any]) -> Floats:
        """Add up what each machine gives to its negative class, and to its positive class."""
        sums, start = np.zeros((self.n_classes, negative.shape[1])), 0
        for c in range(self.n_classes - 1):  # its machines against the later classes are in a row
            stop = start + self.n_classes - 1 - c
            sums[c] += negative[start:stop].sum(axis=0)
            sums[c + 1 :] += positive[start:stop]
            start = stop
        return sums

    def _one_vs_rest(self, scores: Floats) -> Floats:
        """Add each class's summed scores to its votes, squeezed within ±⅓ so as to break ties."""
        sums = self._sum_by_class(-scores, scores)
        combined: Floats = self._votes(scores) + sums / (3 * (np.abs(sums) + 1))
        return combined.T

    def support(self) -> Support:
        """Give each multiplier per unit of its row's weight, so that C bounds them all."""
        sizes, C = np.abs(self.multipliers).max(axis=1), self.config.C
        if self.sample_weight is not None:
            sizes = C * (sizes / (C * self.sample_weight))  # exactly C at the bound
        return Support(self.rows, sizes, C)

    def n_at_bound(self) -> int:
        return int(np.count_nonzero(self.support().multipliers >= self.config.C))

    def margin(self) -> float:
        return 1.0 if self.n_classes else self.config.epsilon

    def weights(self) -> Weights | None:
        if self.coefficients is None or self.n_classes > 2:  # those belong to pairs, not classes
            return None
        return Weights(self.intercepts, self.coefficients)

    def summary(self) -> Mapping[str, Any]:
        return {"support_vectors": len(self.rows), "at_bound": self.n_at_bound()}

    def arrays(self) -> Mapping[str, NDArray[Any]]:
        arrays: dict[str, NDArray[Any] | None] = {
            "gamma": np.array([self.kernel.gamma]),
            "rows": self.rows,
            "vectors": self.vectors,
            "multipliers": self.multipliers,
            "machines": self.machines,
            "intercepts": self.intercepts,
            "slopes": self.coefficients,
            "sample_weight": self.sample_weight,
        }
        return {name: array for name, array in arrays.items() if array is not None}

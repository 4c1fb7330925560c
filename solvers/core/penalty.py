"""Every regularizer as two strengths: the penalty is l1·‖w‖₁ + l2·‖w‖²."""

from typing import NamedTuple, Self

from ..common.parameters import Section


class Penalty(NamedTuple):
    """The parts of α that go to the lasso and to ridge."""

    lasso: float
    ridge: float

    @classmethod
    def read(cls, regularizer: Section) -> Self:
        alpha = regularizer.get("alpha", 0.0)
        l1_ratio = regularizer.get("l1_ratio", float(regularizer["name"] == "lasso"))
        return cls(l1_ratio * alpha, (1 - l1_ratio) * alpha)

    def strengths(self, total_weight: float) -> tuple[float, float]:
        """(l1, l2) for a mean loss over rows of this total weight."""
        return 2 * self.lasso, self.ridge / total_weight

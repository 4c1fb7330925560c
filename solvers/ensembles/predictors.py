"""Ensembles, frozen. Each keeps running totals, so that a later step adds its new members alone."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.data import Floats, kernel_ready
from ..core.capabilities import HasImportances, Member
from ..core.contract import Prediction, Predictor
from ..trees.layout import Rows
from ..trees.tree import Tree, as_shares, in_blocks
from .kernels import VOTE, credit
from .members import Voter, label, shown


@dataclass(frozen=True, eq=False)
class _Sum(ABC):
    voters: tuple[Voter, ...]
    says: Floats
    """Each member's weight."""
    prior: Floats
    """What it holds before any member: one number for each column of the totals."""
    classes: int

    def predict(self, design: Floats) -> Prediction:
        return self._from(0, self._no_totals(len(design)), design)

    def extend(self, design: Floats, earlier: Prediction) -> Prediction:
        counted, totals = earlier.carry
        if counted > len(self.voters):
            return self.predict(design)
        return self._from(counted, totals.copy(), design)

    def _from(self, first: int, totals: Floats, design: Floats) -> Prediction:
        design, new = kernel_ready(design), range(first, len(self.voters))

        def add(rows: Rows) -> None:
            for index in new:
                self._add(index, design, rows, totals)

        if all(isinstance(self.voters[index], Tree) for index in new):
            in_blocks(add, len(design))
        elif len(design):  # other models use the cores in their own way
            add(np.arange(len(design), dtype=np.uint32))
        return Prediction(*self._conclude(totals), carry=(len(self.voters), totals))

    def members(self) -> Sequence[Member]:
        pairs = zip(self.voters, self.says.tolist(), strict=True)
        return [Member(label(voter), say) for voter, say in pairs]

    def member(self, index: int) -> Predictor:
        return shown(self.voters[index])

    def summary(self) -> Mapping[str, Any]:
        first = self.member(0) if self.voters else None
        binned = {"bins": first.bins} if isinstance(first, Tree) and first.bins else {}
        return {"members": len(self.voters), **binned}

    def arrays(self) -> Mapping[str, NDArray[Any]]:
        arrays = {"says": self.says, "prior": self.prior}
        for index, voter in enumerate(self.voters):
            arrays |= {f"{index}.{name}": array for name, array in voter.arrays().items()}
        return arrays

    @abstractmethod
    def _no_totals(self, rows: int) -> Floats: ...

    @abstractmethod
    def _add(self, index: int, design: Floats, rows: Rows, totals: Floats) -> None: ...

    @abstractmethod
    def _conclude(self, totals: Floats) -> tuple[Floats, Floats | None, Floats | None]:
        """Values, probabilities and scores."""


@dataclass(frozen=True, eq=False)
class Panel(_Sum):
    """A weighted vote, whose shares are the probabilities; or a weighted mean."""

    soft: bool = False
    out_of_bag: float | None = None

    def _no_totals(self, rows: int) -> Floats:
        return np.zeros((rows, len(self.prior)))

    def _add(self, index: int, design: Floats, rows: Rows, totals: Floats) -> None:
        voter, say = self.voters[index], self.says[index]
        if not self.soft:
            credit(voter.values_at(design, rows), rows, say, VOTE if self.classes else 0, totals)
        elif (prediction := voter.predict(design[rows])).probabilities is not None:
            totals[rows] += say * prediction.probabilities
        else:
            totals[rows, prediction.values.astype(np.int64)] += say

    def _conclude(self, totals: Floats) -> tuple[Floats, Floats | None, Floats | None]:
        # Summed in the totals' order, so that a unanimous vote has the share 1 exactly.
        means = totals / self.says.cumsum()[-1] if self.voters else totals + self.prior
        if not self.classes:
            return means[:, 0], None, None
        return means.argmax(axis=1).astype(np.float64), means, None

    def importances(self) -> Floats | None:
        members = [self.member(index) for index in range(len(self.voters))]
        ranking = [member for member in members if isinstance(member, HasImportances)]
        if len(ranking) < len(members):
            return None
        shares = zip(self.says, (member.importances() for member in ranking), strict=True)
        return as_shares(np.sum([say * own for say, own in shares if own is not None], axis=0))

    def summary(self) -> Mapping[str, Any]:
        if self.out_of_bag is None:
            return super().summary()
        name = "out_of_bag_error" if self.classes else "out_of_bag_mse"
        return {**super().summary(), name: self.out_of_bag}

    def arrays(self) -> Mapping[str, NDArray[Any]]:
        known = {} if self.out_of_bag is None else {"out_of_bag": np.array([self.out_of_bag])}
        return {**super().arrays(), **known}


@dataclass(frozen=True, eq=False)
class Boosted(_Sum):
    """A sum of trees: the target, the log-odds, or with the trees in turn each class's score."""

    def _no_totals(self, rows: int) -> Floats:
        return np.tile(self.prior, (rows, 1))

    def _add(self, index: int, design: Floats, rows: Rows, totals: Floats) -> None:
        values = self.voters[index].values_at(design, rows)
        credit(values, rows, self.says[index], index % len(self.prior), totals)

    def _conclude(self, totals: Floats) -> tuple[Floats, Floats | None, Floats | None]:
        if not self.classes:
            return totals[:, 0].copy(), None, None
        if self.classes > 2:
            return totals.argmax(axis=1).astype(np.float64), chances_of(totals.T).T.copy(), None
        scores = totals[:, 0].copy()
        both = np.column_stack([chances_of(sign * totals.T)[0] for sign in (-1, 1)])
        return (scores >= 0).astype(np.float64), both, scores

    def importances(self) -> Floats | None:
        gains = [tree.gains for tree in self.voters if isinstance(tree, Tree)]
        return as_shares(np.sum(gains, axis=0))

    def summary(self) -> Mapping[str, Any]:
        if len(self.prior) == 1:
            return super().summary()
        trees = len(self.voters)
        return {**super().summary(), "members": trees // len(self.prior), "trees": trees}


def chances_of(scores: Floats) -> Floats:
    """The sigmoid of one row of log-odds, or the softmax down a row for each class."""
    if len(scores) == 1:
        with np.errstate(over="ignore"):
            chances: Floats = 1 / (1 + np.exp(-scores))
            return chances
    powers: Floats = np.exp(scores - scores.max(axis=0))
    powers /= powers.sum(axis=0)
    return powers

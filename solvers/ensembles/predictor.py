"""Finished ensembles. Each keeps running totals, so that a later step adds only its new members."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.data import Floats, Ints, kernel_ready
from ..core.capabilities import HasImportances, Member
from ..core.contract import Prediction, Predictor
from ..evaluation.losses import sigmoid, softmax
from ..trees.kernels.structs import Indices
from ..trees.packed_trees import PackedTrees, packed
from ..trees.predictor import Tree, normalised
from .kernels import VOTE, accumulate, accumulate_leaves
from .members import Estimator, FittedMember, label, unwrapped

TREES_PER_CALL = 64


@dataclass(frozen=True, eq=False)
class _AdditivePredictor(ABC):
    estimators: tuple[Estimator, ...]
    estimator_weights: Floats
    prior: Floats
    """What it predicts before any member: one number for each column of the totals."""
    n_classes: int

    @abstractmethod
    def _initial_totals(self, n_samples: int) -> Floats: ...

    @abstractmethod
    def _columns(self) -> Ints:
        """For each member, the column of the totals that it adds to, or VOTE."""

    @abstractmethod
    def from_totals(self, totals: Floats) -> Prediction: ...

    def predict(self, design: Floats) -> Prediction:
        return self._predict_from(0, self._initial_totals(len(design)), design)

    def extend(self, design: Floats, earlier: Prediction) -> Prediction:
        n_added, totals = earlier.carry
        if n_added > len(self.estimators):
            return self.predict(design)
        return self._predict_from(n_added, totals.copy(), design)

    def _predict_from(self, first: int, totals: Floats, design: Floats) -> Prediction:
        self._add_members(first, kernel_ready(design), totals)
        return replace(self.from_totals(totals), carry=(len(self.estimators), totals))

    def _add_members(self, first: int, design: Floats, totals: Floats) -> None:
        """Add the predictions of the members from `first` on."""
        weights, columns = self.estimator_weights[first:], self._columns()[first:]
        members = self.estimators[first:]
        trees = [member for member in members if isinstance(member, Tree)]
        if len(trees) < len(members):
            rows = np.arange(len(design), dtype=np.uint32)
            for member, weight, column in zip(members, weights, columns, strict=True):
                accumulate(member.predict_rows(design, rows), rows, weight, column, totals)
            return
        pack = PackedTrees(trees) if first else packed(self, trees)

        def add(rows: Indices) -> None:
            block = totals[rows[0] : rows[-1] + 1]
            for start in range(0, len(weights), TREES_PER_CALL):
                some = slice(start, start + TREES_PER_CALL)
                leaves = pack.leaves(design, rows, start, TREES_PER_CALL)
                accumulate_leaves(leaves, pack.values, weights[some], columns[some], block)

        pack.in_blocks(add, len(design))

    def members(self) -> Sequence[Member]:
        pairs = zip(self.estimators, self.estimator_weights.tolist(), strict=True)
        return [Member(label(estimator), weight) for estimator, weight in pairs]

    def member(self, index: int) -> Predictor:
        return unwrapped(self.estimators[index])

    def summary(self) -> Mapping[str, Any]:
        first = self.member(0) if self.estimators else None
        binned = {"bins": first.n_bins} if isinstance(first, Tree) and first.n_bins else {}
        return {"members": len(self.estimators), **binned}

    def arrays(self) -> Mapping[str, NDArray[Any]]:
        arrays = {"says": self.estimator_weights, "prior": self.prior}
        for index, estimator in enumerate(self.estimators):
            arrays |= {f"{index}.{name}": array for name, array in estimator.arrays().items()}
        return arrays


@dataclass(frozen=True, eq=False)
class VotingPredictor(_AdditivePredictor):
    """A weighted vote, whose fractions are the probabilities; for regression, a weighted mean."""

    is_soft: bool = False
    out_of_bag_error: float | None = None

    def _initial_totals(self, n_samples: int) -> Floats:
        return np.zeros((n_samples, len(self.prior)))

    def _columns(self) -> Ints:
        return np.full(len(self.estimators), VOTE if self.n_classes else 0)

    def _add_members(self, first: int, design: Floats, totals: Floats) -> None:
        if not self.is_soft:
            super()._add_members(first, design, totals)
        elif len(design):
            for member, weight in zip(
                self.estimators[first:], self.estimator_weights[first:], strict=True
            ):
                add_vote(member.predict(design), weight, self.n_classes, True, totals)

    def from_totals(self, totals: Floats) -> Prediction:
        # Added up in the same order as the totals, so that a unanimous vote is exactly 1.
        weights = self.estimator_weights.cumsum()
        means = totals / weights[-1] if self.estimators else totals + self.prior
        if not self.n_classes:
            return Prediction(means[:, 0])
        return Prediction(means.argmax(axis=1).astype(np.float64), means)

    def importances(self) -> Floats | None:
        """The weighted mean of the members' importances, or None unless they are all trees."""
        weighted = []
        for estimator, weight in zip(self.estimators, self.estimator_weights, strict=True):
            own = estimator.predictor if isinstance(estimator, FittedMember) else estimator
            if own is None:
                continue
            if not isinstance(own, HasImportances):
                return None
            if (importances := own.importances()) is not None:
                weighted.append(weight * importances)
        return normalised(np.sum(weighted, axis=0))

    def summary(self) -> Mapping[str, Any]:
        if self.out_of_bag_error is None:
            return super().summary()
        name = "out_of_bag_error" if self.n_classes else "out_of_bag_mse"
        return {**super().summary(), name: self.out_of_bag_error}

    def arrays(self) -> Mapping[str, NDArray[Any]]:
        if self.out_of_bag_error is None:
            return super().arrays()
        return {**super().arrays(), "out_of_bag": np.array([self.out_of_bag_error])}


class AdaBoostPredictor(VotingPredictor):
    def decision_function(self, design: Floats) -> Floats:
        """The weighted mean of votes that are 1 for one class and −1/(K − 1) for the others.

        With two classes, it is the second class's score minus the first's.
        """
        fractions, n_classes = self.predict(design).probabilities, self.n_classes
        assert fractions is not None, "a vote among classes has them"
        scores = (n_classes * fractions - 1) / (n_classes - 1)
        return scores[:, 1] - scores[:, 0] if n_classes == 2 else scores


class BoostedTrees(_AdditivePredictor):
    """A sum of trees: the target, the log-odds, or each class's score, with the trees in turn."""

    def _initial_totals(self, n_samples: int) -> Floats:
        return np.tile(self.prior, (n_samples, 1))

    def _columns(self) -> Ints:
        return np.arange(len(self.estimators)) % len(self.prior)

    def predict_values(self, design: Floats) -> Floats:
        totals = self._initial_totals(len(design))
        self._add_members(0, kernel_ready(design), totals)
        return self._values(totals)

    def _values(self, totals: Floats) -> Floats:
        if self.n_classes > 2:
            return np.asarray(totals.argmax(axis=1), np.float64)
        return (totals[:, 0] >= 0).astype(np.float64) if self.n_classes else totals[:, 0].copy()

    def from_totals(self, totals: Floats) -> Prediction:
        values = self._values(totals)
        if self.n_classes > 2:
            return Prediction(values, softmax(totals.T).T.copy())
        if not self.n_classes:
            return Prediction(values)
        scores = totals[:, 0].copy()
        probabilities = np.column_stack([sigmoid(-scores), sigmoid(scores)])
        return Prediction(values, probabilities, scores)

    def stage(self, n_members: int) -> Predictor:
        trees, rates = self.estimators[:n_members], self.estimator_weights[:n_members]
        return replace(self, estimators=trees, estimator_weights=rates)

    def decision_function(self, design: Floats) -> Floats:
        """The log-odds of the second class; with more classes, the scores before the softmax."""
        totals: Floats = self.predict(design).carry[1]
        return totals if self.n_classes > 2 else totals[:, 0]

    def importances(self) -> Floats | None:
        """Each feature's fraction of the gain of all the trees."""
        gains = [tree.feature_gains for tree in self.estimators if isinstance(tree, Tree)]
        return normalised(np.sum(gains, axis=0))

    def summary(self) -> Mapping[str, Any]:
        if len(self.prior) == 1:
            return super().summary()
        n_trees = len(self.estimators)
        return {**super().summary(), "members": n_trees // len(self.prior), "trees": n_trees}


def add_vote(
    prediction: Prediction, weight: float, n_classes: int, is_soft: bool, totals: Floats
) -> None:
    """Add a voter's number, its probabilities in a soft vote, or else a vote for its class."""
    if not n_classes:
        totals[:, 0] += weight * prediction.values
    elif is_soft and prediction.probabilities is not None:
        totals += weight * prediction.probabilities
    else:
        totals[np.arange(len(totals)), prediction.values.astype(np.int64)] += weight

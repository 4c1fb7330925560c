"""AdaBoost for any number of classes (SAMME)."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..common.data import Floats
from ..common.formatting import count, number
from ..core.capabilities import ExplanationSection
from ..core.contract import Diagnosis, Problem, Termination
from ..core.settings import Settings
from ..trees.builder import Builder, Plan
from ..trees.explanation import branch_tests, passage
from ..trees.tree import Tree
from .growing import Growing, given_weights, prior_of
from .members import Voter, base_settings, is_plain_tree, label
from .predictors import Panel

LIGHTEST = float(np.finfo(np.float64).eps)
"""No row's share of the weight falls below this, so every error and say is finite."""
NEAR_CHANCE = 1e-10


class _Round(NamedTuple):
    missed: int
    error: float
    say: float


class AdaBoostStepper(Growing):
    def __init__(self, problem: Problem, settings: Settings) -> None:
        super().__init__(problem, settings, settings.model["members"])
        self._base, self._rate = base_settings(settings), settings.model["learning_rate"]
        self._builder = None
        if is_plain_tree(self._base):
            self._builder = Builder(Plan.of(problem, self._base.model, problem.n_classes))
        self._prior = prior_of(problem)
        self._weights = given_weights(problem) / given_weights(problem).sum()
        self._floor = LIGHTEST * (self._weights > 0)
        self._rows = np.arange(len(self._y), dtype=np.uint32)
        self._log_of_loss = 0.0
        self._last: _Round | None = None

    def _add_member(self) -> None:
        member, classes = self._train(), self._problem.n_classes
        if isinstance(member, Termination):
            self.ending = member
            return
        wrong = member.values_at(self._design, self._rows) != self._y
        error = float(np.sum(self._weights * wrong))
        if error == 0:
            # Its say would be infinite; outvoting all the others comes to the same.
            self._last, self._log_of_loss = _Round(0, 0.0, 1.0 + sum(self._says)), -math.inf
            self._keep([member], self._last.say)
            message = f"Learner {self.steps:,} makes no mistake, so nothing is left to boost."
            self.ending = Termination("converged", message)
            return
        if error >= 1 - 1 / classes - NEAR_CHANCE:
            self.ending = Termination("converged", self._no_better_than_chance(error))
            return

        say = self._rate * (math.log((1 - error) / error) + math.log(classes - 1))
        # Shrinking the right rows equals growing the wrong ones, and cannot overflow.
        shrink = math.exp(-say)
        total = error + (1 - error) * shrink
        self._weights *= np.array([shrink / total, 1 / total]).take(wrong)
        np.maximum(self._weights, self._floor, out=self._weights)
        self._weights /= self._weights.sum()
        self._log_of_loss += say / classes + math.log(total)
        self._last = _Round(int(np.count_nonzero(wrong)), error, say)
        self._keep([member], say)

    def _train(self) -> Voter | Termination:
        problem, rows = self._problem, len(self._y)
        if self._builder:
            self._builder.weigh(self._y, self._weights * rows)
            return self._builder.build()
        if self._base.model_spec.weighted:
            sample = replace(problem, row_weights=self._weights * rows)
        else:
            random = np.random.default_rng([self._settings.seed, self.steps])
            drawn = random.choice(rows, rows, p=self._weights)
            sample = replace(problem, row_weights=None).take(drawn)
        return self._trainer.train(self._base, sample, self.steps)

    def _no_better_than_chance(self, error: float) -> str:
        after = f" after {count(self.steps, 'round')}" if self.steps else ""
        remedy = "raise model.max_depth" if self._builder else "choose a stronger model.base"
        return f"No learner beats chance{after} (weighted error {number(error)}); {remedy}."

    def objective(self) -> float:
        with np.errstate(over="ignore"):
            return float(np.exp(self._log_of_loss))

    def snapshot(self) -> Panel:
        return Panel(
            tuple(self._voters), np.array(self._says), self._prior, self._problem.n_classes
        )

    def row_weights(self) -> Floats:
        weights: Floats = self._weights.copy()
        return weights

    def diagnose(self) -> Diagnosis | None:
        if self.ending and self.ending.status == "converged" and not self.steps:
            depth = self._base.model["max_depth"] if self._builder else None
            remedy = {"model.max_depth": depth + 1} if isinstance(depth, int) else {}
            return Diagnosis(self.ending.message, remedy)
        if self._rate > 2 and self._log_of_loss > 0:
            return Diagnosis(
                f"The learning rate {number(self._rate)} overshoots: each learner undoes the last.",
                {"model.learning_rate": 1.0},
            )
        return None

    def warnings(self) -> Sequence[str]:
        finding = self.diagnose() if self.steps else None
        return [*super().warnings(), *([finding.message] if finding else [])]

    def explain(self) -> Sequence[ExplanationSection]:
        weighted = self._base.model_spec.weighted
        passages = [
            passage(
                "Objective",
                "J = mean of exp(Σⱼ αⱼ·([hⱼ(x) ≠ y] − (K − 1)/K)),  for K classes",
                "ŷ = the class k with the largest Σⱼ αⱼ·[hⱼ(x) = k]",
            ),
            passage(
                "Update rule",
                "Train hⱼ on " + ("the weighted rows." if weighted else "rows drawn by weight."),
                "ε = the weight of the rows that it gets wrong",
                "αⱼ = η·(ln((1 − ε)/ε) + ln(K − 1))",
                "Multiply the weights of those rows by exp(αⱼ); rescale to sum 1.",
            ),
        ]
        if (last := self._last) is None:
            return passages
        member, error, say = self._voters[-1], number(last.error), number(last.say)
        lines = [f"It is: {label(member)}"]
        if isinstance(member, Tree) and (split := member.node(0).split):
            lines[0] += f", asking {branch_tests(split, self._problem)[0]}"
        lines.append(f"wrong on {count(last.missed, 'row')}:  ε = {error}")
        if last.error:
            rate, others = number(self._rate), self._problem.n_classes - 1
            lines.append(f"α = {rate}·(ln({number(1 - last.error)}/{error}) + ln {others}) = {say}")
            lines.append(f"the heaviest row now has {self._weights.max():.1%} of the weight")
        else:
            lines.append(f"α = {say}, enough to decide alone")
        return [*passages, passage(f"Round {self.steps:,}", *lines)]

"""Gradient boosting: each round fits trees to a Newton step on the loss."""

from collections.abc import Sequence

import numpy as np

from ..common.data import Floats
from ..common.formatting import count, number
from ..core.capabilities import ExplanationSection
from ..core.contract import Diagnosis, Problem, Termination
from ..core.settings import Settings
from ..runtime.threads import in_parallel, thread_count
from ..trees.builder import Builder, Plan
from ..trees.explanation import branch_tests, leaves, passage
from ..trees.layout import SUMS, WEIGHT
from ..trees.tree import Tree
from .growing import Growing, given_weights, prior_of
from .kernels import add_leaf_values, tally_newton
from .predictors import Boosted, chances_of

MIN_CURVATURE = 1e-3
"""A leaf needs this much Σ p(1 − p), or its Newton step would divide by nearly nothing."""
MAX_STEP = 5.0
"""The most that one tree may change a row's log-odds."""
EXPLODED = 1e6  # times the first loss
WORTH_THREADS = 2000  # rows


class GradientBoostingStepper(Growing):
    def __init__(self, problem: Problem, settings: Settings) -> None:
        super().__init__(problem, settings, settings.model["members"])
        self._rate, classes = settings.model["learning_rate"], problem.n_classes
        self._weights, self._prior = given_weights(problem), prior_of(problem)
        if classes:
            logs = np.log(np.maximum(self._prior, 1e-300))
            self._prior = logs[1:] - logs[0] if classes == 2 else logs - logs.mean()
        self._scores = np.repeat(self._prior[:, None], len(self._y), axis=1)
        plan = Plan.of(problem, settings.model, 0, min_weight=MIN_CURVATURE if classes else 0.0)
        threads = thread_count() if len(self._y) >= WORTH_THREADS else 1
        self._builders = [Builder(plan) for _ in range(min(threads, len(self._prior)))]
        self._first_loss = self.objective()
        self._loss_before = 0.0
        """Before the last round, if the rate is so high that the loss may swing up and down."""

    def _add_member(self) -> None:
        if self._rate > 2:
            self._loss_before = self.objective()
        chances = chances_of(self._scores) if self._problem.n_classes else None
        outputs, threads = len(self._prior), len(self._builders)

        def grow(thread: int) -> list[Tree]:
            builder = self._builders[thread]
            return [self._grow_tree(builder, k, chances) for k in range(thread, outputs, threads)]

        grown = in_parallel(grow, range(threads))
        self._keep([grown[k % threads][k // threads] for k in range(outputs)], self._rate)
        if self._rate > 2 and self.objective() > EXPLODED * self._first_loss:
            self.ending = self._complete()

    def _grow_tree(self, builder: Builder, output: int, chances: Floats | None) -> Tree:
        scores, work = self._scores[output], builder.work
        if chances is None:
            builder.weigh(self._y - scores, self._weights)
        else:
            code = output if len(chances) > 1 else 1
            tally_newton(chances[output], self._y, code, self._weights, work.rows)
        tree = builder.build()
        if chances is not None:
            values, largest = tree.nodes["value"], MAX_STEP / self._rate
            values.clip(-largest, largest, out=values)
        add_leaf_values(tree.nodes, work.spans, work.order[0], self._rate, scores)
        return tree

    def _complete(self) -> Termination:
        if finding := self.diagnose():
            return Termination("diverged", f"{finding.message} Lower model.learning_rate.")
        return super()._complete()

    def objective(self) -> float:
        return self._loss(self._scores)

    def _loss(self, scores: Floats) -> float:
        if not self._problem.n_classes:
            losses = (self._y - scores[0]) ** 2
        elif len(scores) == 1:
            losses = np.logaddexp(0, scores[0] * (1 - 2 * self._y))
        else:
            shifted = scores - scores.max(axis=0)
            of_truth = shifted[self._y.astype(np.int64), np.arange(len(self._y))]
            losses = np.log(np.exp(shifted).sum(axis=0)) - of_truth
        return float(np.sum(losses * self._weights) / self._weights.sum())

    def snapshot(self) -> Boosted:
        return Boosted(
            tuple(self._voters), np.array(self._says), self._prior, self._problem.n_classes
        )

    def diagnose(self) -> Diagnosis | None:
        loss = max(self.objective(), self._loss_before)
        if not (self._rate > 0.1 and loss > 1.001 * self._first_loss):
            return None
        return Diagnosis(
            f"The learning rate {number(self._rate)} overshoots: the training loss rose from "
            f"{number(self._first_loss)} to {number(loss)}.",
            {"model.learning_rate": 0.1},
        )

    def explain(self) -> Sequence[ExplanationSection]:
        classes = self._problem.n_classes
        if classes:
            link = "1/(1 + exp(−F))" if classes == 2 else "softmax of a score F for each class"
            objective = ["J = mean of −ln p(true class)", f"p = {link}"]
            rule = [
                "residual r = y − p,  curvature h = p(1 − p)",
                "Grow a tree whose splits most raise Σ over leaves of (Σr)²/Σh.",
                "leaf = Σr / Σh   (Newton's step)",
            ]
        else:
            objective = ["J = mean of (y − F(x))²"]
            rule = ["residual r = y − F(x)", "Grow a tree on r;  leaf = mean of r"]
        start = ", ".join(number(score) for score in self._prior[:6])
        passages = [
            passage(
                "Objective", *objective, f"F starts at {start}{', …' * (len(self._prior) > 6)}"
            ),
            passage("Update rule", *rule, f"F ← F + η·tree(x),  η = {number(self._rate)}"),
        ]
        return [*passages, self._explain_round()] if self.steps else passages

    def _explain_round(self) -> ExplanationSection:
        trees, problem = self._voters[-len(self._prior) :], self._problem
        rows = np.arange(len(self._y), dtype=np.uint32)
        added = self._rate * np.array([tree.values_at(self._design, rows) for tree in trees])
        tree = trees[0]
        assert isinstance(tree, Tree)
        whose = f" for {problem.target.categories[0]}" if len(trees) > 1 else ""
        lines = [f"The tree{whose} has {leaves(tree.leaves)}."]
        if split := tree.node(0).split:
            lines[0] += f" It first asks {branch_tests(split, problem)[0]}."
        reach = np.abs(tree.nodes["value"]) * tree.tallies[:, WEIGHT]
        leaf = int(np.where(tree.nodes["branches"] == 0, reach, -1).argmax())
        node, (residuals, weight) = tree.node(leaf), tree.tallies[leaf, [SUMS, WEIGHT]]
        lines += [
            f"Its weightiest leaf, with {count(int(node.rows), 'row')}:",
            f"  Σr / {'Σh' if problem.n_classes else 'rows'} = {number(residuals)}/{number(weight)}"
            f" = {number(residuals / weight)},  so F moves by {number(self._rate * node.value)}",
            f"J: {number(self._loss(self._scores - added))} → {number(self.objective())}",
        ]
        return passage(f"Round {self.steps:,}", *lines)

"""Bagging and random forests: members trained apart, each on its own bootstrap sample."""

import math
from collections import deque
from collections.abc import Sequence
from queue import SimpleQueue
from typing import NamedTuple

import numpy as np

from ..common.data import Floats
from ..common.formatting import number
from ..core.capabilities import ExplanationSection
from ..core.contract import Problem, Termination
from ..core.settings import Settings
from ..runtime.compiled.random import State, new_state
from ..runtime.threads import in_parallel, thread_count
from ..trees.builder import Builder, Plan
from ..trees.explanation import passage
from ..trees.layout import Rows
from .growing import Growing, prior_of
from .kernels import VOTE, credit, draw_bootstrap
from .members import Voter, base_settings, is_plain_tree, label
from .predictors import Panel

WORTH_THREADS = 2000  # rows
MOST_AT_ONCE = 16  # members for each thread


def start_bagging(problem: Problem, settings: Settings) -> "BaggingStepper":
    base = base_settings(settings)
    recipe = Plan.of(problem, base.model, problem.n_classes) if is_plain_tree(base) else base
    return BaggingStepper(problem, settings, recipe)


def start_forest(problem: Problem, settings: Settings) -> "BaggingStepper":
    keys = {**settings.model, "max_features": features_per_split(problem, settings)}
    return BaggingStepper(problem, settings, Plan.of(problem, keys, problem.n_classes))


def features_per_split(problem: Problem, settings: Settings) -> int:
    asked, terms = settings.model["max_features"], problem.design.shape[1]
    if asked == "auto":
        asked = "sqrt" if problem.n_classes else "all"
    words = {"sqrt": math.isqrt(terms), "third": max(terms // 3, 1), "all": terms}
    return min(words[asked] if isinstance(asked, str) else int(asked), terms)


class _Bagged(NamedTuple):
    member: Voter
    left_out: Rows
    guesses: Floats
    """What it predicts for the rows that it never saw."""


class BaggingStepper(Growing):
    def __init__(self, problem: Problem, settings: Settings, recipe: Plan | Settings) -> None:
        super().__init__(problem, settings, settings.model["members"])
        self._recipe = recipe
        self._builders: list[Builder] = []
        self._ready: deque[_Bagged] = deque()
        self._last: _Bagged | None = None
        self._prior = prior_of(problem)
        self._totals = np.zeros((len(self._y), len(self._prior)))
        self._times_left_out = np.zeros(len(self._y))

    def _add_member(self) -> None:
        if isinstance(self._recipe, Plan):
            if not self._ready:
                self._grow_trees(self._recipe)
            bagged = self._ready.popleft()
        else:
            copies = self._bootstrap(new_state(self._settings.seed, self.steps))
            sample = self._problem.take(np.repeat(np.arange(len(copies)), copies.astype(np.int64)))
            member = self._trainer.train(self._recipe, sample, self.steps)
            if isinstance(member, Termination):
                self.ending = member
                return
            bagged = self._tested(member, copies)
        column = VOTE if self._problem.n_classes else 0
        credit(bagged.guesses, bagged.left_out, 1.0, column, self._totals)
        self._times_left_out[bagged.left_out] += 1
        self._last = bagged
        self._keep([bagged.member], 1.0)

    def _grow_trees(self, plan: Plan) -> None:
        """A tree depends on its number alone, so idle cores may grow trees ahead of their step."""
        threads = thread_count() if len(self._y) >= WORTH_THREADS else 1
        each = min(math.ceil((self._goal - self.steps) / threads), MOST_AT_ONCE)
        numbers = range(self.steps, min(self.steps + each * threads, self._size))
        idle = SimpleQueue[Builder]()
        self._builders += [Builder(plan) for _ in numbers[len(self._builders) : threads]]
        for builder in self._builders:
            idle.put(builder)

        def grow(index: int) -> _Bagged:
            builder = idle.get()
            try:
                return self._grow_tree(builder, index)
            finally:
                idle.put(builder)

        self._ready += in_parallel(grow, numbers) if threads > 1 else map(grow, numbers)

    def _grow_tree(self, builder: Builder, index: int) -> _Bagged:
        random = new_state(self._settings.seed, index)
        copies = self._bootstrap(random)
        builder.weigh(self._y, copies=copies)
        return self._tested(builder.build(random), copies)

    def _bootstrap(self, random: State) -> Floats:
        copies = np.zeros(len(self._y))
        draw_bootstrap(random, copies)
        return copies

    def _tested(self, member: Voter, copies: Floats) -> _Bagged:
        left_out = (copies == 0).nonzero()[0].astype(np.uint32)
        return _Bagged(member, left_out, member.values_at(self._design, left_out))

    def _out_of_bag(self) -> float | None:
        """The error when each row is judged by the members that never saw it."""
        judged = self._times_left_out > 0
        if not judged.any():
            return None
        if self._problem.n_classes:
            return self._error(self._totals.argmax(axis=1)[judged], self._y[judged])
        return self._error(self._totals[judged, 0] / self._times_left_out[judged], self._y[judged])

    def _error(self, guesses: np.ndarray, truth: Floats) -> float:
        with np.errstate(over="ignore", invalid="ignore"):
            return float(
                np.mean(guesses != truth if self._problem.n_classes else (guesses - truth) ** 2)
            )

    def objective(self) -> float:
        if (error := self._out_of_bag()) is not None:
            return error
        guess = np.array([self._prior.argmax()]) if self._problem.n_classes else self._prior
        return self._error(guess, self._y)

    def snapshot(self) -> Panel:
        voters, says, classes = tuple(self._voters), np.array(self._says), self._problem.n_classes
        return Panel(voters, says, self._prior, classes, out_of_bag=self._out_of_bag())

    def explain(self) -> Sequence[ExplanationSection]:
        rows, terms = self._design.shape
        name = "error rate" if self._problem.n_classes else "MSE"
        formula = (
            "the class that most members choose" if self._problem.n_classes else "mean of hⱼ(x)"
        )
        rule = [f"Draw {rows:,} rows with replacement, and train a member hⱼ on them."]
        if isinstance(self._recipe, Plan) and (drawn := self._recipe.rules.max_features) < terms:
            rule.append(f"Each split chooses among {drawn:,} of the {terms:,} features, at random.")
        passages = [
            passage(
                "Objective",
                f"ŷ = {formula}",
                "Averaging lowers variance. The out-of-bag error judges each row",
                "by the members that never saw it.",
            ),
            passage("Update rule", *rule),
        ]
        if (last := self._last) is None:
            return passages
        unseen = len(last.left_out)
        lines = [
            f"It is: {label(last.member)}",
            f"left out: {unseen:,} of {rows:,} rows = {unseen / rows:.1%};  "
            f"expected (1 − 1/m)ᵐ = {(1 - 1 / rows) ** rows:.1%}",
        ]
        if unseen:
            own = self._error(last.guesses, self._y[last.left_out])
            lines.append(f"its {name} on those rows: {number(own)}")
            lines.append(f"out-of-bag {name} of all {self.steps:,}: {number(self.objective())}")
        return [*passages, passage(f"Member {self.steps:,}", *lines)]

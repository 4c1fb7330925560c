"""A lone tree, grown split by split and pruned in a last step."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..common.data import Ints, kernel_ready
from ..common.formatting import number
from ..core.capabilities import ExplanationSection, Split
from ..core.contract import Problem, Termination
from ..core.settings import Settings
from .builder import UNLIMITED, Builder, Plan
from .explanation import explain_objective, explain_pruning, explain_split, leaves
from .layout import Columns
from .tree import Tree


class TreeStepper:
    def __init__(self, problem: Problem, settings: Settings) -> None:
        self.steps = 0
        self.ending: Termination | None = None
        self._problem = problem
        self._plan = Plan.of(problem, settings.model, problem.n_classes, watched=True)
        self._builder = Builder(self._plan)
        self._tree: Tree | None = None
        self._survivors: Ints | None = None
        """Once pruned, the builder's number for each node."""
        self._candidates: dict[int, list[Split]] = {}
        weights = None if problem.sample_weight is None else kernel_ready(problem.sample_weight)
        self._builder.weigh(kernel_ready(problem.y), weights)
        self._builder.plant()
        self.advance(0)

    def advance(self, steps: int) -> None:
        if self.ending:
            return
        made = self._builder.grow(steps)
        self.steps += made
        self._tree = None
        if not self._builder.finished:
            return
        if not (self._plan.pruning and self.steps):
            self.ending = Termination("converged", self._why_it_stopped())
        elif made < steps:
            grown = self.snapshot()
            self._tree, self._survivors = grown.pruned(self._plan.pruning)
            self.steps += 1
            self.ending = Termination(
                "converged",
                f"Grew {leaves(grown.leaves)}; pruning at α = {number(self._plan.pruning)} "
                f"kept {self._tree.leaves:,}.",
            )

    def objective(self) -> float:
        tree, alpha = self.snapshot(), self._plan.pruning
        return tree.impurity() + (alpha * tree.leaves if alpha else 0.0)

    def snapshot(self) -> Tree:
        if self._tree is None:
            self._tree = self._builder.tree()
        return self._tree

    def candidates(self, node: int) -> Sequence[Split]:
        if not 0 <= node < len(self.snapshot().nodes):
            return []
        node = node if self._survivors is None else int(self._survivors[node])
        if node not in self._candidates:
            self._candidates[node] = self._best_of_each_term(node)
        return self._candidates[node]

    def explain(self) -> Sequence[ExplanationSection]:
        tree, rules = self.snapshot(), self._plan.rules
        passages = explain_objective(self._plan)
        if self._survivors is not None:
            passages.append(explain_pruning(self._builder.tree(), tree, self._plan.pruning))
        elif self.steps:
            last = int(self._builder.work.counters[0]["last"])
            title, rivals = f"Split {self.steps:,}", self.candidates(last)
            passages.append(explain_split(title, tree, last, rivals, self._problem, rules))
        return passages

    def _best_of_each_term(self, node: int) -> list[Split]:
        """A stump on each term alone, from the node's rows."""
        plan, rows = self._plan, self._builder.rows_at(node)
        tallies = np.zeros_like(self._builder.work.rows)
        tallies[rows] = self._builder.work.rows[rows]
        rules = plan.rules._replace(max_depth=1)
        found = []
        for term in range(len(plan.columns.terms)):
            builder = Builder(replace(plan, columns=_only(plan.columns, term), rules=rules))
            builder.work = builder.work._replace(rows=tallies)
            builder.plant()
            builder.grow()
            if split := builder.tree().node(0).split:
                found.append(replace(split, term=term))
        return sorted(found, key=lambda split: -float(f"{split.gain:.10g}"))

    def _why_it_stopped(self) -> str:
        tree, rules = self.snapshot(), self._plan.rules
        if not tree.nodes["impurity"].any(where=tree.nodes["branches"] == 0):
            reason = "every leaf is pure"
        elif tree.leaves >= rules.max_leaves:
            reason = "model.max_leaves allows no more"
        elif rules.max_depth < UNLIMITED and tree.depth >= rules.max_depth:
            reason = "model.max_depth allows no more"
        elif rules.min_leaf > 1:
            reason = "model.min_leaf allows no more"
        elif self._plan.bins:
            reason = "the rows that still differ share every bin"
        else:
            reason = "the rows that still differ have the same features"
        return f"Stopped at {leaves(tree.leaves)}: {reason}."


def _only(columns: Columns, term: int) -> Columns:
    one = columns.terms[[term]]
    place, exact = one["place"][0], not one["levels"][0]
    one["place"], one["offset"] = int(exact), 0
    return Columns(
        one,
        columns.order[[0, place] if exact else [0]],
        columns.codes[[] if exact else [place]],
        kernel_ready(columns.lowest[:, [term]]),
        kernel_ready(columns.highest[:, [term]]),
    )

"""The one tree builder. A lone tree steps through it, and an ensemble reuses it for each member."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..compiled.random import State
from ..contract import Problem
from ..data import Floats
from ..errors import InputError
from ..parameters import Section
from . import layout
from .columns import bins_for, index_columns
from .growth import enlist, grow, tally_rows
from .histograms import fill_histogram
from .layout import COUNTERS, LANES, NO_SLOT, NODE, SPAN, SUMS, Columns, Rows, Rules, Work
from .tree import Tree

UNLIMITED = 2**30
MAX_TARGET = 1e140  # sums of it are squared
MAX_ROWS_TIMES_CLASSES = 100_000_000
HISTOGRAM_SLOTS = 16
HISTOGRAM_BYTES = 64_000_000


@dataclass(frozen=True, eq=False)
class Plan:
    """What all the trees of one run share."""

    columns: Columns
    rules: Rules
    bins: int
    pruning: float

    @classmethod
    def of(
        cls,
        problem: Problem,
        keys: Section,
        classes: int,
        *,
        min_weight: float = 0.0,
        watched: bool = False,
    ) -> Self:
        """From a model's keys. `classes` is 0 for trees that predict a number.

        The order of the splits matters only if they are `watched`, or the leaves are limited.
        """
        _refuse_if_too_large(problem)
        criterion = layout.ENTROPY if keys.get("criterion") == "entropy" else layout.GINI
        max_leaves = _limit(keys["max_leaves"])
        rules = Rules(
            criterion if classes else layout.SQUARED_ERROR,
            classes,
            _limit(keys["max_depth"]),
            _limit(keys["min_leaf"]),
            min_weight,
            max_leaves,
            _limit(keys.get("max_features", "all")),
            UNLIMITED if keys["categories"] == "each" else 2,
            best_first=watched or max_leaves < UNLIMITED,
        )
        bins = bins_for(keys["bins"], len(problem.y))
        columns = index_columns(problem.design, problem.terms, bins)
        return cls(columns, rules, bins, keys.get("pruning", 0.0))


class Builder:
    """Grows one tree at a time, on one thread."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.work = _allocate(plan.columns, plan.rules)

    def weigh(self, y: Floats, weights: Floats | None = None, copies: Floats | None = None) -> None:
        """Set the rows to learn from. A bootstrap sample is so many `copies` of each."""
        ones = np.ones(len(y))
        copies, weights = (ones if given is None else given for given in (copies, weights))
        tally_rows(y, self.plan.rules.classes, copies, weights, self.work.rows)

    def plant(self, random: State | None = None) -> None:
        """Start again from one leaf that holds the rows of `work.rows`."""
        work, columns = self.work, self.plan.columns
        rows = enlist(columns.order, work.rows, work.side, work.order)
        if rows == 0:
            raise InputError("Every row has the weight 0. Give some a positive weight.")
        if random is not None:
            work.random[0] = random[0]
            work.candidates.sort()
        slot = 0 if len(work.taken) else NO_SLOT
        work.spans[0] = (0.0, 0, rows, 0, 0, 0, 0, slot)
        work.counters[0] = (1, 0, 1, 0, 0, 0)
        if slot != NO_SLOT:
            work.taken[:], work.taken[slot] = False, True
            members = work.order[0, :rows]
            fill_histogram(columns.terms, columns.codes, members, work.rows, work.histograms[slot])

    def grow(self, splits: int = UNLIMITED) -> int:
        """Make up to so many splits, and return how many."""
        made, splits = 0, min(splits, UNLIMITED)
        while True:
            made += grow(self.plan.columns, self.work, self.plan.rules, splits - made)
            if made == splits or self.finished:
                return made
            routes = self.work.routes
            self.work = self.work._replace(routes=np.concatenate([routes, routes]))

    @property
    def finished(self) -> bool:
        return not self.work.counters[0]["queued"]

    def rows_at(self, node: int) -> Rows:
        span = self.work.spans[node]
        return self.work.order[0, span["start"] : span["stop"]]

    def tree(self) -> Tree:
        """A copy of the tree as it stands."""
        work, plan = self.work, self.plan
        nodes, _, _, _, routed, _ = work.counters[0].item()
        return Tree(
            work.nodes[:nodes].view(np.uint8).copy().view(NODE),  # far quicker than field by field
            work.tallies[:nodes].copy(),
            work.routes[:routed].copy(),
            plan.rules.classes,
            len(plan.columns.terms),
            plan.bins,
        )

    def build(self, random: State | None = None) -> Tree:
        """A whole tree, pruned."""
        self.plant(random)
        self.grow()
        return self.tree().pruned(self.plan.pruning)[0] if self.plan.pruning else self.tree()


def _limit(value: int | str) -> int:
    return min(value, UNLIMITED) if isinstance(value, int) else UNLIMITED


def _allocate(columns: Columns, rules: Rules) -> Work:
    """Room for the largest possible tree; pages that are never touched cost nothing."""
    rows, terms = columns.order.shape[1], len(columns.terms)
    width = -(-(SUMS + max(rules.classes, 1)) // LANES) * LANES
    levels = columns.terms["levels"].tolist()
    # Subtraction pays only if every node searches every term, and all of them by bin.
    subtracts = min(levels) > 0 and rules.max_features >= terms
    slots = min(HISTOGRAM_SLOTS, HISTOGRAM_BYTES // (8 * width * sum(levels))) if subtracts else 0
    return Work(
        rows=_aligned_zeros(rows, width),
        order=np.empty_like(columns.order),
        nodes=np.empty(2 * rows, NODE),
        spans=np.empty(2 * rows, SPAN),
        tallies=np.empty((2 * rows, width)),
        routes=np.empty((2 * rows, 2), np.int32),
        counters=np.zeros(1, COUNTERS),
        queue=np.empty(rows, np.uint32),
        histograms=_aligned_zeros(slots * sum(levels), width).reshape(slots, sum(levels), width),
        taken=np.zeros(slots, np.bool_),
        random=np.zeros(1, np.uint64),
        candidates=np.arange(terms),
        side=np.empty(rows, np.uint16),
        spare=np.empty(rows, np.uint32),
        cells=_aligned_zeros(max(levels), width),
        present=np.empty(max(*levels, 2), np.uint32),
        left=np.empty((2, width)),
    )


def _aligned_zeros(rows: int, width: int) -> Floats:
    """Tallies that start on a cache line, so that adding four lanes never touches two lines."""
    if not rows:
        return np.zeros((0, width))
    block = np.zeros(rows * width + 8)
    skip = -block.ctypes.data % 64 // 8
    return block[skip : skip + rows * width].reshape(rows, width)


def _refuse_if_too_large(problem: Problem) -> None:
    if len(problem.y) * problem.classes > MAX_ROWS_TIMES_CLASSES:
        raise InputError(
            f"There are {len(problem.y):,} rows and {problem.classes:,} classes; a tree's limit is "
            f"{MAX_ROWS_TIMES_CLASSES:,} rows times classes. Use fewer rows, or merge classes."
        )
    if not problem.classes and np.abs(problem.y).max() > MAX_TARGET:
        raise InputError(
            f"{problem.target.name} goes beyond {MAX_TARGET:g}, so its squared error overflows. "
            "Give it in larger units."
        )

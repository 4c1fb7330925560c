"""The one tree builder. A lone tree steps through it, and an ensemble reuses it for each member."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..common.data import Floats
from ..common.errors import InputError
from ..common.parameters import Section
from ..core.contract import Problem
from ..runtime.compiled.random import State
from ..runtime.threads import alongside, in_parallel
from . import layout
from .columns import bins_for, index_columns
from .growth import enlist, grow, tally_rows
from .histograms import fill_histogram
from .layout import COUNTERS, LANES, NO_SLOT, NODE, SPAN, SUMS, Columns, Records, Rows, Rules, Work
from .tree import Tree

UNLIMITED = 2**30
WORTH_THREADS = 1_000_000  # cells of the design
UNEVEN = 2  # times the rows of the other side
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
        self._large = plan.columns.order.shape[1] * len(plan.columns.terms) >= WORTH_THREADS
        self._twin: Builder | None = None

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
            self._fill_root(work.order[0, :rows], work.histograms[slot])

    def _fill_root(self, members: Rows, histogram: Floats) -> None:
        columns = self.plan.columns

        def fill(terms: Records) -> None:
            fill_histogram(terms, columns.codes, members, self.work.rows, histogram)

        half = len(columns.terms) // 2
        in_parallel(
            fill, [columns.terms[:half], columns.terms[half:]] if self._large else [columns.terms]
        )

    def grow(self, splits: int = UNLIMITED) -> int:
        """Make up to so many splits, and return how many."""
        made, splits, columns = 0, min(splits, UNLIMITED), self.plan.columns
        codes = columns.codes if len(columns.codes) else None
        while True:
            made += grow(columns, codes, self.work, self.plan.rules, splits - made)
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
        rules = self.plan.rules
        # A twin would change the order of a limited tree's splits, or of a forest's draws.
        if self._large and not rules.best_first and random is None:
            self._grow_with_twin()
        self.grow()
        return self.tree().pruned(self.plan.pruning)[0] if self.plan.pruning else self.tree()

    def _grow_with_twin(self) -> None:
        """Grow on two cores. A twin takes the smaller side of a split, while we take the larger.

        If the larger would keep the twin waiting, it is split just once, and shared out again.
        """
        self.grow(1)
        half = len(self.work.taken) // 2
        twins_slots = self.work.taken.copy()
        twins_slots[:half] = self.work.taken[half:] = True
        while queued := int(self.work.counters[0]["queued"]):
            waiting = sorted(self.work.queue[:queued].tolist(), key=self._size_of)
            largest = self._size_of(waiting[-1])
            if largest * len(self.plan.columns.terms) < WORTH_THREADS // 5:
                return
            if queued == 1:
                self.grow(1)
                continue
            root = waiting.pop(-2)
            self.work.queue[: queued - 1] = sorted(waiting, reverse=True)  # a heap, newest first
            self.work.counters[0]["queued"] -= 1
            uneven = queued == 2 and largest > UNEVEN * self._size_of(root)
            self._grow_beside(root, twins_slots, 1 if uneven else UNLIMITED)

    def _size_of(self, node: int) -> int:
        return len(self.rows_at(node))

    def _grow_beside(self, root: int, twins_slots: NDArray[np.bool_], splits: int) -> None:
        """Make so many splits while the twin grows a subtree. They share rows, and write apart."""
        work = self.work
        inherited, slot = int(work.counters[0]["routed"]), work.spans[root]["slot"]
        first = len(work.nodes) - 2 * (self._size_of(root) - 1)  # room for its largest subtree
        twin = self._twin = self._twin or Builder(self.plan)
        shared = ("rows", "order", "nodes", "spans", "tallies", "histograms")
        twin.work = twin.work._replace(
            routes=work.routes.copy() if inherited else twin.work.routes,
            **{name: getattr(work, name) for name in shared},
        )
        twin.work.counters[0] = (first, first, 1, 1, inherited, 0)
        twin.work.queue[0] = root
        twin.work.taken[:] = twins_slots
        alongside(lambda: self.grow(splits), twin.grow)
        self._graft(twin.work, root, first, inherited)
        if slot != NO_SLOT:
            work.taken[slot] = False

    def _graft(self, twin: Work, root: int, first: int, inherited: int) -> None:
        """Move the twin's nodes and routes to just after our own."""
        work, counters = self.work, self.work.counters[0]
        size, routed = int(counters["nodes"]), int(counters["routed"])
        last, _, leaves, _, twin_routed, _ = twin.counters[0].item()
        theirs, ours = slice(first, last), slice(size, size + last - first)
        for array in (work.nodes, work.spans, work.tallies):
            array[ours] = array[theirs]
        moved = work.nodes[ours]
        moved["child"][moved["branches"] > 0] -= first - size
        moved["route"][moved["routes"] > 0] += routed - inherited
        moved["route"][moved["routes"] == 0] = 0
        work.nodes["child"][root] = size
        counters["nodes"] = counters["opened"] = ours.stop
        counters["leaves"] += leaves - 1
        if added := twin_routed - inherited:
            parts = (
                work.routes[:routed],
                twin.routes[inherited:twin_routed],
                work.routes[routed + added :],
            )
            self.work = work._replace(routes=np.concatenate(parts))
            counters["routed"] += added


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
        seen=np.zeros(max(levels) // 64 + 1, np.uint64),
        sides=np.empty((2, width)),
    )


def _aligned_zeros(rows: int, width: int) -> Floats:
    """Tallies that start on a cache line, so that adding four lanes never touches two lines."""
    if not rows:
        return np.zeros((0, width))
    block = np.zeros(rows * width + 8)
    skip = -block.ctypes.data % 64 // 8
    return block[skip : skip + rows * width].reshape(rows, width)


def _refuse_if_too_large(problem: Problem) -> None:
    if len(problem.y) * problem.n_classes > MAX_ROWS_TIMES_CLASSES:
        raise InputError(
            f"There are {len(problem.y):,} rows and {problem.n_classes:,} classes; "
            f"a tree's limit is {MAX_ROWS_TIMES_CLASSES:,} rows times classes. "
            "Use fewer rows, or merge classes."
        )
    if not problem.n_classes and np.abs(problem.y).max() > MAX_TARGET:
        raise InputError(
            f"{problem.target.name} goes beyond {MAX_TARGET:g}, so its squared error overflows. "
            "Give it in larger units."
        )

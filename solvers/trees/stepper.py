"""A single tree, grown one split at each step and pruned in a last step."""

from collections.abc import Sequence

from ..common.data import Ints
from ..common.formatting import number
from ..core.capabilities import ExplanationSection, Split
from ..core.contract import Problem, Termination
from ..core.settings import Settings
from ..core.stepper import PausableStepper
from ..runtime.pausing import Work, in_background
from .builder import TreeBuilder
from .candidates import best_split_of_each_feature
from .config import TreeConfig
from .explanation import explain_objective, explain_pruning, explain_split, leaves, why_it_stopped
from .kernels.structs import Indices
from .predictor import Tree
from .root_leaf import single_leaf
from .samples import Samples, check_limits, total_count
from .tree_setup import set_up_trees, split_params

MAX_COMPARED_OPERATIONS = 50_000_000
"""An explanation compares the features at a node only if that takes less work than this."""
PRUNING_OPERATIONS = 200  # for each node


class TreeStepper(PausableStepper):
    def __init__(self, problem: Problem, settings: Settings) -> None:
        super().__init__()
        check_limits(problem)
        self._problem, self._samples = problem, Samples.of(problem)
        self._config = TreeConfig.read(settings.model)
        self._params = split_params(self._config, problem.n_classes, is_member=False)
        self._builder: TreeBuilder | None = None
        self._tree: Tree | None = None
        """The tree after the last step, if it has been copied from the builder."""
        self._rows: Indices | None = None
        """The builder's rows after the last step, while a split moves them in the background."""
        self._last_split = 0
        self._unpruned: tuple[Tree, Ints] | None = None
        """After pruning: the tree as it was grown, and its number for each node that was kept."""
        self._candidates: dict[int, list[Split]] = {}

    def _set_up(self) -> Work[None]:
        setup = yield from set_up_trees(self._problem, self._config, self._params)
        builder, samples = TreeBuilder(setup), self._samples

        def search_root() -> None:
            builder.set_targets(samples.y, samples.weights, samples.counts)
            builder.reset()
            builder.grow_slice(0)

        yield from in_background(search_root, setup.n_samples * setup.operations_per_sample)
        self._builder, self._tree = builder, None
        if builder.is_finished:
            self._finish()

    def _step(self) -> Work[None]:
        builder = self._builder
        assert builder, "the set-up made it"
        if not builder.is_finished:
            n_splits = yield from self._split_leaves(builder)
            self.steps += n_splits
            self._tree, self._rows = None, None
            self._last_split = int(builder.progress["last_split"])
            if not self._config.pruning and builder.is_finished:
                self._finish()
            if n_splits or self.ending:
                return
        yield from self._prune()

    def _split_leaves(self, builder: TreeBuilder) -> Work[int]:
        """Make as many splits as fit between two pauses, or one long one in the background."""
        max_splits = self.target_step - self.steps
        n_samples = builder.n_samples_at(builder.work.queue[0]["leaf"])
        if n_samples <= builder.samples_per_slice:
            return builder.grow_slice(max_splits)
        self._tree, self._rows = self.snapshot(), builder.work.order[0].copy()
        operations = n_samples * builder.setup.operations_per_sample
        return (yield from in_background(lambda: builder.grow_slice(1), operations))

    def _prune(self) -> Work[None]:
        grown, alpha = self.snapshot(), self._config.pruning
        operations = PRUNING_OPERATIONS * len(grown.nodes)
        pruned, kept = yield from in_background(lambda: grown.pruned(alpha), operations)
        self._tree, self._unpruned = pruned, (grown, kept)
        self.steps += 1
        self.ending = Termination(
            "converged",
            f"Grew {leaves(grown.n_leaves)}; pruning at α = {number(alpha)} "
            f"kept {pruned.n_leaves:,}.",
        )

    def _finish(self) -> None:
        self.ending = Termination("converged", why_it_stopped(self.snapshot(), self._params))

    def objective(self) -> float:
        tree, alpha = self.snapshot(), self._config.pruning
        return tree.impurity() + (alpha * tree.n_leaves if alpha else 0.0)

    def snapshot(self) -> Tree:
        if self._tree is None and self._builder:
            self._tree = self._builder.tree()
        elif self._tree is None:
            n_features = self._problem.design.shape[1]
            self._tree = single_leaf(self._samples, self._params, n_features, self._n_bins())
        return self._tree

    def candidates(self, node: int) -> Sequence[Split]:
        builder = self._builder
        if not (builder and 0 <= node < len(self.snapshot().nodes)):
            return []
        if self._unpruned:
            node = int(self._unpruned[1][node])
        if node not in self._candidates:
            work = builder.work
            order = work.order[0] if self._rows is None else self._rows
            rows = order[work.growth[node]["start"] : work.growth[node]["stop"]]
            found = best_split_of_each_feature(builder.setup, work, rows)
            self._candidates[node] = found
        return self._candidates[node]

    def explain(self) -> Sequence[ExplanationSection]:
        tree, builder, node = self.snapshot(), self._builder, self._last_split
        criterion, alpha = self._params.criterion, self._config.pruning
        sections = explain_objective(criterion, tree.n_bins, alpha)
        if self._unpruned:
            sections.append(explain_pruning(self._unpruned[0], tree, alpha))
        elif builder and self.steps:
            operations = builder.n_samples_at(node) * builder.setup.operations_per_sample
            others = self.candidates(node) if operations <= MAX_COMPARED_OPERATIONS else []
            title = f"Split {self.steps:,}"
            sections.append(explain_split(title, tree, node, others, self._problem, criterion))
        return sections

    def _n_bins(self) -> int:
        return self._config.n_bins(total_count(self._problem))

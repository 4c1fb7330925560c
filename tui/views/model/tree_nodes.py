"""A tree's nodes, in words."""

from functools import cache

import numpy as np

from fitscope.solvers.common.formatting import count, number
from fitscope.solvers.core.capabilities import HasTree, Node, Split

from ...plots.content import Item, Span
from ..context import ViewContext
from ..fit.feature_slice import feature_slice_of
from ..formatting import cell_text
from .marking import marked_class

MAX_NAMED_CATEGORIES = 3


class TreeReader:
    """Reads each node once, and describes it. A path is the branches taken from the root."""

    def __init__(self, context: ViewContext, tree: HasTree) -> None:
        self.context = context
        self.node = context.cached("tree nodes", id(tree), lambda: cache(tree.node))

    def follow(self, path: Item) -> tuple[Item, list[int]]:
        """Return as much of a path as the tree has, and the nodes on it from the root."""
        indices = [0]
        for branch in path:
            if branch >= len(children := self.node(indices[-1]).children):
                break
            indices.append(children[branch])
        return path[: len(indices) - 1], indices

    def n_leaves(self, index: int, limit: int) -> int:
        """Count the leaves under a node, but stop once there must be more than `limit`."""
        waiting, total = [index], 1
        while waiting and total <= limit:
            children = self.node(waiting.pop()).children
            waiting += children
            total += max(len(children) - 1, 0)
        return total

    def condition(self, split: Split) -> tuple[str, str]:
        """Return a split's feature and its threshold, such as ("x1", "≤ 0.5")."""
        preprocessor = self.context.model.preprocessor
        name = preprocessor.terms[split.term].name
        if split.threshold is None:
            return name, ""
        design, scale = self.context.run.problem.design, preprocessor.scale
        ranges = self.context.cached("term ranges", None, lambda: np.ptp(design, axis=0))
        spread = ranges[split.term] * (1 if scale is None else scale[split.term])
        threshold = preprocessor.unscale(split.term, split.threshold)
        for column in feature_slice_of(self.context).data.columns:
            if column.unit == "dates" and column.name == name:
                return name, f"≤ {cell_text(threshold, column)}"
        # Values far from zero, such as years, need more digits to tell two thresholds apart.
        extra = np.log10(max(abs(threshold) / spread, 1)) if 0 < spread < np.inf else 0
        digits = min(3 + int(np.ceil(extra)), 12)
        # Rounding a midpoint such as 2199.5 would put the value 2200 on the wrong side.
        is_short = np.isclose(float(text := number(threshold, digits + 2)), threshold, 1e-12, 0)
        return name, f"≤ {text if is_short else number(threshold, digits)}"

    def question(self, split: Split) -> str:
        name, threshold = self.condition(split)
        return f"{name} {threshold}" if threshold else f"{name}?"

    def branch(self, split: Split, branch: int) -> str:
        """Label a branch with its answer: yes, no, or its categories."""
        if split.threshold is not None:
            return ("yes", "no")[branch]
        names = self.context.model.preprocessor.terms[split.term].categories
        codes = split.branches[branch]
        more = [f"+{len(codes) - MAX_NAMED_CATEGORIES}"] * (len(codes) > MAX_NAMED_CATEGORIES)
        return ", ".join([*(names[code] for code in codes[:MAX_NAMED_CATEGORIES]), *more])

    def answer(self, split: Split, branch: int) -> str:
        """State what holds for the rows that take a branch."""
        name, threshold = self.condition(split)
        if threshold:
            return f"{name} {'≤>'[branch]}{threshold[1:]}"
        return f"{name} = {self.branch(split, branch)}"

    def prediction(self, node: Node) -> Span:
        return self.class_label(int(node.value)) if node.counts else (number(node.value, 3), "bold")

    def class_label(self, position: int) -> Span:
        return marked_class(self.context, int(self.context.model.trained_classes[position]))

    def short_label(self, position: int, width: int) -> str:
        """Give a class's marker and name in so many cells, without the target's name if need be."""
        model, layout = self.context.model, self.context.text_layout(width)
        text, code = layout.text(self.class_label(position)[0]), model.trained_classes[position]
        bare = f"{text[0]} {model.target.categories[code]}"
        return text if len(text) <= width else layout.truncate(bare, width)

    def impurity_name(self) -> tuple[str, str]:
        """Name the impurity and its unit, by the formula that gives the root's value."""
        return self.context.cached("impurity name", self.node(0).impurity, self._identify_impurity)

    def _identify_impurity(self) -> tuple[str, str]:
        root, problem = self.node(0), self.context.run.problem
        if root.counts:
            p = np.array([n for n in root.counts if n > 0]) / sum(root.counts)
            known = {("Gini", ""): 1 - p @ p, ("Entropy", "bits"): -p @ np.log2(p)}
        else:
            mean = np.average(problem.y, weights=problem.sample_weight)
            known = {
                ("MSE", ""): np.average((problem.y - mean) ** 2, weights=problem.sample_weight)
            }
        matching = (
            name for name, value in known.items() if np.isclose(value, root.impurity, atol=0)
        )
        return next(matching, ("Impurity", ""))

    def size(self, node: Node) -> str:
        """Say how many rows reach a node. A classifier's weighted rows have a total weight."""
        is_weighted = node.counts and self.context.run.problem.sample_weight is not None
        if is_weighted or node.rows % 1:
            return f"weight {number(node.rows, 3)}"
        return count(int(node.rows), "row")


def impurity_text(value: float) -> str:
    """Format an impurity or a gain with three decimals, as textbooks do, if that shows it."""
    return f"{value:.3f}" if 0.001 <= value < 100 or value == 0 else number(value, 3)

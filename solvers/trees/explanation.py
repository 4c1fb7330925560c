"""A tree's objective, and a split worked with its own numbers."""

from collections.abc import Sequence
from textwrap import shorten, wrap

from ..common.formatting import number
from ..core.capabilities import ExplanationSection, Split
from ..core.contract import Problem
from .kernels.statistics import WEIGHT
from .kernels.structs import ENTROPY, GINI, SQUARED_ERROR, UNLIMITED, SplitParams
from .predictor import Tree

WIDTH = 71
MAX_SHOWN = 6

SYMBOLS = {SQUARED_ERROR: "MSE", GINI: "G", ENTROPY: "H"}
FORMULAS = {
    SQUARED_ERROR: "MSE = mean of (y − ȳ)² over a node's rows",
    GINI: "G = 1 − Σ pₖ²   (Gini; pₖ is the fraction of class k in a node)",
    ENTROPY: "H = −Σ pₖ log₂ pₖ   (bits; pₖ is the fraction of class k in a node)",
}


def leaves(n_leaves: int) -> str:
    return "1 leaf" if n_leaves == 1 else f"{n_leaves:,} leaves"


def section(title: str, *lines: str) -> ExplanationSection:
    """A section whose lines are wrapped, as they may hold long names or many numbers."""
    wrapped = (wrap(line, WIDTH, subsequent_indent="    ") or [""] for line in lines)
    return ExplanationSection(title, tuple(part for parts in wrapped for part in parts))


def explain_objective(criterion: int, n_bins: int, alpha: float) -> list[ExplanationSection]:
    symbol = SYMBOLS[criterion]
    penalty = f" + α·leaves,  α = {number(alpha)}" if alpha else ""
    rule = [
        f"gain = {symbol}(node) − Σ (fraction of its rows)·{symbol}(branch)",
        "Each step makes the split with the largest gain × rows.",
    ]
    if n_bins:
        rule.append(f"Thresholds are tried between {n_bins:,} quantiles of each feature.")
    if alpha:
        rule.append("A last step removes the subtrees that gain less than α per leaf.")
    objective = f"J = Σ (fraction of all rows)·{symbol}(leaf){penalty}"
    return [section("Objective", objective, FORMULAS[criterion]), section("Update rule", *rule)]


def explain_split(
    title: str,
    tree: Tree,
    index: int,
    candidates: Sequence[Split],
    problem: Problem,
    criterion: int,
) -> ExplanationSection:
    node, symbol = tree.node(index), SYMBOLS[criterion]
    assert node.split, "only a node that was split is explained"
    shown = node.children[:MAX_SHOWN]
    tests = branch_tests(node.split, problem)
    lines = [f"node: {_contents(tree, index, problem)},  {symbol} = {number(node.impurity)}"]
    parts = []
    for test, child in zip(tests, shown, strict=False):
        impurity = number(tree.node(child).impurity)
        lines.append(f"  {test}: {_contents(tree, child, problem)},  {symbol} = {impurity}")
        weights = (number(tree.stats[i, WEIGHT]) for i in (child, index))
        parts.append(f"{'/'.join(weights)}·{impurity}")
    if n_hidden := len(node.children) - len(shown):
        lines.append(f"  and {n_hidden:,} more")
        parts.append("…")
    gain = number(node.split.gain)
    lines.append(f"gain = {number(node.impurity)} − ({' + '.join(parts)}) = {gain}")
    if others := [split for split in candidates if split.term != node.split.term][:MAX_SHOWN]:
        lines += ["", "The best splits of the other features:"]
        lines += [f"  {_label(split, problem)}: gain {number(split.gain)}" for split in others]
    return section(title, *lines)


def explain_pruning(grown: Tree, pruned: Tree, alpha: float) -> ExplanationSection:
    def cost(tree: Tree) -> str:
        impurity = tree.impurity()
        total = number(impurity + alpha * tree.n_leaves)
        return f"J = {number(impurity)} + {number(alpha)}·{tree.n_leaves:,} = {total}"

    return section("Pruning", f"grown:   {cost(grown)}", f"pruned:  {cost(pruned)}")


def why_it_stopped(tree: Tree, params: SplitParams) -> str:
    if not tree.nodes["impurity"].any(where=tree.is_leaf):
        reason = "every leaf is pure"
    elif tree.n_leaves >= params.max_leaves:
        reason = "model.max_leaves allows no more"
    elif params.max_depth < UNLIMITED and tree.depth >= params.max_depth:
        reason = "model.max_depth allows no more"
    elif params.min_leaf > 1:
        reason = "model.min_leaf allows no more"
    elif tree.n_bins:
        reason = "the rows that still differ share every bin"
    else:
        reason = "the rows that still differ have the same features"
    return f"Stopped at {leaves(tree.n_leaves)}: {reason}."


def branch_tests(split: Split, problem: Problem) -> list[str]:
    """The condition that leads to each child, in the data's own units."""
    term = problem.terms[split.term]
    if split.threshold is not None:
        threshold = number(problem.preprocessor.unscale(split.term, split.threshold), 6)
        return [f"{term.name} ≤ {threshold}", f"{term.name} > {threshold}"]
    groups = (", ".join(term.categories[code] for code in group) for group in split.branches)
    return [f"{term.name} = {shorten(group, 40, placeholder=' …')}" for group in groups]


def _label(split: Split, problem: Problem) -> str:
    if split.threshold is None and all(len(group) == 1 for group in split.branches):
        return problem.terms[split.term].name
    return branch_tests(split, problem)[0]


def _contents(tree: Tree, index: int, problem: Problem) -> str:
    node = tree.node(index)
    if not tree.n_classes:
        noun = "row" if node.rows == 1 else "rows"
        return f"{number(node.rows)} {noun}, mean {number(node.value)}"
    named = zip(node.counts, problem.target.categories, strict=True)
    present = [f"{number(weight)} {name}" for weight, name in named if weight]
    return ", ".join(present[:MAX_SHOWN] + ["…"] * (len(present) > MAX_SHOWN))

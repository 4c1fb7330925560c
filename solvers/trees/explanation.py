"""A tree's objective, and a split worked with its own numbers."""

from collections.abc import Sequence
from textwrap import shorten, wrap

from ..common.formatting import number
from ..core.capabilities import ExplanationSection, Split
from ..core.contract import Problem
from .builder import Plan
from .layout import ENTROPY, GINI, SQUARED_ERROR, WEIGHT, Rules
from .tree import Tree

WIDTH = 71
MOST_SHOWN = 6

SYMBOLS = {SQUARED_ERROR: "MSE", GINI: "G", ENTROPY: "H"}
FORMULAS = {
    SQUARED_ERROR: "MSE = mean of (y − ȳ)² over a node's rows",
    GINI: "G = 1 − Σ pₖ²   (Gini; pₖ is the share of class k in a node)",
    ENTROPY: "H = −Σ pₖ log₂ pₖ   (bits; pₖ is the share of class k in a node)",
}


def leaves(amount: int) -> str:
    return "1 leaf" if amount == 1 else f"{amount:,} leaves"


def passage(title: str, *lines: str) -> ExplanationSection:
    """Lines that hold the user's names or many numbers are wrapped to fit."""
    wrapped = (wrap(line, WIDTH, subsequent_indent="    ") or [""] for line in lines)
    return ExplanationSection(title, tuple(part for parts in wrapped for part in parts))


def explain_objective(plan: Plan) -> list[ExplanationSection]:
    symbol = SYMBOLS[plan.rules.criterion]
    price = f" + α·leaves,  α = {number(plan.pruning)}" if plan.pruning else ""
    rule = [
        f"gain = {symbol}(node) − Σ (share of its rows)·{symbol}(branch)",
        "Each step makes the split with the largest gain × rows.",
    ]
    if plan.bins:
        rule.append(f"Cuts are tried between {plan.bins:,} quantiles of each feature.")
    if plan.pruning:
        rule.append("A last step removes the subtrees that gain less than α a leaf.")
    objective = f"J = Σ (share of all rows)·{symbol}(leaf){price}"
    return [
        passage("Objective", objective, FORMULAS[plan.rules.criterion]),
        passage("Update rule", *rule),
    ]


def explain_split(
    title: str, tree: Tree, index: int, rivals: Sequence[Split], problem: Problem, rules: Rules
) -> ExplanationSection:
    node, symbol = tree.node(index), SYMBOLS[rules.criterion]
    assert node.split, "only a node that was split is explained"
    shown = node.children[:MOST_SHOWN]
    tests = branch_tests(node.split, problem)
    lines = [f"node: {_contents(tree, index, problem)},  {symbol} = {number(node.impurity)}"]
    parts = []
    for test, child in zip(tests, shown, strict=False):
        impurity = number(tree.node(child).impurity)
        lines.append(f"  {test}: {_contents(tree, child, problem)},  {symbol} = {impurity}")
        weights = (number(tree.tallies[i, WEIGHT]) for i in (child, index))
        parts.append(f"{'/'.join(weights)}·{impurity}")
    if hidden := len(node.children) - len(shown):
        lines.append(f"  and {hidden:,} more")
        parts.append("…")
    gain = number(node.split.gain)
    lines.append(f"gain = {number(node.impurity)} − ({' + '.join(parts)}) = {gain}")
    if beaten := [rival for rival in rivals if rival.term != node.split.term][:MOST_SHOWN]:
        lines += ["", "The best that the other features offer:"]
        lines += [f"  {_label(rival, problem)}: gain {number(rival.gain)}" for rival in beaten]
    return passage(title, *lines)


def explain_pruning(grown: Tree, pruned: Tree, alpha: float) -> ExplanationSection:
    def cost(tree: Tree) -> str:
        total = number(tree.impurity() + alpha * tree.leaves)
        return f"J = {number(tree.impurity())} + {number(alpha)}·{tree.leaves:,} = {total}"

    return passage("Pruning", f"grown:   {cost(grown)}", f"pruned:  {cost(pruned)}")


def branch_tests(split: Split, problem: Problem) -> list[str]:
    """What leads to each child, in the data's own units."""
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
    if not tree.classes:
        return (
            f"{number(node.rows)} {'row' if node.rows == 1 else 'rows'}, mean {number(node.value)}"
        )
    named = zip(node.counts, problem.target.categories, strict=True)
    present = [f"{number(amount)} {name}" for amount, name in named if amount]
    return ", ".join(present[:MOST_SHOWN] + ["…"] * (len(present) > MOST_SHOWN))

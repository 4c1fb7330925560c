"""A tree as an outline. The selected node shows its impurity and the splits that it beat."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from fitscope.solvers.common.formatting import count, number
from fitscope.solvers.core.capabilities import HasTree, Node, Split

from ...plots.content import Row, Span
from ...plots.text import justify, width_of
from ...plots.text_layout import TextLayout
from ..context import ViewContext

NodePath = tuple[int, ...]
"""The branches taken from the root."""

MAX_OPEN_NODES = 120  # beyond these, only the path to the selected node is unfolded
MAX_CANDIDATES = 4
MAX_COUNTS = 5


@dataclass
class Outline:
    """The rows of an outline, the path to each node in it, and the row to keep in sight."""

    rows: list[Row] = field(default_factory=list)
    paths: list[NodePath] = field(default_factory=list)
    focus_row: int = 0


def outline(
    context: ViewContext,
    layout: TextLayout,
    tree: HasTree,
    selected: NodePath | None,
    candidates: Callable[[int], Sequence[Split]] | None = None,
) -> Outline:
    """Lay out a tree, depth first. `candidates` gives the best splits at a node."""
    palette, result = context.palette, Outline()
    open_depth, selected_path = _open_depth(tree), _follow(tree, selected or ())
    stack: list[tuple[int, NodePath, str, str, str]] = [(0, (), "", "", "")]
    while stack:
        index, path, prefix, connector, branch_label = stack.pop()
        node = tree.node(index)
        unfolded = len(path) < open_depth or selected_path[: len(path)] == path
        current = selected is not None and path == selected_path
        label = _label(context, layout, node, "reverse" if current else "")
        if node.children and not unfolded:
            label += ((layout.text(" …"), palette.muted),)
        guides = _guides(prefix + connector, layout)
        left = ((guides, palette.faint), (layout.text(branch_label), palette.muted), *label)
        statistics = _statistics(context, node)
        right = statistics if width_of((*left, *statistics)) <= layout.width else statistics[:1]
        result.rows.append(
            justify(left, right, min(layout.width, max(72, width_of((*left, *right)))))
        )
        result.paths.append(path)

        prefix += {"├ ": "│ ", "└ ": "  ", "": ""}[connector]
        if current:
            indent = _guides(prefix + ("│ " if node.children else "  "), layout)
            runners_up = candidates(index)[1:] if candidates and node.split else ()
            result.rows += [
                ((indent, palette.faint), (line, palette.accent))
                for text in _details(context, node, runners_up)
                for line in layout.wrapped(text, layout.width - len(indent))
            ]
            result.focus_row = len(result.rows) - 1
        if node.split and unfolded:
            branch_labels, last = _branch_labels(context, node.split), len(node.children) - 1
            stack += [
                (
                    node.children[i],
                    (*path, i),
                    prefix,
                    "└ " if i == last else "├ ",
                    f"{branch_labels[i]}: ",
                )
                for i in range(last, -1, -1)
            ]
    return result


def _guides(lines: str, layout: TextLayout) -> str:
    """Keep only the nearest of the lines that lead to a very deep node."""
    return layout.text(lines)[-max(layout.width // 3, 3) :]


def _open_depth(tree: HasTree) -> int:
    """Return how many levels can be unfolded within `MAX_OPEN_NODES`."""
    level, depth, total = [0], 0, 1
    while level := [child for index in level for child in tree.node(index).children]:
        total += len(level)
        if total > MAX_OPEN_NODES:
            break
        depth += 1
    return depth


def _follow(tree: HasTree, path: NodePath) -> NodePath:
    """Return as much of a path as this tree has."""
    node = tree.node(0)
    for depth, branch in enumerate(path):
        if branch >= len(node.children):
            return path[:depth]
        node = tree.node(node.children[branch])
    return path


def _label(context: ViewContext, layout: TextLayout, node: Node, emphasis: str) -> tuple[Span, ...]:
    model, palette = context.model, context.palette
    if node.split:
        return ((layout.text(_condition(context, node.split)), emphasis),)
    if not node.counts:
        return ((number(node.value), f"bold {emphasis}"),)
    code = int(model.trained_classes[int(node.value)])
    name = layout.text(f"{palette.marker(code)} {model.target.categories[code]}")
    return ((name, f"{palette.colour(code)} {emphasis}"),)


def _statistics(context: ViewContext, node: Node) -> tuple[Span, ...]:
    rows = f"{number(node.rows)} rows"
    if 0 < len(node.counts) <= MAX_COUNTS:
        rows = "/".join(number(n, 3) for n in node.counts)
    gain = f"gain {number(node.split.gain, 3)}" if node.split else ""
    return (f"  {rows}", context.palette.muted), (f"  {gain:<12}", context.palette.muted)


def _condition(context: ViewContext, split: Split) -> str:
    preprocessor = context.model.preprocessor
    name = preprocessor.terms[split.term].name
    if split.threshold is None:
        return f"{name}?"
    return f"{name} ≤ {number(preprocessor.unscale(split.term, split.threshold), 6)}"


def _branch_labels(context: ViewContext, split: Split) -> list[str]:
    if split.threshold is not None:
        return ["yes", "no"]
    names = context.model.preprocessor.terms[split.term].categories
    return [
        ", ".join(names[code] for code in codes[:3]) + ", …" * (len(codes) > 3)
        for codes in split.branches
    ]


def _details(context: ViewContext, node: Node, runners_up: Sequence[Split]) -> list[str]:
    rows = count(int(node.rows), "row") if node.rows % 1 == 0 else f"weight {number(node.rows)}"
    gain = f", gain {number(node.split.gain)}" if node.split else ""
    lines = [f"{rows}, impurity {number(node.impurity)}{gain}"]
    return lines + [
        f"beat {_condition(context, split)} (gain {number(split.gain)})"
        for split in runners_up[:MAX_CANDIDATES]
    ]

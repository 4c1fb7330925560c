"""A tree as an outline. The selected node tells its impurity, and the splits that it beat."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from fitscope.solvers.common.formatting import count, number
from fitscope.solvers.core.capabilities import HasTree, Node, Split

from ...plots.content import Row, Span
from ...plots.text import justify, width_of
from ...plots.text_layout import TextLayout
from ..context import ViewContext

Route = tuple[int, ...]
"""The branches taken from the root."""

OPEN_NODES = 120  # beyond these, only the way to the selected node is unfolded
MOST_RIVALS = 4
MOST_COUNTS = 5


@dataclass
class Outline:
    rows: list[Row] = field(default_factory=list)
    routes: list[Route] = field(default_factory=list)
    focus_row: int = 0


def outline(
    scene: ViewContext,
    page: TextLayout,
    tree: HasTree,
    selected: Route | None,
    rivals: Callable[[int], Sequence[Split]] | None = None,
) -> Outline:
    palette, found = scene.palette, Outline()
    open_depth, chosen = _open_depth(tree), _follow(tree, selected or ())
    stack: list[tuple[int, Route, str, str, str]] = [(0, (), "", "", "")]
    while stack:
        index, route, stem, twig, answer = stack.pop()
        node = tree.node(index)
        unfolded = len(route) < open_depth or chosen[: len(route)] == route
        current = selected is not None and route == chosen
        label = _label(scene, page, node, "reverse" if current else "")
        if node.children and not unfolded:
            label += ((page.text(" …"), palette.muted),)
        # A very deep node keeps only the nearest of the lines that lead to it.
        lead = page.text(stem + twig)[-max(page.width // 3, 3) :]
        left = ((lead, palette.faint), (page.text(answer), palette.muted), *label)
        figures = _figures(scene, node)
        right = figures if width_of((*left, *figures)) <= page.width else figures[:1]
        found.rows.append(justify(left, right, min(page.width, max(72, width_of((*left, *right))))))
        found.routes.append(route)

        stem += {"├ ": "│ ", "└ ": "  ", "": ""}[twig]
        if current:
            indent = page.text(stem + ("│ " if node.children else "  "))[-max(page.width // 3, 3) :]
            beaten = rivals(index)[1:] if rivals and node.split else ()
            found.rows += [
                ((indent, palette.faint), (line, palette.accent))
                for text in _details(scene, node, beaten)
                for line in page.wrapped(text, page.width - len(indent))
            ]
            found.focus_row = len(found.rows) - 1
        if node.split and unfolded:
            answers, last = _answers(scene, node.split), len(node.children) - 1
            stack += [
                (
                    node.children[i],
                    (*route, i),
                    stem,
                    "└ " if i == last else "├ ",
                    f"{answers[i]}: ",
                )
                for i in range(last, -1, -1)
            ]
    return found


def _open_depth(tree: HasTree) -> int:
    level, depth, total = [0], 0, 1
    while level := [child for index in level for child in tree.node(index).children]:
        total += len(level)
        if total > OPEN_NODES:
            break
        depth += 1
    return depth


def _follow(tree: HasTree, route: Route) -> Route:
    """As much of a route as this tree has."""
    node = tree.node(0)
    for depth, branch in enumerate(route):
        if branch >= len(node.children):
            return route[:depth]
        node = tree.node(node.children[branch])
    return route


def _label(scene: ViewContext, page: TextLayout, node: Node, emphasis: str) -> tuple[Span, ...]:
    model, palette = scene.model, scene.palette
    if node.split:
        return ((page.text(_test(scene, node.split)), emphasis),)
    if not node.counts:
        return ((number(node.value), f"bold {emphasis}"),)
    code = int(model.trained_classes[int(node.value)])
    name = page.text(f"{palette.marker(code)} {model.target.categories[code]}")
    return ((name, f"{palette.colour(code)} {emphasis}"),)


def _figures(scene: ViewContext, node: Node) -> tuple[Span, ...]:
    few = 0 < len(node.counts) <= MOST_COUNTS
    rows = "/".join(number(n, 3) for n in node.counts) if few else f"{number(node.rows)} rows"
    gain = f"gain {number(node.split.gain, 3)}" if node.split else ""
    return (f"  {rows}", scene.palette.muted), (f"  {gain:<12}", scene.palette.muted)


def _test(scene: ViewContext, split: Split) -> str:
    preprocessor = scene.model.preprocessor
    name = preprocessor.terms[split.term].name
    if split.threshold is None:
        return f"{name}?"
    return f"{name} ≤ {number(preprocessor.unscale(split.term, split.threshold), 6)}"


def _answers(scene: ViewContext, split: Split) -> list[str]:
    if split.threshold is not None:
        return ["yes", "no"]
    names = scene.model.preprocessor.terms[split.term].categories
    return [
        ", ".join(names[code] for code in codes[:3]) + ", …" * (len(codes) > 3)
        for codes in split.branches
    ]


def _details(scene: ViewContext, node: Node, beaten: Sequence[Split]) -> list[str]:
    rows = count(int(node.rows), "row") if node.rows % 1 == 0 else f"weight {number(node.rows)}"
    gain = f", gain {number(node.split.gain)}" if node.split else ""
    lines = [f"{rows}, impurity {number(node.impurity)}{gain}"]
    return lines + [
        f"beat {_test(scene, split)} (gain {number(split.gain)})" for split in beaten[:MOST_RIVALS]
    ]

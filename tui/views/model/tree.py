"""A tree as a node-and-branch diagram, beside or above the details of the chosen node."""

from dataclasses import replace

from fitscope.solvers.core.capabilities import HasTree

from ...plots.content import Item, PaneContent
from ..context import ViewContext
from .bars import draw_importances, importance_bars
from .diagram import Diagram
from .paging import OVERVIEW
from .tree_details import draw_details
from .tree_layout import ShownNode, lay_out
from .tree_nodes import TreeReader

DETAILS_WIDTH, MIN_WIDTH_BESIDE = 29, 70
MIN_PITCH, MAX_PITCH = 3, 12  # rows from a node to its children
MAX_COUNTED, MAX_COUNTED_WHILE_GROWING = 999, 30  # leaves under a folded node


def tree_pane(context: ViewContext, tree: HasTree, width: int, height: int) -> PaneContent:
    """Draw the tree, or as much of it as fits around the chosen node."""
    reader = TreeReader(context, tree)
    diagram, importances = Diagram(context, width, height), importance_bars(context)
    path, indices = reader.follow(context.options.selected)
    if width >= max(MIN_WIDTH_BESIDE, 2.6 * height):
        left, top = width - max(DETAILS_WIDTH, min(width // 3, 44)), 0
        shown = draw_tree(diagram, reader, path, 0, left - 2, height)
    else:
        left, top = 0, height - max(5, min(height // 3, 10))
        shown = draw_tree(diagram, reader, path, 0, width, top - (top % MIN_PITCH != 2))
    row = draw_details(diagram, reader, path, left, max(top, 0), height - top) + 1
    lacks_room = len(importances) >= height - row
    if height - row > min(len(importances), 5):
        draw_importances(diagram, importances, left, row, width - left, height - row)

    moves = _moves(reader, shown, path, indices)
    offers_importances = bool(importances) and not path
    if offers_importances:
        moves["up"] = (OVERVIEW, 0)
    target = context.model.target
    title = f"Tree of {target.as_fitted.name}" if target.fit_log else "Tree"
    title += f", from depth {len(shown.path)}" * bool(shown.path)
    items = [node.path for node in shown.walk()]
    caption, hint = "", "↑ importances" * (offers_importances and lacks_room)
    if path and (split := reader.node(indices[-2]).split):
        caption = f"after {reader.answer(split, path[-1])}"
    return replace(diagram.render(title, caption, items, moves), hint=hint)


def draw_tree(
    diagram: Diagram, reader: TreeReader, selected: Item | None, top: int, width: int, height: int
) -> ShownNode:
    """Draw the nodes from row `top`, and return the highest. With None, none can be selected."""
    shown = lay_out(reader, selected or (), width, max(1, (height + 1) // MIN_PITCH))
    nodes, palette = list(shown.walk()), diagram.palette
    depth = max(len(node.path) for node in nodes) - len(shown.path)
    # The levels keep their rows for as long as the tree has room to grow.
    pitch = max(MIN_PITCH, min((height - 2) // max(depth, 2), MAX_PITCH, max(height // 4, 4)))
    connectors = []
    for node in nodes:
        row = top + pitch * (len(node.path) - len(shown.path))
        _draw_node(diagram, reader, node, row, is_selected=node.path == selected)
        if selected is not None:
            diagram.target(node.column - node.width // 2, row - 1, node.width, 3, node.path)
        if node.children:
            bar, end = row + max(2, (pitch + 1) // 2), row + pitch
            first, *middle, last = (c.column for c in (*node.children, node.children[-1]))
            connectors.append([(node.column, row + 1), (node.column, bar)])
            connectors.append([(first, end), (first, bar), (last, bar), (last, end)])
            connectors += [[(column, bar), (column, end)] for column in middle[:-1]]
            for child in node.children:
                is_taken = selected is not None and selected[: len(child.path)] == child.path
                style = "bold" if is_taken else palette.muted
                diagram.text(child.column, (bar + end) // 2, child.branch, style, "centre")
    diagram.lines(connectors, palette.faint)
    return shown


def _draw_node(
    diagram: Diagram, reader: TreeReader, node: ShownNode, row: int, *, is_selected: bool
) -> None:
    muted, (first, second) = diagram.palette.muted, node.lines
    if node.index is None:
        diagram.text(node.column, row, node.lines, muted, "centre")
        return
    style = "" if node.is_split else reader.prediction(reader.node(node.index))[1]
    if node.is_folded:
        is_growing = reader.context.model.status == "running"
        limit = MAX_COUNTED_WHILE_GROWING if is_growing else MAX_COUNTED
        n_leaves = reader.n_leaves(node.index, limit)
        second = f"+{n_leaves} leaves" if n_leaves <= limit else f">{limit} leaves"
    style = f"{style} reverse".strip() if is_selected else style
    diagram.text(node.column, row, first, style, "centre", boxed=True)
    is_threshold = second.startswith(("≤", "<="))
    diagram.text(node.column, row + 1, second, style if is_threshold else muted, "centre")


def _moves(reader: TreeReader, top: ShownNode, path: Item, indices: list[int]) -> dict[str, Item]:
    """Up and down follow the branches. Left and right stay on a level while it has more nodes."""
    n_children = len(reader.node(indices[-1]).children)
    level = {node.path for node in top.walk() if len(node.path) == len(path)}
    if path:
        n_siblings = len(reader.node(indices[-2]).children)
        level |= {(*path[:-1], i) for i in (path[-1] - 1, path[-1] + 1) if 0 <= i < n_siblings}
    first, last = ((*path, 0), (*path, n_children - 1)) if n_children else (path, path)
    return {
        "up": path[:-1],
        "down": first,
        "left": max((other for other in level if other < path), default=first),
        "right": min((other for other in level if other > path), default=last),
    }

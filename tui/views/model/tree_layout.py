"""Which nodes of a tree are shown, and where: a tidy tree (Reingold and Tilford, 1981)."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from ...plots.content import Item
from .diagram import shortened
from .paging import page_around
from .tree_nodes import TreeReader

FOLDED_WIDTH = len("+123 leaves")
LABEL_WIDTHS = ((32, 20), (16, 13), (12, 9), (12, 8), (12, 7))
"""The most cells for a split and for a leaf, from the fullest labels to the shortest."""
MIN_WIDTH_FOR_NAMES = 60
MAX_UNFOLDED = 60
GAP = 2


@dataclass(eq=False)
class ShownNode:
    """A node in the diagram, or with `index` None, a count of siblings that are left out."""

    path: Item
    index: int | None
    branch: str
    lines: tuple[str, str]
    is_split: bool = False
    children: list["ShownNode"] = field(default_factory=list)
    column: int = 0
    """Its centre: first from its parent's, and once it is placed, from the left edge."""

    @property
    def is_folded(self) -> bool:
        return self.is_split and not self.children

    @property
    def width(self) -> int:
        second = FOLDED_WIDTH if self.is_folded else len(self.lines[1])
        return max(len(self.lines[0]), second, len(self.branch))

    def walk(self) -> Iterator["ShownNode"]:
        yield self
        for child in self.children:
            yield from child.walk()


def lay_out(reader: TreeReader, path: Item, width: int, n_levels: int) -> ShownNode:
    """Place the whole tree if it fits, and otherwise the part around the node at a path."""
    may_fit = reader.n_leaves(0, width // 5) <= width // 5
    for form in LABEL_WIDTHS * may_fit:
        top = _Unfolder(reader, path, width, form).unfold(n_levels)
        if not top.path and not any(n.is_folded or n.index is None for n in top.walk()):
            break
    else:
        form = LABEL_WIDTHS[1 if width >= MIN_WIDTH_FOR_NAMES else 2]
        top = _Unfolder(reader, path, width, form).unfold(n_levels)
    _place(top, width)
    return top


class _Unfolder:
    def __init__(self, reader: TreeReader, path: Item, width: int, form: tuple[int, int]) -> None:
        self._reader, self._width, self._form = reader, width, form
        self._path, self._indices = reader.follow(path)
        self._layout = reader.context.text_layout(width)

    def unfold(self, n_levels: int) -> ShownNode:
        """Unfold the chosen node's ancestors, and then its descendants before any other node."""
        depth = len(self._path)
        last = depth + bool(self._reader.node(self._indices[-1]).children and n_levels > 1)
        for first in range(max(0, last - n_levels + 1), depth + 1):
            top = node = self._shown(self._path[:first], self._indices[first], "")
            for level in range(first, last):
                node.children = self._children(node)
                node = next((c for c in node.children if c.path == self._path[: level + 1]), node)
            if self._fits(top):
                break
        waiting = [self._ranked(node) for node in top.walk() if node.is_folded]
        heapq.heapify(waiting)
        for _ in range(MAX_UNFOLDED):
            if not waiting:
                break
            node = heapq.heappop(waiting)[-1]
            if len(node.path) - len(top.path) + 1 < n_levels:
                node.children = self._children(node)
                if not self._fits(top):
                    node.children = []
                for child in node.children:
                    if child.is_folded:
                        heapq.heappush(waiting, self._ranked(child))
        return top

    def _ranked(self, node: ShownNode) -> tuple[bool, int, ShownNode]:
        """Nodes are numbered as they are grown, so a new split never displaces an older one."""
        return node.path[: len(self._path)] != self._path, node.index or 0, node

    def _fits(self, top: ShownNode) -> bool:
        left, right = _extent(top, 0)
        return right - left <= self._width

    def _children(self, parent: ShownNode) -> list[ShownNode]:
        """Return all the children, or a page of them between counts of the others."""
        node = self._reader.node(parent.index or 0)
        split, n_children = node.split, len(node.children)
        assert split, "only a split has children"

        def child(i: int) -> ShownNode:
            return self._shown((*parent.path, i), node.children[i], self._reader.branch(split, i))

        if n_children <= max(self._width // 4, 2):
            children = [child(i) for i in range(n_children)]
            if n_children <= 2 or sum(c.width + GAP for c in children) <= self._width + GAP:
                return children
        depth = len(parent.path)
        chosen = self._path[depth] if self._path[:-1][:depth] == parent.path != self._path else 0
        size = (self._width - 2 * max(len(f"+{n_children:,}"), len("more")) - GAP) // (
            self._form[0] + GAP
        )
        page = page_around(chosen, n_children, size)
        before, after = (
            [ShownNode((*parent.path, nearest), None, "", (f"+{n:,}", "more"))] * (n > 0)
            for nearest, n in ((page.start - 1, page.start), (page.stop, n_children - page.stop))
        )
        return [*before, *map(child, page), *after]

    def _shown(self, path: Item, index: int, branch: str) -> ShownNode:
        reader, truncate = self._reader, partial(shortened, self._layout)
        node, (for_split, for_leaf) = reader.node(index), self._form
        if node.split is None:
            value = reader.prediction(node)[0]
            text = reader.short_label(int(node.value), for_leaf) if node.counts else value
            lines = text, reader.size(node)
        else:
            question = self._layout.text(reader.question(node.split))
            name, threshold = reader.condition(node.split)
            lines = truncate(question, for_split), reader.size(node)
            if threshold and len(question) > for_split:
                lines = truncate(name, for_split), self._layout.text(threshold)
        return ShownNode(path, index, truncate(branch, for_split), lines, bool(node.children))


def _place(top: ShownNode, width: int) -> None:
    """Centre the top node, and give each child an equal part of its parent's room.

    So a node stays where it is while the tree grows, until a neighbour needs its place.
    """
    for fraction in (1, 0.75, 0.5, 0):
        left, right = _extent(top, fraction * width)
        if right - left <= width:
            break
    top.column = max(-left, min(width // 2, width - right))
    for node in top.walk():
        for child in node.children:
            child.column += node.column


def _extent(top: ShownNode, room: float) -> tuple[int, int]:
    contour = _contour(top, room)
    return min(left for left, _ in contour), max(right for _, right in contour)


def _contour(node: ShownNode, room: float) -> list[tuple[int, int]]:
    """Set the children's columns, and return the subtree's left and right edge at each level."""
    width, children = node.width, node.children
    own = (-(width // 2), width - width // 2)
    if not children:
        return [own]
    room /= len(children)
    levels: list[tuple[int, int]] = []
    column = -int(room)
    for child in children:
        contour = _contour(child, room)
        clear = (taken[1] - edges[0] + GAP for taken, edges in zip(levels, contour, strict=False))
        child.column = column = max([column + int(room), *clear])
        for depth, (left, right) in enumerate(contour):
            if depth < len(levels):
                levels[depth] = levels[depth][0], right + column
            else:
                levels.append((left + column, right + column))
    centre = children[len(children) // 2].column if len(children) % 2 else column // 2
    for child in children:
        child.column -= centre
    return [own, *((left - centre, right - centre) for left, right in levels)]

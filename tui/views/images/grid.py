"""The size of images in a given room, and a paged grid of them with a label under each."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from ...plots.content import Item
from .image_chart import Size

MIN_READABLE_SIDE = 14  # a larger image is averaged down to this before a grid takes more pages
MAX_ENLARGEMENT = 8


def sizes(shape: Size, width: int, height: int) -> Iterator[Size]:
    """Yield the sizes that fit in so many cells, largest first. Enlarged pixels stay equal."""
    scale = min(width / shape[1], 2 * height / shape[0])
    for factor in range(min(int(scale), MAX_ENLARGEMENT), 0, -1):
        yield factor * shape[0], factor * shape[1]
    longest = max(shape)
    for side in range(min(int(scale * longest), longest - 1) // 2 * 2, 0, -2):
        yield max(shape[0] * side // longest, 1), max(shape[1] * side // longest, 1)
    yield 1, 1


def rows_of(size: Size) -> int:
    """Return how many rows of cells an image takes."""
    return math.ceil(size[0] / 2)


@dataclass(frozen=True)
class Grid:
    """Places for images, row after row. `width` is the room for one's label."""

    size: Size
    width: int
    label_rows: int
    n_across: int
    n_down: int
    pitch: tuple[int, int]
    left: int

    @property
    def capacity(self) -> int:
        return self.n_across * self.n_down

    def balanced(self, n_items: int, width: int) -> "Grid":
        """Spread items that all fit evenly over their rows, as 5 + 5 and not 9 + 1."""
        n_across = math.ceil(n_items / math.ceil(n_items / self.n_across))
        gap, left = _spacing(width, n_across, self.width)
        return replace(self, n_across=n_across, pitch=(self.width + gap, self.pitch[1]), left=left)

    def page(self, index: int, n_items: int) -> range:
        """Return the page that holds an item."""
        first = index // self.capacity * self.capacity
        return range(first, min(first + self.capacity, n_items))

    def cells(self, index: int) -> tuple[int, int, int, int]:
        """Return the left, top, width and height of an item with its label, on its page."""
        down, across = divmod(index % self.capacity, self.n_across)
        height = rows_of(self.size) + self.label_rows
        return self.left + across * self.pitch[0], down * self.pitch[1], self.width, height

    def moves(self, index: int, n_items: int, item: Callable[[int], Item]) -> dict[str, Item]:
        """Return where the arrows lead. Their far moves turn the page."""
        steps = {"left": -1, "right": 1, "up": -self.n_across, "down": self.n_across}
        steps |= {f"far {way}": self.capacity * (1 if n > 0 else -1) for way, n in steps.items()}
        return {way: item(max(0, min(index + n, n_items - 1))) for way, n in steps.items()}


def grid_for(
    shape: Size,
    width: int,
    height: int,
    wanted: int,
    label: tuple[int, int],
    min_side: int = MIN_READABLE_SIDE,
) -> Grid:
    """Choose the largest images of which `wanted` fit, or else the smallest that can be read.

    `label` is the width and the rows of the label under each.
    """
    label_width, label_rows = min(label[0], max(width, 1)), label[1]
    for size in sizes(shape, width, height - label_rows):
        each_width, each_height = max(size[1], label_width), rows_of(size) + label_rows
        n_across = max((width + 1) // (each_width + 1), 1)
        n_down = max(height // each_height, 1)
        if n_across * n_down >= wanted or math.prod(size) <= min(min_side**2, math.prod(shape)):
            break
    # Spare cells become gaps, which tie each label to the image above it.
    n_spaced = (height + 1) // (each_height + 1)
    if n_spaced >= 3 and not n_across * n_spaced < wanted <= n_across * n_down:
        n_down = n_spaced
    gap_down = int(n_down * (each_height + 1) - 1 <= height)
    gap_across, left = _spacing(width, n_across, each_width)
    pitch = each_width + gap_across, each_height + gap_down
    return Grid(size, each_width, label_rows, n_across, n_down, pitch, left)


def _spacing(width: int, n_across: int, each_width: int) -> tuple[int, int]:
    """Return the gap between the images of a centred row, and the margin on its left."""
    gap = min((width - n_across * each_width) // max(n_across - 1, 1), 3)
    return gap, max(width - n_across * (each_width + gap) + gap, 0) // 2

"""Where a network's units are drawn. Columns are cells, and heights are half-cell pixels."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

MAP_WIDTHS = (12, 10, 8, 6, 5, 4)
OUTPUT_WIDTHS = (20, 16, 14, 12, 10, 8, 6)
MIN_WIDTH_FOR_ROWS = 14  # a map so wide has the data's rows on it
IMAGE_WIDTH = 8
MIN_GAP, GOOD_GAP = 3, 6  # the columns between two layers, for the edges
MAX_WHOLE = 12  # a wider layer is shown a page at a time, unless it fits at a good size
MAX_SPACING = 6  # pixels between two maps


class Room(NamedTuple):
    width: int
    rows: int
    grain: int
    """1 if a map may begin or end in the middle of a cell, else 2."""
    for_images: bool
    lists_inputs: bool
    """The first layer is too many inputs for maps, of which most would be flat."""


class Stack(NamedTuple):
    """The maps of one layer. In two lanes they are staggered, and edges pass between them."""

    width: int
    height: int
    lanes: int
    shown: int
    """How many units are in sight at once."""

    @property
    def columns(self) -> int:
        return self.lanes * (self.width + 1) - 1


class Place(NamedTuple):
    """A unit's map, and the rows at which its edges come in and go out."""

    left: int
    top: int
    width: int
    height: int
    entry: float
    exit: float

    @property
    def rows(self) -> range:
        return range(self.top // 2, (self.top + self.height + 1) // 2)


def max_layers(room: Room) -> int:
    """Return how many layers fit at their smallest."""
    smallest = IMAGE_WIDTH if room.for_images else MAP_WIDTHS[-1]
    return max(2, (room.width + MIN_GAP) // (smallest + MIN_GAP))


@lru_cache(maxsize=64)
def stacks_for(counts: tuple[int, ...], room: Room) -> tuple[Stack, ...]:
    """Size the layers' maps: to show every unit, then to leave room for edges, then large."""

    def merit(stacks: Sequence[Stack]) -> tuple[int, ...]:
        gap = gap_between(stacks, room.width)
        pairs = list(zip(stacks, counts, strict=True))
        hidden = sum(count - stack.shown for stack, count in pairs if count <= MAX_WHOLE)
        heights = [stack.height for stack in stacks[room.lists_inputs :]]
        needed = max(GOOD_GAP, max(stack.width for stack in stacks) + 1)
        shown = sum(stack.shown for stack in stacks)
        roomy = min(gap - GOOD_GAP + 1, 0), min(*heights, 4), min(gap - needed, 0)
        return min(gap - MIN_GAP, 0), -hidden, *roomy, shown, sum(heights), gap

    sizes = [size for size in MAP_WIDTHS if size % IMAGE_WIDTH == 0 or not room.for_images]
    n_listed = counts[0] if counts[0] <= room.rows else max(room.rows - 1, 1)
    listed = (Stack(1, 2, 1, n_listed),) * room.lists_inputs
    options = (
        (*listed, *(_stack(count, size, lanes, room) for count in counts[len(listed) :]))
        for size, lanes in product(sizes, (1, 2))
    )
    return max(options, key=merit)


def with_large_output(stacks: tuple[Stack, ...], room: Room) -> tuple[Stack, ...]:
    """Let a single output grow, as far as that leaves the edges ample room."""
    for size in OUTPUT_WIDTHS:
        grown = *stacks[:-1], Stack(size, min(size, 2 * room.rows), 1, 1)
        ample = max(GOOD_GAP + 1, *(stack.width + 1 for stack in stacks[:-1]))
        if stacks[-1].width < size <= room.width // 4 and gap_between(grown, room.width) >= ample:
            return grown
    return stacks


def gap_between(stacks: Sequence[Stack], width: int) -> int:
    return (width - sum(stack.columns for stack in stacks)) // max(len(stacks) - 1, 1)


def _stack(count: int, size: int, max_lanes: int, room: Room) -> Stack:
    """Choose the tallest maps that show a whole layer, or else those of a page of it."""
    lowest = size if room.for_images else 2 if count <= MAX_WHOLE else 4
    whole = [
        Stack(min(size, max(height + 2, 6)), height, lanes, count)
        for height in range(size, lowest - 1, -1)
        for lanes in range(1, max_lanes + 1)
        if height % max(lanes, room.grain) == 0
        and _capacity(height, lanes, room.rows, room.grain) >= count
    ]
    if whole:  # a second lane must gain more than a pixel
        return max(whole, key=lambda stack: stack.height - 1.5 * stack.lanes)
    height = size if room.for_images else min(6 if room.rows > 16 else 4, size // 2 * 2)
    rows = room.rows - 1  # one row says which page it is
    height = max(2, min(height, 2 * rows))
    shown = max(1, min(_capacity(height, max_lanes, rows, room.grain), count))
    return Stack(min(size, height + 2), height, min(max_lanes, shown), shown)


def _capacity(height: int, lanes: int, rows: int, grain: int) -> int:
    if lanes == 1:
        return (2 * rows + grain) // (height + grain)
    pitch = height // 2 + 1
    return (rows + 1) // pitch + (rows + 1 - pitch // 2) // pitch


def places_in(stack: Stack, left: int, top: int, rows: int, grain: int) -> list[Place]:
    """Centre a stack's maps in so many rows."""
    width, height, lanes, count = stack
    if lanes == 1:
        # Names and points cannot share a cell with half a pixel.
        grain = 2 if width == 1 or width >= MIN_WIDTH_FOR_ROWS else grain
        spacing = min((2 * rows - count * height) // max(count - 1, 1), MAX_SPACING)
        pitch = max((height + spacing) // grain * grain, height)
        first = 2 * top + max(2 * rows - (count - 1) * pitch - height, 0) // 2 // grain * grain
        tops = range(first, first + count * pitch, pitch)
        middles = [(each + height / 2) / 2 - 0.5 for each in tops]
        return [Place(left, t, width, height, m, m) for t, m in zip(tops, middles, strict=True)]
    own, pitch = height // 2, height // 2 + 1
    starts = [index // 2 * pitch + index % 2 * (pitch // 2) for index in range(count)]
    first = top + max(rows - starts[-1] - own, 0) // 2
    places = []
    for index, row in enumerate(first + start for start in starts):
        middle = row + (own - 1) / 2
        if index % 2:
            entry = row - pitch // 2 + own
            places.append(Place(left + width + 1, 2 * row, width, height, entry, middle))
        else:
            places.append(Place(left, 2 * row, width, height, middle, row + pitch // 2 - 1))
    return places

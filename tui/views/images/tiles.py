"""Images with names, all on one page if they can be read that way."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rich.cells import cell_len

from fitscope.solvers.common.data import Floats

from ...plots.content import Item
from ..context import ViewContext
from .grid import grid_for, rows_of
from .image_chart import ImageChart, Tone

MAX_LABEL_WIDTH = 14
MAX_SHRUNK_IMAGES = 12  # so few are worth averaging further, to see them all together
MIN_SIDE_FOR_ALL, MIN_SIDE_FOR_PAGES = 8, 12


class Tiles(NamedTuple):
    notes: list[str]
    """Which images are shown, and at what size, if that is not all of them in full."""
    items: tuple[Item, ...] = ()
    moves: Mapping[str, Item] = {}
    targets: tuple[tuple[int, int, int, int, Item], ...] = ()


def draw_tiles(
    chart: ImageChart,
    context: ViewContext,
    images: Floats,
    labels: Sequence[str],
    tone: Tone,
    prefix: Item,
    height: int,
) -> Tiles:
    """Draw the page that holds the selected image. An item is `prefix` and the image's number."""
    n_images, shape, selected = len(images), images.shape[1:], context.options.selected
    longest = max(cell_len(context.text_layout(0).text(label)) for label in labels)
    label = min(longest, MAX_LABEL_WIDTH), 1
    grid = grid_for(shape, chart.width, height, n_images, label, MIN_SIDE_FOR_ALL)
    if grid.capacity < n_images or n_images > MAX_SHRUNK_IMAGES:
        grid = grid_for(shape, chart.width, height, n_images, label, MIN_SIDE_FOR_PAGES)
    if grid.capacity >= n_images:
        grid = grid.balanced(n_images, chart.width)
    is_chosen = len(selected) > len(prefix) and selected[: len(prefix)] == prefix
    chosen = min(selected[len(prefix)], n_images - 1) if is_chosen else 0
    page = grid.page(chosen, n_images)
    is_paged = len(page) < n_images
    can_choose = is_paged and not context.options.terminal.is_figure
    # A page that is not full is centred.
    last = grid.cells(min(grid.capacity, n_images) - 1)
    down = max(height - last[1] - last[3], 0) // 2

    targets = []
    for index in page:
        left, top, width, rows = grid.cells(index)
        top += down
        chart.image(left, top, images[index], grid.size, tone)
        style = "reverse" if index == chosen and can_choose else ""
        chart.text(left, top + rows_of(grid.size), labels[index], style, width)
        targets.append((left, top, width, rows, (*prefix, index)))
    notes = chart.size_notes(shape, grid.size)
    if not is_paged:
        return Tiles(notes)
    return Tiles(
        [f"{page.start + 1:,}–{page.stop:,} of {n_images:,}", *notes],
        tuple(item for *_, item in targets),
        grid.moves(chosen, n_images, lambda index: (*prefix, index)),
        tuple(targets),
    )

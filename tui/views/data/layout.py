"""The panes of the Data view, and their places."""

from ..context import ViewContext
from ..tiling import BORDER_COLUMNS, BORDER_ROWS, MIN_PLOT_HEIGHT, MIN_PLOT_WIDTH, Box
from .columns import listing

NARROW_LIST_WIDTH, WIDE_LIST_WIDTH = 40, 84
MIN_LIST_HEIGHT = 12
MIN_ROWS_HEIGHT = 7
PICTURE_HEIGHT = 18  # a plot under a few rows of figures


def data_panes(context: ViewContext) -> tuple[str, ...]:
    """Name the view's panes, with the main one first."""
    return (
        "data",
        *["mean-images"] * bool(context.prepared.source.image),
        "histogram",
        "relation",
        "rows",
    )


def arrange_data(context: ViewContext, width: int, height: int) -> list[Box]:
    """Put the pictures below the list or beside it, and the rows in the room that it leaves."""
    boxes = _arrange_table(context, width, height)
    pictures = [box for box in boxes if box.pane in ("histogram", "relation")]
    if not (context.prepared.source.image and pictures):
        return boxes
    # One pixel's histogram says little, so it waits until a pixel is chosen.
    first, last = pictures[-1 if context.options.selected else 0], pictures[-1]
    size = last.left + last.width - first.left, last.top + last.height - first.top
    return [*boxes[: boxes.index(first)], Box("mean-images", first.left, first.top, *size)]


def _arrange_table(context: ViewContext, width: int, height: int) -> list[Box]:
    if height >= MIN_LIST_HEIGHT + PICTURE_HEIGHT and width < 5 * height:
        split = height - max(PICTURE_HEIGHT, height * 2 // 5)
        return [*_list_and_rows(context, width, split), *_pictures(0, split, width, height - split)]
    if width < NARROW_LIST_WIDTH + MIN_PLOT_WIDTH or height < MIN_PLOT_HEIGHT:
        return [Box("data", 0, 0, width, height)]
    split = WIDE_LIST_WIDTH if width >= WIDE_LIST_WIDTH + 44 else NARROW_LIST_WIDTH
    return [*_list_and_rows(context, split, height), *_pictures(split, 0, width - split, height)]


def _list_and_rows(context: ViewContext, width: int, height: int) -> list[Box]:
    listed = listing(context, max(width - BORDER_COLUMNS, 0))
    needed = len(listed.rows) + BORDER_ROWS
    if listed.page.start or height - needed < MIN_ROWS_HEIGHT:
        return [Box("data", 0, 0, width, height)]
    return [Box("data", 0, 0, width, needed), Box("rows", 0, needed, width, height - needed)]


def _pictures(left: int, top: int, width: int, height: int) -> list[Box]:
    if width >= 2 * (MIN_PLOT_WIDTH + BORDER_COLUMNS):
        half = width // 2
        return [
            Box("histogram", left, top, half, height),
            Box("relation", left + half, top, width - half, height),
        ]
    if height >= PICTURE_HEIGHT + MIN_PLOT_HEIGHT:
        upper = max(PICTURE_HEIGHT, height // 2)
        return [
            Box("histogram", left, top, width, upper),
            Box("relation", left, top + upper, width, height - upper),
        ]
    return [Box("histogram", left, top, width, height)]

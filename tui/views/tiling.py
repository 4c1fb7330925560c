"""Dividing an area among panes. A pane that would be too small to read is left out."""

from collections.abc import Sequence
from typing import NamedTuple

BORDER_COLUMNS, BORDER_ROWS = 4, 2
MIN_PLOT_HEIGHT = 13  # eight rows of plot, with its legend, its axis and its border
MIN_PLOT_WIDTH = 34
MIN_MAIN_HEIGHT, MIN_MAIN_WIDTH = 18, 66
SCORES_WIDTH, SCORES_HEIGHT = 42, 7


class Box(NamedTuple):
    """A pane's position and size in cells, including its border."""

    pane: str
    left: int
    top: int
    width: int
    height: int

    @property
    def inner_size(self) -> tuple[int, int]:
        """The width and height that the border leaves for the content."""
        return max(self.width - BORDER_COLUMNS, 0), max(self.height - BORDER_ROWS, 0)


def around_main(panes: Sequence[str], width: int, height: int) -> list[Box]:
    """Give the first pane most of the area, and the next ones the room beside or below it."""
    main, *others = panes
    can_stack = height >= MIN_MAIN_HEIGHT + MIN_PLOT_HEIGHT
    if can_stack and width < 3.2 * height:
        return above(main, others, width, height, height - max(MIN_PLOT_HEIGHT, height // 3))
    if width >= MIN_MAIN_WIDTH + SCORES_WIDTH:
        return beside(main, others, width, height, width - max(SCORES_WIDTH, width * 3 // 8))
    return [Box(main, 0, 0, width, height)]


def beside(main: str, others: Sequence[str], width: int, height: int, split: int) -> list[Box]:
    """Put the main pane left of column `split`, and stack to its right the others that fit."""
    sizes = _shares(others, height, MIN_PLOT_HEIGHT, SCORES_HEIGHT)
    if not sizes or width - split < MIN_PLOT_WIDTH:
        return [Box(main, 0, 0, width, height)]
    column = (
        Box(pane, split, sum(sizes[:index]), width - split, size)
        for index, (pane, size) in enumerate(zip(others, sizes, strict=False))
    )
    return [Box(main, 0, 0, split, height), *column]


def above(main: str, others: Sequence[str], width: int, height: int, split: int) -> list[Box]:
    """Put the main pane above row `split`, and side by side below it the others that fit."""
    sizes = _shares(others, width, MIN_PLOT_WIDTH, SCORES_WIDTH)
    if not sizes:
        return [Box(main, 0, 0, width, height)]
    row = (
        Box(pane, sum(sizes[:index]), split, size, height - split)
        for index, (pane, size) in enumerate(zip(others, sizes, strict=False))
    )
    return [Box(main, 0, 0, width, split), *row]


def _shares(panes: Sequence[str], length: int, for_plot: int, for_scores: int) -> list[int]:
    """Divide a length equally among the first panes that fit. The scores take only their need."""
    for count in range(len(panes), 0, -1):
        shown = panes[:count]
        fixed = for_scores if count > 1 and shown[-1] == "scores" else 0
        n_plots = count - bool(fixed)
        if (rest := length - fixed) >= n_plots * for_plot:
            sizes = [rest * (i + 1) // n_plots - rest * i // n_plots for i in range(n_plots)]
            return sizes + [fixed] * bool(fixed)
    return []

"""Which panes a tab shows, and where, at each size."""

from typing import NamedTuple

MIN_WIDTH_SIDE_BY_SIDE = 72  # from this width, two plots are readable side by side
MIN_HEIGHT_STACKED = 26
SCORES_WIDTH, METRICS_WIDTH = 36, 44


class Box(NamedTuple):
    """A pane's position and size in cells, including its border."""

    pane: str
    left: int
    top: int
    width: int
    height: int


def panes_of(tab: str, is_classification: bool) -> tuple[str, ...]:
    """Name a tab's panes, with the main one first."""
    return {
        "fit": ("fit", "loss", "scores"),
        "surface": ("surface", "loss", "fit"),
        "model": ("model", "fit", "loss"),
        "metrics": (
            "metrics",
            *(("roc", "precision-recall") if is_classification else ("residuals",)),
            "fit",
        ),
        "study": ("study", "study-table"),
        "explain": ("explain", "loss", "fit"),
        "data": ("data", "fit"),
    }[tab]


def arrange(
    tab: str, is_classification: bool, width: int, height: int, zoom: int | None = None
) -> list[Box]:
    """Tile an area with as many of a tab's panes as fit, or with the pane numbered `zoom`."""
    main, *others = panes = panes_of(tab, is_classification)
    whole = Box(panes[(zoom or 0) % len(panes)], 0, 0, width, height)
    if zoom is not None or height < 10:
        return [whole]
    if tab == "metrics" and width >= MIN_WIDTH_SIDE_BY_SIDE:
        others = others if height >= MIN_HEIGHT_STACKED else others[:2]
        return _beside(main, others, width, height, METRICS_WIDTH + 6 * (width >= 100))
    if tab == "study":
        return (
            _above(main, others, width, height, height - height // 3) if height >= 18 else [whole]
        )
    if height >= MIN_HEIGHT_STACKED and width < (2.2 if tab == "surface" else 3.2) * height:
        return _above(
            main, others[: 1 + (width >= MIN_WIDTH_SIDE_BY_SIDE)], width, height, height * 2 // 3
        )
    # Text needs its width more than it needs a plot beside it.
    if width < (MIN_WIDTH_SIDE_BY_SIDE if tab in ("fit", "surface") else 110):
        return [whole]
    if height < (16 if tab == "fit" else MIN_HEIGHT_STACKED):
        others = others[:1]
    return _beside(
        main, others, width, height, width * 3 // 5 if tab == "surface" else width * 4 // 7
    )


def _beside(main: str, others: list[str], width: int, height: int, split: int) -> list[Box]:
    """Put the main pane left of column `split`, and stack the others to its right."""
    tops = _boundaries(others, height, min(height // 4 + 1, 9))
    column = (
        Box(pane, split, top, width - split, bottom - top)
        for pane, top, bottom in zip(others, tops, tops[1:], strict=False)
    )
    return [Box(main, 0, 0, split, height), *column]


def _above(main: str, others: list[str], width: int, height: int, split: int) -> list[Box]:
    """Put the main pane above row `split`, and the others side by side below it."""
    lefts = _boundaries(others, width, SCORES_WIDTH)
    row = (
        Box(pane, left, split, right - left, height - split)
        for pane, left, right in zip(others, lefts, lefts[1:], strict=False)
    )
    return [Box(main, 0, 0, width, split), *row]


def _boundaries(panes: list[str], length: int, for_scores: int) -> list[int]:
    """Divide a length equally among panes, except that the scores take only what they need."""
    if panes[-1] == "scores":
        return [0, length - for_scores, length]
    return [length * index // len(panes) for index in range(len(panes) + 1)]

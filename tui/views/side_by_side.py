"""One pane for each of several runs, side by side under their labels."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from ..plots.axis import Axis
from ..plots.content import PaneContent
from ..plots.panels import panels
from .context import OWN_AXES, SHARED_AXES, ViewContext

COMPARABLE = (
    *("fit", "loss", "surface", "profile", "roc", "precision-recall", "residuals"),
    *("gradients", "hidden", "weight-images"),
)
MIN_HEIGHT_FOR_TWO_ROWS = 25
MAX_STRETCH = 2.0


def side_by_side(
    draw: Callable[[ViewContext, int, int], PaneContent],
    context: ViewContext,
    width: int,
    height: int,
    *,
    max_stretch: float = MAX_STRETCH,
    name: str,
) -> PaneContent:
    """Draw the pane of this name for each of `context.compared`, with one legend for them all."""
    drawn: list[PaneContent] = []
    # Two panes on one screen share different axes, so each keeps its own cache for a run.
    compared = [
        (label, replace(run, cache=run.cache.setdefault(("panel", name), {})))
        for label, run in context.compared
    ]

    def panel(label: str, run: ViewContext, width: int, height: int) -> PaneContent:
        drawn.append(content := draw(run, width, height))
        return replace(content, title=label)

    row = [partial(panel, *each) for each in compared]
    grid = [row[:2], row[2:]] if len(row) == 4 and height >= MIN_HEIGHT_FOR_TWO_ROWS else [row]
    lay_out = partial(panels, "", grid, context.text_layout(width), height, legend=None)
    content = lay_out(captions=True)
    if _share_axes([run for _, run in compared], max_stretch):
        drawn.clear()
        content = lay_out(captions=True)
    return replace(content, title=_title([each.title for each in drawn], width))


def _share_axes(runs: list[ViewContext], max_stretch: float) -> bool:
    """Give the panels the same limits where that suits them all. Return whether any changed."""
    if not all(OWN_AXES in run.cache for run in runs):
        return False
    asked = [run.cache[OWN_AXES] for run in runs]
    shared = tuple(_common_axis(axes, max_stretch) for axes in zip(*asked, strict=True))
    changed = [run for run in runs if run.cache.get(SHARED_AXES, (None, None)) != shared]
    for run in changed:
        run.cache.clear()  # which holds grids that were predicted for the old limits
        run.cache[SHARED_AXES] = shared
    return bool(changed)


def _common_axis(axes: Sequence[Axis], max_stretch: float) -> Axis | None:
    """Span them all, unless they differ in kind or one would shrink until it shows nothing."""
    low, high = min(axis.low for axis in axes), max(axis.high for axis in axes)
    common = {replace(axis, low=low, high=high) for axis in axes}
    is_fair = all(high - low <= max_stretch * (axis.high - axis.low) for axis in axes)
    return common.pop() if len(common) == 1 and is_fair else None


def _title(titles: list[str], width: int) -> str:
    """Give each panel's own title if they differ, since it may name a log scale."""
    longest = max(titles, key=len)
    if all(title == longest or longest.startswith(f"{title}:") for title in titles):
        return longest
    if len(each := " | ".join(titles)) <= width - 4:
        return each
    subjects = {re.split("[,:]", title)[0] for title in titles}
    return subjects.pop() if len(subjects) == 1 else "Side by side"

"""The panes of the Study view, and where they go."""

from ..context import ViewContext
from ..tiling import MIN_MAIN_HEIGHT, MIN_PLOT_HEIGHT, Box, above

MIN_TABLE_HEIGHT = 10


def study_panes(context: ViewContext) -> tuple[str, ...]:
    kind = context.prepared.experiment.get("study.kind")
    return ("study", *["study-fits"] * (kind == "bias-variance"), *["study-table"] * bool(kind))


def arrange_study(panes: tuple[str, ...], width: int, height: int) -> list[Box]:
    split = height - max(
        MIN_PLOT_HEIGHT + 3 if "study-fits" in panes else MIN_TABLE_HEIGHT, height // 3
    )
    if split >= MIN_MAIN_HEIGHT and len(panes) > 1:
        return above(panes[0], panes[1:2], width, height, split)
    return [Box(panes[0], 0, 0, width, height)]

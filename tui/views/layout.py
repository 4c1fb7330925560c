"""Which panes a tab shows, and where, at each size."""

from .context import ViewContext
from .data.layout import arrange_data, data_panes
from .model.layout import arrange_model, model_panes
from .network.layout import arrange_network, network_panes
from .network.reader import network_of
from .side_by_side import COMPARABLE
from .study.layout import arrange_study, study_panes
from .tiling import MIN_MAIN_HEIGHT, MIN_PLOT_HEIGHT, Box, above, around_main, beside

METRICS_WIDTH = 44
MIN_PANEL_WIDTH = 22  # of a side pane, for each compared run
BEFORE_TRAINING = ("fit", "surface", "profile", "norms", "loss-function", "gradients", "hidden")
"""Besides the Data view's, the panes that have something to show while a question is open."""


def panes_of(context: ViewContext, tab: str, main: str = "auto") -> tuple[str, ...]:
    """Name a tab's panes in order of importance, with `main` first unless it is "auto"."""
    panes = _own_panes(context, tab)
    panes = panes if main == "auto" else tuple(dict.fromkeys((main, *panes)))
    if context.is_untrained:
        possible = (*BEFORE_TRAINING, *data_panes(context))
        possible += ("model", "neuron") if network_of(context) else ()
        return tuple(dict.fromkeys((panes[0] if panes[0] in possible else "fit", "fit")))
    return panes


def arrange(
    context: ViewContext, tab: str, main: str, width: int, height: int, zoom: int | None = None
) -> list[Box]:
    """Tile an area with as many of a tab's panes as fit, or with the pane numbered `zoom`."""
    panes = panes_of(context, tab, main)
    whole = [Box(panes[(zoom or 0) % len(panes)], 0, 0, width, height)]
    # Before training, only a network's diagram is named "model", and it keeps its other panes.
    if zoom is not None or (context.is_untrained and tab != "data" and panes[0] != "model"):
        return whole
    if panes[0] == "fit" and tab == "fit" and context.prepared.source.limits:
        return whole  # a canvas keeps its size when the first model is fitted to it
    if panes[0] in ("drawing", "attack"):
        return whole
    panes = tuple(pane for pane in panes if pane != "drawing")  # it needs the keys and the mouse
    if context.compared and panes[0] in COMPARABLE:
        return _compared(panes, width, height)
    boxes = _arrange_tab(context, tab, panes, width, height)
    needed = min(MIN_PANEL_WIDTH * len(context.compared), width)
    if any(box.pane in COMPARABLE and box.width < needed for box in boxes):
        return _compared(panes, width, height)
    return boxes


def _arrange_tab(
    context: ViewContext, tab: str, panes: tuple[str, ...], width: int, height: int
) -> list[Box]:
    if tab == "study":
        return arrange_study(context, panes, width, height)
    if panes[0] == _own_panes(context, tab)[0]:
        match tab:
            case "model" if network := network_of(context):
                return arrange_network(network, width, height)
            case "model":
                return arrange_model(context, width, height)
            case "data":
                return arrange_data(context, width, height)
            case "metrics":
                return beside(
                    "metrics", panes[1:3], width, height, METRICS_WIDTH + 6 * (width >= 100)
                )
    return around_main(panes[:3], width, height)


def _compared(panes: tuple[str, ...], width: int, height: int) -> list[Box]:
    """Give the main pane the whole width, over a row of runs side by side if there is room."""
    split = height - max(MIN_PLOT_HEIGHT + 2, height * 3 // 7)
    others = [pane for pane in panes[1:] if pane in COMPARABLE][: split >= MIN_MAIN_HEIGHT]
    return above(panes[0], others, width, height, split)


def _own_panes(context: ViewContext, tab: str) -> tuple[str, ...]:
    match tab:
        case "model" if network := network_of(context):
            return network_panes(network)
        case "model":
            return model_panes(context)
        case "data":
            return data_panes(context)
        case "metrics":
            curves = (
                ("roc", "precision-recall") if context.model.target.categories else ("residuals",)
            )
            return "metrics", *curves, "loss-function", "fit"
        case "surface":
            return "surface", "loss", "fit", "profile", "norms"
        case "study":
            return study_panes(context)
        case "explain":
            return "explain", "loss", "fit"
        case _:
            return "fit", *["drawing"] * bool(context.prepared.source.image), "loss", "scores"

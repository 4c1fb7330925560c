"""The panes of a network's Model view, and their places."""

from ..context import ViewContext
from ..tiling import BORDER_COLUMNS, BORDER_ROWS, MIN_PLOT_HEIGHT, Box, above, around_main
from .columns import fits_well
from .reader import NetworkReader, network_of

SIDE_WIDTH = 32  # the narrowest pane beside the diagram
LOWER_WIDTH = 45  # of each pane below it
MIN_DIAGRAM_HEIGHT = 18
MIN_DEEP = 3  # with so many hidden layers, their gradients say more than the loss


def network_panes(network: NetworkReader) -> tuple[str, ...]:
    """Name the view's panes, with the main one first."""
    if _is_one_column(network):
        return "weight-images", "fit", "model", "neuron", "loss"
    optional = ["hidden"] * (network.last > 1) + ["weight-images"] * network.reads_image
    return "model", "fit", "neuron", "gradients", *optional, "loss"


def has_diagram(context: ViewContext) -> bool:
    """Whether the model is a network with at least two layers to draw."""
    network = network_of(context)
    return network is not None and not _is_one_column(network)


def _is_one_column(network: NetworkReader) -> bool:
    """With no hidden layer, a network on images is only its weights."""
    return network.first == network.last


def arrange_network(network: NetworkReader, width: int, height: int) -> list[Box]:
    """Put other panes below the diagram, or beside it. A choice always brings up its numbers."""
    if _is_one_column(network):
        return around_main(["weight-images", "fit"], width, height)
    hidden, is_chosen = network.widths[1:-1], bool(network.context.options.selected)
    if height >= MIN_DIAGRAM_HEIGHT + MIN_PLOT_HEIGHT:
        helps = {"neuron": is_chosen, "gradients": len(hidden) >= MIN_DEEP, "hidden": 2 in hidden}
        others = ["fit", *filter(helps.get, helps), "loss"][: max(2, width // LOWER_WIDTH)]
        others = others[: 1 + is_chosen] if network.context.is_untrained else others
        return above("model", others, width, height, height - max(MIN_PLOT_HEIGHT, height * 3 // 8))
    narrowest = width - SIDE_WIDTH
    splits = range(narrowest, width * 3 // 5 - 1, -2)[::-1]
    rows = height - BORDER_ROWS
    split = next((s for s in splits if fits_well(network, s - BORDER_COLUMNS, rows)), 0)
    if is_chosen and not split and narrowest >= SIDE_WIDTH:
        split = narrowest
    if not split:
        return [Box("model", 0, 0, width, height)]
    side = Box("neuron" if is_chosen else "fit", split, 0, width - split, height)
    return [Box("model", 0, 0, split, height), side]

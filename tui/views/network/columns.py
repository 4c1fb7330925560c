"""The layers and the units of a network that a diagram has room for, and their places."""

from dataclasses import dataclass

from rich.cells import cell_len

from ..model.diagram import shortened
from ..model.paging import page_around
from .choice import Choice
from .diagram import grain_of
from .placement import (
    GOOD_GAP,
    Place,
    Room,
    Stack,
    gap_between,
    max_layers,
    places_in,
    stacks_for,
    with_large_output,
)
from .reader import NetworkReader

MIN_HEIGHT_FOR_HEADINGS = 10
MAX_GAP = 36
MAX_MAPPED_INPUTS = 8
MARGIN = 1  # for the mark beside a chosen unit
MIN_NAME_WIDTH = 9


@dataclass(frozen=True)
class Column:
    """The units of one layer that are shown."""

    layer: int
    left: int
    stack: Stack
    units: range
    places: list[Place]
    names: list[str]
    """For the inputs, and for the outputs if there are several."""

    @property
    def right(self) -> int:
        return self.left + self.stack.columns - 1


def body_rows(height: int) -> range:
    """Return the rows between the headings and the gradients."""
    top = int(height >= MIN_HEIGHT_FOR_HEADINGS)
    return range(top, max(height - 1, top + 1))


def lay_out(network: NetworkReader, choice: Choice | None, width: int, height: int) -> list[Column]:
    """Place as many layers and units as fit, around the chosen one."""
    rows = body_rows(height)
    before, after = _name_widths(network, width)
    room = _room(network, width - before - after, height)
    layers = _shown_layers(network, choice, room)
    before, after = (
        (before if 0 in layers else MARGIN),
        (after if network.last in layers else MARGIN),
    )
    room = room._replace(
        width=width - before - after, lists_inputs=room.lists_inputs and 0 in layers
    )
    stacks = stacks_for(tuple(network.widths[layer] for layer in layers), room)
    if network.widths[layers[-1]] == 1 and network.last in layers and not network.reads_image:
        stacks = with_large_output(stacks, room)
    spare = room.width - sum(stack.columns for stack in stacks)
    n_gaps = len(stacks) - 1
    gaps = max(min(spare, MAX_GAP * n_gaps), 0)
    left, columns = before + max(spare - gaps, 0) // 2, []
    for index, (layer, stack) in enumerate(zip(layers, stacks, strict=True)):
        n_units = network.widths[layer]
        units = page_around((choice and choice.unit_in(layer)) or 0, n_units, stack.shown)
        n_rows = len(rows) - (len(units) < n_units)
        at = left + gaps * index // max(n_gaps, 1)
        places = places_in(stack, at, rows.start, n_rows, room.grain)
        names = _names(network, layer, units, (after if layer else before) - MARGIN)
        columns.append(Column(layer, at, stack, units, places, names))
        left += stack.columns
    return columns


def fits_well(network: NetworkReader, width: int, height: int) -> bool:
    """Return whether every layer fits, with maps that can be read and room for the edges."""
    room = _room(network, width - sum(_name_widths(network, width)), height)
    counts = network.widths[network.first :]
    if len(counts) > max_layers(room):
        return False
    stacks, roomy = (stacks_for(counts, room._replace(width=w)) for w in (room.width, 10 * width))
    is_legible = all(
        stack.shown >= min(best.shown, 8) and stack.height >= min(best.height, 4)
        for stack, best in zip(stacks, roomy, strict=True)
    )
    return is_legible and gap_between(stacks, room.width) >= GOOD_GAP - 1


def _room(network: NetworkReader, width: int, height: int) -> Room:
    grain = grain_of(network.context.palette)
    is_listed = network.widths[0] > MAX_MAPPED_INPUTS and not network.reads_image
    return Room(width, len(body_rows(height)), grain, network.reads_image, is_listed)


def _shown_layers(network: NetworkReader, choice: Choice | None, room: Room) -> range:
    """Show every layer if they fit at all. A page of them is given more room."""
    layers = range(network.first, network.last + 1)
    if len(layers) <= (most := max_layers(room)):
        return layers
    size = max(2, most * 2 // 3)
    # Pages overlap by one layer, so that every edge is on one.
    page = max((choice.layer if choice else 0) - layers.start - 1, 0) // (size - 1)
    first = min(page * (size - 1), len(layers) - size)
    return layers[first : first + size]


def _names(network: NetworkReader, layer: int, units: range, width: int) -> list[str]:
    if layer and (layer < network.last or network.widths[layer] == 1):
        return []
    layout = network.context.text_layout(width)
    names = (network.name(layer, unit).removeprefix("out " if layer else "") for unit in units)
    return [shortened(layout, name, width) for name in names]


def _name_widths(network: NetworkReader, width: int) -> tuple[int, int]:
    """Return the columns before the first layer and after the last, which hold their names."""
    longest = max(MIN_NAME_WIDTH + 1, width // 6) if width >= 40 else width // 6

    def measure(layer: int) -> int:
        if layer < network.first:
            return MARGIN
        names = _names(network, layer, range(network.widths[layer]), longest)
        return MARGIN + max(map(cell_len, names), default=0)

    depends_on = network.context.options.terminal.ascii
    return network.context.cached(
        ("network names", longest), depends_on, lambda: (measure(0), measure(network.last))
    )

"""The chosen unit or edge of a network, enlarged, with its numbers."""

from collections.abc import Sequence

import numpy as np
from rich.cells import cell_len

from fitscope.solvers.common.data import Floats
from fitscope.solvers.common.formatting import number

from ...plots.content import PaneContent
from ...plots.palette import NEGATIVE, POSITIVE
from ...plots.text_layout import notice
from ..context import ViewContext
from ..model.diagram import shortened
from .choice import Choice, choice_of, moves_from
from .diagram import NetworkDiagram
from .maps import maps_of
from .placement import Place
from .reader import NetworkReader, network_of

TEXT_WIDTH, MAX_TEXT_WIDTH, MIN_TEXT_ROWS = 22, 36, 7
MIN_MAP_ROWS = 6
NOT_A_NETWORK = "Only a network has neurons. Set model.name to mlp."


def neuron_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    """Draw the chosen unit or edge, or else the first unit after the inputs."""
    if (network := network_of(context)) is None:
        return notice("Neuron", NOT_A_NETWORK, context.text_layout(width), height)
    diagram, choice = NetworkDiagram(context, width, height), choice_of(network) or Choice(1, 0)
    layer, unit, source, _ = choice
    if source is None:
        title, caption = _draw_unit(diagram, network, layer, unit)
    else:
        title, caption = _draw_edge(diagram, network, layer, unit, source)
    return diagram.render(title, caption, moves=moves_from(network, choice))


def _draw_unit(
    diagram: NetworkDiagram, network: NetworkReader, layer: int, unit: int
) -> tuple[str, str]:
    width, height = diagram.width, diagram.height
    facts = _facts(network, layer, unit)
    if width >= max(2.8 * height, TEXT_WIDTH + 2 + 2 * MIN_MAP_ROWS):
        map_width = min(width - TEXT_WIDTH - 2, max(2 * height, width - MAX_TEXT_WIDTH - 2))
        right, meaning = _draw_map(diagram, network, layer, unit, 0, map_width, height)
        left, top = right + 2, 0
    else:
        top = max(min(height - MIN_TEXT_ROWS, width // 2), min(MIN_MAP_ROWS, height - 2), 1)
        if height - top < MIN_TEXT_ROWS and len(facts) == 3:
            (bias, _), _, (active, style) = facts
            facts = [(f"{bias}, {active.removesuffix(' of rows')}", style)]
        left, (_, meaning) = 0, _draw_map(diagram, network, layer, unit, 0, width, top)
    for text, style in facts:
        diagram.spans(left, top, ((text, style),))
        top += 1
    lists = []
    if layer > network.first:
        lists.append(("weights in", layer - 1, network.weights(layer)[:, unit]))
    if layer < network.last:
        lists.append(("weights out", layer + 1, network.weights(layer + 1)[unit]))
    _draw_lists(diagram, network, lists, left, top)
    kind = "Input" if not layer else "Neuron"
    details = filter(None, (network.activation(layer), network.fault(layer, unit)))
    return ", ".join([f"{kind} {network.name(layer, unit)}", *details]), meaning


def _facts(network: NetworkReader, layer: int, unit: int) -> list[tuple[str, str]]:
    outputs = network.outputs[layer][:, unit]
    span = f"{number(outputs.min(), 2)} to {number(outputs.max(), 2)}"
    if not layer:
        return [(f"values {span}", "")]
    bias = f"bias {number(network.layers[layer - 1].biases[unit], 3)}", ""
    if network.context.is_untrained:  # the open question may ask for what the unit computes
        return [bias]
    style = network.context.palette.warning if network.fault(layer, unit) else ""
    return [
        bias,
        (f"{'sum' if layer == network.last else 'output'} {span}", ""),
        *[(f"active on {network.active_fraction(layer, unit):.0%} of rows", style)]
        * (layer < network.last),
    ]


def _map_size(network: NetworkReader, width: int, rows: int) -> tuple[int, int]:
    """Return the height and the width, in pixels, of a map in so many cells."""
    width, height = max(width, 1), 2 * max(rows, 1)
    if network.reads_image and (shape := network.context.prepared.source.image):
        scale = min(height / shape[0], width / shape[1])
        scale = int(scale) or scale  # so that the pixels are equally large
        height, width = (max(1, round(scale * size)) for size in shape)
    return height, width


def _draw_map(
    diagram: NetworkDiagram,
    network: NetworkReader,
    layer: int,
    unit: int,
    left: int,
    width: int,
    rows: int,
) -> tuple[int, str]:
    """Draw a unit's map with the rows on it. Return the next free column, and what it shows."""
    height, width = _map_size(network, width, rows)
    maps, place = maps_of(network, height, width), Place(left, 0, width, height, 0, 0)
    diagram.map_with_rows(place, maps, layer, unit)
    return left + width, maps.meaning(layer)


def _draw_lists(
    diagram: NetworkDiagram,
    network: NetworkReader,
    lists: Sequence[tuple[str, int, Floats]],
    left: int,
    top: int,
) -> None:
    """Put the lists of weights side by side if the pane is low, else one above the other."""
    width, rows = diagram.width - left, diagram.height - top
    if len(lists) == 2 and width >= 28 and rows < 10:
        for index, each in enumerate(lists):
            _draw_weights(
                diagram, network, *each, left + index * (width // 2 + 1), top, width // 2 - 1, rows
            )
        return
    spaced = int(rows >= 12)
    for index, each in enumerate(lists):
        later = sum(len(weights) + 1 + spaced for *_, weights in lists[index + 1 :])
        own = min(len(each[2]) + 1 + spaced, max(rows - later, (rows + 1) // 2))
        _draw_weights(diagram, network, *each, left, top + spaced, width, own - spaced)
        top, rows = top + own, rows - own


def _draw_weights(
    diagram: NetworkDiagram,
    network: NetworkReader,
    heading: str,
    layer: int,
    weights: Floats,
    left: int,
    top: int,
    width: int,
    rows: int,
) -> None:
    """List the weights to or from the units of a layer, or the largest if not all fit."""
    palette, sizes = diagram.palette, np.abs(np.nan_to_num(weights))
    shown = sorted(np.argsort(-sizes, kind="stable")[: max(rows - 1, 0)].tolist())
    if not shown:
        return
    if len(shown) < len(weights):
        count = f"top {len(shown)} of {len(weights)}"
        way = heading.split()[1]
        wordings = f"{heading}, {count}", f"{way}, {count}", f"{way}, {count.removeprefix('top ')}"
        heading = next((text for text in wordings if len(text) <= width), f"{way}, largest")
    diagram.text(left, top, heading, palette.muted)
    numbers = [number(weights[unit], 3 if 1 <= sizes[unit] < 1e3 else 2) for unit in shown]
    number_width = max(map(len, numbers)) + 1 + (width >= 28)
    longest = max(width - number_width, 4) if width < 28 else width // 2
    names = [shortened(diagram.layout, network.name(layer, unit), longest) for unit in shown]
    end = left + max(map(cell_len, names)) + number_width
    for row, (unit, name, text) in enumerate(zip(shown, names, numbers, strict=True), top + 1):
        colour = palette.colour(POSITIVE if weights[unit] >= 0 else NEGATIVE)
        diagram.text(left, row, name)
        diagram.text(end - 1, row, text, align="right")
        if (room := left + width - end - 1) > 1 and sizes[unit]:
            diagram.bars([end + 1], [end + 1 + room * sizes[unit] / sizes.max()], [row], colour)


def _draw_edge(
    diagram: NetworkDiagram, network: NetworkReader, layer: int, unit: int, source: int
) -> tuple[str, str]:
    """Draw the units at the two ends of an edge, above its weight and its gradient."""
    palette, weight = diagram.palette, network.weights(layer)[source, unit]
    width = (diagram.width - max(4, diagram.width // 8)) // 2
    rows = max(min(diagram.height - 4 - (diagram.height > 11), width * 3 // 4), 1)
    rows = (_map_size(network, width, rows)[0] + 1) // 2
    right, meaning = _draw_map(diagram, network, layer - 1, source, 0, width, rows)
    _, other = _draw_map(diagram, network, layer, unit, diagram.width - width, width, rows)
    meaning = meaning if other == meaning else f"{meaning}, then {other.split()[0]}"
    middle = rows / 2 - 0.5
    ends = np.array([[(right - 0.25, middle), (diagram.width - width - 0.75, middle)]])
    diagram.segments(
        ends, palette.colour(POSITIVE if weight >= 0 else NEGATIVE), 2, dashed=weight < 0
    )
    names = network.name(layer - 1, source), network.name(layer, unit)
    for left, name in zip((0, diagram.width - width), names, strict=True):
        diagram.text(left, rows, shortened(diagram.layout, name, width), palette.muted)
    diagram.text(0, rows + 1, f"weight   {number(weight)}", "bold")
    if not network.context.is_untrained:
        _draw_gradient(diagram, network.gradient(layer, unit, source), rows + 2)
    return f"Edge {names[0]} → {names[1]}", meaning


def _draw_gradient(diagram: NetworkDiagram, gradient: float, row: int) -> None:
    diagram.text(0, row, f"gradient {number(gradient)}", "bold")
    if np.isfinite(gradient) and gradient:
        effect = f"A {'lower' if gradient > 0 else 'higher'} weight cuts the loss."
        diagram.paragraph(row + 1 + (diagram.height > row + 3), effect, diagram.palette.muted)

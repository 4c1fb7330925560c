"""The chosen unit or edge of a network, and where the arrows lead from it."""

from typing import NamedTuple

import numpy as np

from ...plots.content import Item
from .reader import NetworkReader

FAR_LAYERS, FAR_UNITS = 5, 10


class Choice(NamedTuple):
    """A unit, or with a `source` in the layer before, the edge from that into the unit."""

    layer: int
    unit: int
    source: int | None = None
    is_outgoing: bool = False
    """The edge was reached from its source, so up and down go through that unit's edges."""

    @property
    def item(self) -> Item:
        if self.source is None:
            return self.layer, self.unit
        return self.layer, self.unit, self.source, *[1] * self.is_outgoing

    def unit_in(self, layer: int) -> int | None:
        """Return the unit of a layer that is chosen, or that the chosen edge touches."""
        return {self.layer: self.unit, self.layer - 1: self.source}.get(layer)


def choice_of(network: NetworkReader) -> Choice | None:
    """Read the view's selection, as the nearest unit or edge that exists."""
    if not (selected := network.context.options.selected):
        return None
    layer = _within(selected[0], network.last + 1, network.first)
    unit = _within((*selected, 0)[1], network.widths[layer])
    if len(selected) < 3 or layer == network.first:
        return Choice(layer, unit)
    return Choice(layer, unit, _within(selected[2], network.widths[layer - 1]), len(selected) > 3)


def moves_from(network: NetworkReader, choice: Choice | None) -> dict[str, Item]:
    """Up and down stay in a layer. Left and right go by turns to a unit and to its edges."""
    if choice is None:
        return dict.fromkeys(("left", "right", "up", "down"), Choice(1, 0).item)
    steps = {"up": -1, "down": 1, "far up": -FAR_UNITS, "far down": FAR_UNITS}
    moves = {key: _along(network, choice, step) for key, step in steps.items()}
    layer, unit, source, _ = choice
    for key, step in (("far left", -FAR_LAYERS), ("far right", FAR_LAYERS)):
        far = _within(layer + step, network.last + 1, network.first)
        moves[key] = Choice(far, _within(unit, network.widths[far]))
    if source is not None:
        moves |= {"left": Choice(layer - 1, source), "right": Choice(layer, unit)}
    else:
        moves |= {"left": choice, "right": choice}
        if layer > network.first:
            moves["left"] = Choice(layer, unit, _within(unit, network.widths[layer - 1]))
        if layer < network.last:
            target = _within(unit, network.widths[layer + 1])
            moves["right"] = Choice(layer + 1, target, unit, is_outgoing=True)
    return {key: target.item for key, target in moves.items()}


def _along(network: NetworkReader, choice: Choice, step: int) -> Choice:
    if choice.source is None or choice.is_outgoing:
        return choice._replace(unit=_within(choice.unit + step, network.widths[choice.layer]))
    return choice._replace(source=_within(choice.source + step, network.widths[choice.layer - 1]))


def _within(index: int, stop: int, start: int = 0) -> int:
    return int(np.clip(min(index, stop), start, stop - 1))

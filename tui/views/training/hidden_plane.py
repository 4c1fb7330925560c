"""A hidden layer's outputs in two dimensions, and what the later layers predict on that plane."""

from dataclasses import dataclass, replace

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.neural.activations import ACTIVATIONS

from ...plots.axis import Axis, spanning
from ..context import ViewContext
from ..network.reader import NetworkReader

SUBSPACE, ITERATIONS = 12, 6
MIN_FILL = 0.45  # of an axis: points that span less get a shorter one
ROOM = 0.1  # of the points' span, on each side of a new axis


@dataclass(frozen=True, eq=False)
class HiddenPlane:
    """The layer's outputs are about centre + points @ directions; exactly, for up to two units."""

    layer: int
    centre: Floats
    directions: Floats
    points: Floats
    names: tuple[str, str] = ("", "")
    """What a projection's directions are."""
    shares: Floats | None = None
    """For a projection, the fraction of the variance along each direction."""
    is_exact: bool = True
    """The later layers predict the same from a row's point as from all of its outputs."""


def hidden_plane(
    context: ViewContext, network: NetworkReader, layer: int, y: Floats
) -> HiddenPlane:
    """Use the units themselves, or else two directions that point as they did in the last frame."""
    outputs = network.outputs[layer]
    if (n_units := outputs.shape[1]) <= 2:
        directions = np.eye(2, n_units)
        return HiddenPlane(layer, np.zeros(n_units), directions, outputs @ directions.T)
    centred = outputs - (centre := outputs.mean(axis=0))
    scaled = centred / (np.abs(centred).max() or 1)  # whose squares cannot overflow
    read = _read_by_output(network, layer)
    if len(read) == 1:
        rest = scaled - scaled @ read.T @ read
        # A layer that varies along one direction only leaves any other to be the second.
        second = np.linalg.qr(np.vstack([read, principal_components(rest)]).T)[0][:, 1]
        directions, names = (
            np.array([read[0], second]),
            ("along the output's weights", "across them"),
        )
    else:
        directions = (
            principal_components(scaled @ read.T) @ read
            if len(read)
            else principal_components(scaled)
        )
        name = "output direction" if len(read) else "component"
        names = f"{name} 1", f"{name} 2"
    points = scaled @ directions.T
    shares = (points**2).sum(axis=0) / ((scaled**2).sum() or 1)
    last = context.cached("hidden orientation", (layer, len(y)), list[Floats])
    signs = np.where((points * (last[0] if last else (y - y.mean())[:, None])).sum(0) < 0, -1, 1)
    signs[0] = 1 if len(read) == 1 else signs[0]  # the output always grows to the right
    last[:] = [points * signs]
    directions = directions * signs[:, None]
    return HiddenPlane(
        layer, centre, directions, centred @ directions.T, names, shares, bool(len(read))
    )


def _read_by_output(network: NetworkReader, layer: int) -> Floats:
    """Return the directions on which alone the prediction depends, if there are one or two.

    The principal components of a last layer may miss them, and show separated classes as mixed.
    """
    weights = network.weights(layer + 1)
    if layer + 1 < network.last or weights.shape[1] > 3 or not weights.any():
        return np.zeros((0, len(weights)))
    # A softmax depends only on the differences between its sums.
    basis, triangle = np.linalg.qr(
        weights[:, 1:] - weights[:, :1] if weights.shape[1] > 1 else weights
    )
    directions: Floats = (basis * np.where(triangle.diagonal() < 0, -1, 1)).T
    return directions


def principal_components(centred: Floats) -> Floats:
    """Find the first two by subspace iteration, which is quick for a layer of any width."""
    n_units = centred.shape[1]
    basis = np.eye(n_units) if n_units <= 6 * SUBSPACE else None
    if basis is None:
        basis = np.random.default_rng(0).standard_normal((n_units, SUBSPACE))
        for _ in range(ITERATIONS):
            basis = np.linalg.qr(centred.T @ (centred @ basis))[0]
    reduced = centred @ basis
    components: Floats = (basis @ np.linalg.eigh(reduced.T @ reduced)[1][:, :-3:-1]).T
    return components


def later_sums(network: NetworkReader, plane: HiddenPlane, points: Floats) -> Floats:
    """Return the output layer's weighted sums for points of the plane."""
    first, *rest = network.layers[plane.layer :]
    sums = points @ (plane.directions @ first.weights) + plane.centre @ first.weights
    sums, activation = sums + first.biases, first.activation
    for layer in rest:
        sums = ACTIVATIONS[activation].apply(sums) @ layer.weights + layer.biases
        activation = layer.activation
    return sums


def steady_axis(context: ViewContext, name: str, key: object, values: Floats) -> Axis:
    """Keep the last frame's limits until the points leave them, or fill too little of them."""
    tight = spanning(name, values, pad=0.02)
    last = context.cached(("hidden axis", key), None, list[Axis])
    holds = last and last[0].low <= tight.low and tight.high <= last[0].high
    if not holds or tight.high - tight.low < MIN_FILL * (last[0].high - last[0].low):
        last[:] = [spanning(name, values, pad=0.04 if context.run.ending else ROOM)]
    return replace(last[0], name=name)

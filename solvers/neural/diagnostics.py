"""Why a network is not learning, and the setting to change."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..common.data import spaced_rows
from ..common.formatting import number, times
from ..core.capabilities import LayerStatistics
from ..core.contract import Diagnosis, Problem
from ..core.settings import Settings
from ..optimizers.conditioning import uneven_scales
from .predictor import NetworkPredictor
from .target import row_losses

SAMPLE_ROWS = 500
# The loss as a fraction of a constant prediction's.
GOOD_FIT, NO_FIT, FAR_OFF = 0.25, 0.8, 10.0
VANISHING_RATIO = 300
AMPLE_UNITS = 8
FAR_FROM_USUAL = 2  # the factor from which the scale of a start is blamed
USUAL_INPUT_SIZES = (0.05, 20.0)


@np.errstate(all="ignore")
def find_fault(
    network: NetworkPredictor, problem: Problem, settings: Settings, null_loss: float
) -> Diagnosis | None:
    """A network that fits well has no fault, whatever its units do."""
    rows = spaced_rows(len(problem.y), SAMPLE_ROWS)
    design, y = problem.design[rows], problem.y[rows]
    weights = None if problem.sample_weight is None else problem.sample_weight[rows]
    losses = row_losses(network.scores(design), y, problem.n_classes)
    if symmetric := _symmetric_start(network, settings):
        return symmetric
    if not null_loss or (misfit := np.average(losses, weights=weights) / null_loss) <= GOOD_FIT:
        return None
    if scaling := unsuitable_scale(problem, settings):
        return Diagnosis(f"The features need scaling: {scaling}.", {"features.scale": "standard"})
    if not network.architecture.hidden:
        return None
    layers = network.statistics(design, y)
    if misfit > NO_FIT and (too_large := _start_too_large(layers, settings, misfit)):
        return too_large
    if any(settings.penalty) and _is_pruned(network):
        return None
    return _dead_units(layers) or (_vanishing(layers, settings) if misfit > NO_FIT else None)


def unsuitable_scale(problem: Problem, settings: Settings) -> str | None:
    """Terms may differ in size, as pixels do, so long as the largest is near 1."""
    sample, (low, high) = problem.design[:: 1 + len(problem.y) // SAMPLE_ROWS], USUAL_INPUT_SIZES
    if settings.feature_config.scale != "none" or low < np.sqrt((sample**2).mean(0).max()) < high:
        return None
    return uneven_scales(problem, settings, has_intercept=True)


def _symmetric_start(network: NetworkPredictor, settings: Settings) -> Diagnosis | None:
    hidden, optimizer = network.layers()[:-1], settings.optimizer
    is_zeroed = optimizer.get("init_scale") == 0
    if not hidden or not (is_zeroed or optimizer.get("init") in ("zero", "given")):
        return None
    for layer in hidden:
        incoming = np.vstack([layer.biases, layer.weights])
        are_copies = np.allclose(incoming, incoming[:, :1], rtol=1e-3, atol=1e-6)
        if not are_copies or (incoming.shape[1] == 1 and incoming.any()):
            return None
    return Diagnosis(
        "Symmetric start: the units of a layer began equal, so they get equal gradients and "
        "stay copies of each other.",
        {"optimizer.init": "auto"} | ({"optimizer.init_scale": 1} if is_zeroed else {}),
    )


def _start_too_large(
    layers: Sequence[LayerStatistics], settings: Settings, misfit: float
) -> Diagnosis | None:
    if (scale := settings.optimizer.get("init_scale", 1)) < FAR_FROM_USUAL:
        return None
    saturated = np.concatenate([layer.saturated for layer in layers[:-1]])
    cause, remedy = f"the start is {times(scale)} the usual size", {"optimizer.init_scale": 1}
    if saturated.mean() >= 0.5:
        counted = f"{saturated.sum():,} of {len(saturated):,}"
        return Diagnosis(f"Saturated units: {counted} have no slope left, as {cause}.", remedy)
    if not misfit < FAR_OFF:
        size = number(layers[0].gradient_size, 2)
        return Diagnosis(f"Exploding gradients: layer 1's is {size}, as {cause}.", remedy)
    dead = _dead_units(layers)
    return dead and Diagnosis(f"{dead.message} They died as {cause}.", remedy)


def _is_pruned(network: NetworkPredictor) -> bool:
    """Whether most units of a layer have lost their weights, as a penalty intends."""
    sizes = (np.abs(layer.weights).max(axis=0) for layer in network.layers()[:-1])
    return any(np.mean(size < 1e-2) >= 0.5 for size in sizes)


def _dead_units(layers: Sequence[LayerStatistics]) -> Diagnosis | None:
    index, dead = max(enumerate(layer.dead for layer in layers), key=lambda item: item[1].mean())
    if dead.mean() < 0.5 or np.count_nonzero(~dead) >= AMPLE_UNITS:
        return None
    return Diagnosis(
        f"Dead units: {dead.sum():,} of {len(dead):,} in layer {index + 1} output 0 for every row, "
        "so no gradient reaches them.",
        {"model.activation": "leaky-relu"},
    )


def _vanishing(layers: Sequence[LayerStatistics], settings: Settings) -> Diagnosis | None:
    first, last = layers[0].gradient_size, layers[-1].gradient_size
    if not VANISHING_RATIO * first < last:
        return None
    remedy: dict[str, Any] = {"model.hidden": list(settings.model["hidden"][:3])}
    if settings.optimizer.get("init_scale", 1) <= 1 / FAR_FROM_USUAL:
        remedy = {"optimizer.init_scale": 1}
    elif settings.model["activation"] == "sigmoid":
        remedy = {"model.activation": "tanh"}
    elif settings.optimizer.get("init", "auto") not in ("auto", "random"):
        remedy = {"optimizer.init": "auto"}
    elif len(layers) <= 4:
        return None
    return Diagnosis(
        f"Vanishing gradients: layer 1's is {number(first, 2)}, against {number(last, 2)} at the "
        "output, so the first layers hardly learn.",
        remedy,
    )

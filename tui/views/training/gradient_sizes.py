"""The size of the gradient in each layer at other steps and in other runs, and an axis for them."""

import numpy as np

from fitscope.solvers.common.data import Floats, spaced_rows
from fitscope.solvers.core.capabilities import HasLayers, HasObjective
from fitscope.solvers.core.contract import Predictor
from fitscope.solvers.training.checkpoints import Checkpoint

from ...plots.axis import Axis
from ..context import Trace, ViewContext
from ..network.reader import NetworkReader, max_rows_per_frame
from .network_plane import before_divergence

NAME = "gradient size"
USUAL_EXPONENTS = (-2, 1)  # always on the axis, so that healthy layers look alike
MAX_SURVEYED = 6
MAX_SURVEY_PRODUCTS = 200_000_000  # checkpoints times rows times weights


def start_sizes(context: ViewContext, network: NetworkReader) -> Floats | None:
    """Return the sizes at step 0, for the start that leads now."""
    if not (checkpoints := context.run.history.checkpoints):
        return None
    first, start = checkpoints[0], checkpoints[-1].leader
    return context.cached("start's gradients", start, lambda: _at(context, network, first, start))


def trace_sizes(context: ViewContext, trace: Trace, n_rows: int) -> Floats | None:
    """Return the sizes at the end of another run, if it is a network whose rows are known."""
    model, train = trace.model, (trace.prepared or context.prepared).train
    if model is None or not isinstance(network := model.predictor, HasLayers):
        return None
    names = [[column.name for column in c] for c in (model.preprocessor.columns, train.columns)]
    if names[0] != names[1]:
        return None

    def measure() -> Floats:
        rows = spaced_rows(len(train), min(n_rows, max_rows_per_frame(network.layers())))
        y = train.y[rows]
        if train.n_classes:
            y = np.searchsorted(model.trained_classes, y).astype(np.float64)
        return _sizes(network, model.preprocessor.design(train.X[rows]), y)

    return context.cached(("other gradients", trace.label), model, measure)


def size_axis(context: ViewContext, network: NetworkReader, shown: list[Floats]) -> Axis:
    """Span whole decades around all that is known of the run. The axis grows but never shrinks."""
    history = context.run.history if context.is_untrained else context.whole_history
    known = history.steps[-1].bit_length() // 2, history.is_complete
    surveyed = context.cached("surveyed gradients", known, lambda: _survey(context, network))
    sizes = np.concatenate([*shown, *surveyed])
    exponents = np.log10(sizes[np.isfinite(sizes) & (sizes > 0)])
    labels = [trace.label for trace in context.traces]
    limits = context.cached("gradient limits", labels, lambda: list(USUAL_EXPONENTS))
    # The lowest bar needs some height, and the highest some room for its number.
    limits[0] = int(np.floor(exponents.min(initial=np.inf) - 0.3).clip(max=limits[0]))
    limits[1] = int(np.ceil(exponents.max(initial=-np.inf) + 0.3).clip(min=limits[1]))
    return Axis(limits[0], limits[1], NAME, log=True)


def _survey(context: ViewContext, network: NetworkReader) -> list[Floats]:
    """Measure a few steps of the whole run, so that the axis need not change as it plays."""
    checkpoints = [] if context.is_untrained else context.whole_history.checkpoints
    if not checkpoints:
        return []
    start = checkpoints[-1].leader
    checkpoints = before_divergence(checkpoints, start)
    affordable = MAX_SURVEY_PRODUCTS // (len(network.rows) * checkpoints[0].thetas.shape[1])
    places = np.geomspace(len(checkpoints), 1, min(MAX_SURVEYED, affordable)).round() - 1
    return [_at(context, network, checkpoints[int(at)], start) for at in set(places.tolist())]


def _at(context: ViewContext, network: NetworkReader, kept: Checkpoint, start: int) -> Floats:
    stepper = context.run.stepper
    assert isinstance(stepper, HasObjective), "only such a stepper has checkpoints"
    predictor = stepper.landscape().predictor(kept.thetas[start].astype(np.float64))
    return _sizes(predictor, network.design, network.y)


def _sizes(predictor: Predictor | HasLayers, design: Floats, y: Floats) -> Floats:
    assert isinstance(predictor, HasLayers)
    return np.array([layer.gradient_size for layer in predictor.statistics(design, y)])

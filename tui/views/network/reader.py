"""What the network's panes read from a model: its units, and their outputs on some rows."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from fitscope.solvers.common.data import Floats, Ints, spaced_rows
from fitscope.solvers.core.capabilities import HasLayers, Layer, LayerStatistics
from fitscope.solvers.neural.diagnostics import SAMPLE_ROWS
from fitscope.solvers.neural.statistics import deltas

from ..context import ViewContext

MAX_PRODUCTS = 100_000_000  # rows times weights, in one pass
MIN_ROWS = 16


def max_rows_per_frame(layers: Sequence[Layer]) -> int:
    """Return how many rows a frame has the time to pass through a network."""
    return max(MIN_ROWS, MAX_PRODUCTS // sum(layer.weights.size for layer in layers))


class NetworkReader:
    """A network at one step. Layer 0 is the inputs, and the last layer is the outputs."""

    def __init__(self, context: ViewContext, predictor: HasLayers) -> None:
        self.context, self.predictor = context, predictor
        self.layers = predictor.layers()
        self.widths = (len(self.layers[0].weights), *(len(layer.biases) for layer in self.layers))
        self.last = len(self.layers)
        self.max_rows = max_rows_per_frame(self.layers)

    @cached_property
    def reads_image(self) -> bool:
        """Whether the inputs are an image's pixels."""
        is_chosen = self.context.model.settings.model.get("inputs")
        return bool(self.context.prepared.source.image) and not is_chosen

    @property
    def first(self) -> int:
        """The first layer that is drawn. Pixels show in the weights of the layer after them."""
        return int(self.reads_image)

    def name(self, layer: int, unit: int) -> str:
        problem = self.context.run.problem  # a class without training rows has no output
        return self.predictor.unit_name(layer, unit, problem.terms, problem.target)

    def weights(self, layer: int) -> Floats:
        """Return the weights into a layer, as sources by units."""
        return self.layers[layer - 1].weights

    def activation(self, layer: int) -> str:
        return self.layers[layer - 1].activation if layer else ""

    @cached_property
    def rows(self) -> Ints:
        """The training rows that are measured. They are spaced as the diagnoses' are."""
        return spaced_rows(len(self.context.prepared.train), min(SAMPLE_ROWS, self.max_rows))

    @cached_property
    def y(self) -> Floats:
        """The targets of `rows`, in the solver's codes."""
        return self.context.run.problem.y[self.rows]

    @cached_property
    def design(self) -> Floats:
        train, preprocessor = self.context.prepared.train, self.context.model.preprocessor
        return self.context.cached(
            "network design", len(self.rows), lambda: preprocessor.design(train.X[self.rows])
        )

    @cached_property
    def outputs(self) -> Sequence[Floats]:
        """Each layer's outputs on `rows`. The last layer's are its weighted sums."""
        return self.predictor.outputs(self.design)

    @cached_property
    def statistics(self) -> Sequence[LayerStatistics]:
        return self.predictor.statistics(self.design, self.y)

    def fault(self, layer: int, unit: int) -> str:
        """Return "dead", "saturated" or an empty string."""
        if not layer or self.has_overflowed:
            return ""
        found = self.statistics[layer - 1]
        return "dead" if found.dead[unit] else "saturated" if found.saturated[unit] else ""

    @cached_property
    def has_overflowed(self) -> bool:
        return not np.isfinite(self.outputs[-1]).all()

    def active_fraction(self, layer: int, unit: int) -> float:
        """Return the fraction of the rows on which a unit's weighted sum is positive."""
        own = self.layers[layer - 1]
        return float(np.mean(self.outputs[layer - 1] @ own.weights[:, unit] + own.biases[unit] > 0))

    def gradient(self, layer: int, unit: int, source: int) -> float:
        """Return ∂(mean loss)/∂w = mean(source's output · δ) for one edge."""
        delta = deltas(self.layers, self.outputs, self.y)[layer - 1][:, unit]
        return float(np.mean(self.outputs[layer - 1][:, source] * delta))


def network_of(context: ViewContext) -> NetworkReader | None:
    """Return the reader of the model, if that is a network."""
    predictor = context.model.predictor
    if not isinstance(predictor, HasLayers):
        return None
    reader = context.cached_for_step("network", lambda: NetworkReader(context, predictor))
    reader.context = context  # the numbers are kept, and the view's options may have changed
    return reader

"""A unit as a picture: its output over a plane or along a line, or an image of what it detects."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.evaluation.losses import softmax

from ...plots.grids import resampled
from ..context import ViewContext
from ..fit.feature_slice import FeatureSlice, feature_slice_of
from ..images.pixels import as_image
from ..sampling import sample_rows
from .reader import NetworkReader

MAX_RANKING_ROWS = 2000
MIN_CURVE_HEIGHT = 7  # pixels; a lower curve is drawn as a strip


class Maps(ABC):
    """Makes pictures whose pixels run from −1 to 1, top row first."""

    def __init__(self, network: NetworkReader) -> None:
        self.network = network

    @abstractmethod
    def of(self, layer: int, units: Sequence[int], height: int, width: int) -> Floats:
        """Return a picture for each of some units of a layer."""

    @abstractmethod
    def meaning(self, layer: int) -> str:
        """Say what a layer's pictures show."""

    def points(self, layer: int, unit: int) -> tuple[Floats, Floats] | None:
        """Return where the measured rows lie, as fractions from the lower left corner."""
        return None


class SliceMaps(Maps):
    """Each unit's output over the one or two columns of a slice."""

    def __init__(self, network: NetworkReader, height: int, width: int) -> None:
        super().__init__(network)
        context = network.context
        self.slice = slice_ = _slice_of(context)
        self.is_curve = len(slice_.columns) == 1
        coarser = max(1, (height * width / network.max_rows) ** 0.5)
        columns = max(4, int(width / coarser))
        self._shape = 1 if self.is_curve else max(4, int(height / coarser)), columns

        def design() -> Floats:
            down, across = ((np.arange(n) + 0.5) / n for n in self._shape)
            grid = np.meshgrid(slice_.axes[0].value(across), slice_.axes[1].value(1 - down))
            return context.model.preprocessor.design(slice_.rows_at(*(v.ravel() for v in grid)))

        grid = context.cached(("network grid", self._shape), slice_, design)
        self._outputs = network.predictor.outputs(grid)

    def of(self, layer: int, units: Sequence[int], height: int, width: int) -> Floats:
        values = self._scaled(layer, units, self._outputs[layer]).T.reshape(-1, *self._shape)
        pictures = resampled(values, height, width)
        if not self.is_curve or height < MIN_CURVE_HEIGHT:
            return pictures
        # The area between zero and the curve is filled.
        low = self._floor(layer)
        levels = (1 - (1 - low) * (np.arange(height) + 0.5) / height)[:, None]
        is_inside = (levels * pictures > 0) & (np.abs(levels) <= np.abs(pictures) + 0.5 / height)
        return np.where(is_inside, np.sign(pictures), 0)

    def meaning(self, layer: int) -> str:
        names = [axis.name for axis in self.slice.axes[:-1]]
        return " ".join(f"{arrow} {name}" for arrow, name in zip("→↑", names, strict=False))

    def points(self, layer: int, unit: int) -> tuple[Floats, Floats]:
        network, (across, up, *_) = self.network, self.slice.axes
        x, y = self.slice.positions(network.context.prepared.rows["train"][network.rows])
        if not self.is_curve or (layer == network.last and network.widths[-1] == 1):
            return across.fraction(x), up.fraction(y)
        own, low = self._scaled(layer, [unit], network.outputs[layer])[:, 0], self._floor(layer)
        return across.fraction(x), (own - low) / (1 - low)

    def _floor(self, layer: int) -> int:
        """Return the value at the foot of a curve's picture."""
        is_hidden = layer < self.network.last
        return 0 if is_hidden and self.network.activation(layer) in ("relu", "sigmoid") else -1

    def _scaled(self, layer: int, units: Sequence[int], outputs: Floats) -> Floats:
        """Bring outputs to the range from −1 to 1. Unbounded ones fill it, unit by unit."""
        activation, own = self.network.activation(layer), outputs[:, units]
        if activation == "softmax":
            probabilities: Floats = softmax(outputs.T).T[:, units]
            return probabilities / float(softmax(self._outputs[layer].T).max())
        if layer == self.network.last and activation == "sigmoid":
            return np.tanh(own / 2)  # 2p − 1
        if layer == self.network.last:
            return 2 * self.slice.axes[-1].fraction(own) - 1
        if activation in ("tanh", "sigmoid"):
            return own
        # The rows count too, so that a unit that is nearly flat over the slice looks so.
        both = self._outputs[layer][:, units], self.network.outputs[layer][:, units]
        reach = np.abs(np.vstack(both))
        scaled: Floats = own / np.maximum(reach.max(axis=0), np.finfo(float).tiny)
        return scaled


class ImageMaps(Maps):
    """A first layer's weights. For a deeper unit, how each pixel varies with its output."""

    def of(self, layer: int, units: Sequence[int], height: int, width: int) -> Floats:
        network = self.network
        if layer == 1:
            values = network.weights(1)[:, units].T
        else:
            outputs = network.outputs[layer][:, units]
            values = (outputs - outputs.mean(axis=0)).T @ network.design
        images = np.array([as_image(network.context, each) for each in values])
        images = _resized(_resized(images, height, 1), width, 2)
        largest = np.abs(images).max(axis=(1, 2), keepdims=True)
        scaled: Floats = images / np.maximum(largest, np.finfo(float).tiny)
        return scaled

    def meaning(self, layer: int) -> str:
        return "weights" if layer == 1 else "covariance with pixels"


def maps_of(network: NetworkReader, height: int, width: int) -> Maps:
    """Return the pictures that suit the data, with detail for up to so many pixels."""
    return ImageMaps(network) if network.reads_image else SliceMaps(network, height, width)


def _resized(images: Floats, size: int, axis: int) -> Floats:
    """Average the pixels that merge, and repeat those that grow."""
    starts = np.arange(size) * images.shape[axis] // size
    counts = np.maximum(np.diff(starts, append=images.shape[axis]), 1)
    means: Floats = np.add.reduceat(images, starts, axis) / counts.reshape(-1, *[1] * (2 - axis))
    return means


def _slice_of(context: ViewContext) -> FeatureSlice:
    """Return the fit's slice. If that has no columns, take the two that follow the target best."""
    if (own := feature_slice_of(context)).columns:
        return own

    def make() -> FeatureSlice:
        data = own.data.take(sample_rows(len(own.data), MAX_RANKING_ROWS))
        cells = np.where(np.isnan(data.X), own.fixed_values, data.X)
        cells = cells - cells.mean(axis=0)
        strengths = np.nan_to_num(np.abs((data.y - data.y.mean()) @ cells) / cells.std(axis=0))
        best = sorted(np.argsort(-strengths, kind="stable")[:2])
        options = replace(context.options, axes=tuple(data.columns[c].name for c in best))
        return feature_slice_of(replace(context, options=options, cache={}))

    return context.cached("network slice", None, make)

"""A model over two columns: shaded regions or contours, with its boundary, margins or splits."""

import math
from abc import abstractmethod
from functools import cached_property

import numpy as np

from fitscope.solvers.common.data import Floats, Ints
from fitscope.solvers.common.formatting import number
from fitscope.solvers.core.capabilities import HasMargin
from fitscope.solvers.core.contract import Prediction

from ...plots.braille import DOTS_ACROSS, DOTS_DOWN, packed
from ...plots.grids import edges, resampled
from ...plots.palette import DEPTHS
from ..formatting import class_label
from .crowding import Mask
from .equation import with_equation
from .form import Form
from .history import why_no_history
from .splits import Splits, splits_of

MAX_GRID_CELLS = 1_000_000  # points times terms
MAX_FINE_ROWS = 16  # a plot of up to so many rows is predicted at every row of dots
MIN_OUTSIDE_MARGIN = 0.04  # of the plot
CELLS_PER_POINT = 4  # with fewer, markers bury a second boundary
BANDS = 8
MAX_CONTOURED_CLASSES = 6


class _OverTwoColumns(Form):
    @cached_property
    def shape(self) -> tuple[int, int]:
        """The rows and columns of the grid, which is coarser for a model with many terms."""
        rows, columns = self.chart.pixel_shape
        rows *= 2 if self.chart.rows <= MAX_FINE_ROWS else 1
        n_values = len(self.context.model.preprocessor.terms) + self.slice.data.n_classes
        coarser = max(1, math.sqrt(rows * columns * n_values / MAX_GRID_CELLS))
        return max(4, int(rows / coarser)), max(4, int(columns / coarser))

    def rows(self) -> Floats:
        grid = np.meshgrid(*self.chart.grid(*self.shape))
        return self.slice.rows_at(*(values.ravel() for values in grid))

    @cached_property
    def splits(self) -> Splits | None:
        return splits_of(self.chart, self.context, self.slice)

    def line_cells(self, prediction: Prediction) -> Mask:
        if self.splits:
            return self.splits.cells(self.chart)
        shape = DOTS_DOWN * self.chart.rows, DOTS_ACROSS * self.chart.columns
        return packed(edges(self._levels(prediction, shape))) > 0

    @abstractmethod
    def _levels(self, prediction: Prediction, shape: tuple[int, int]) -> Ints:
        """Return the class or the band at each place on a grid of this shape."""


class Regions(_OverTwoColumns):
    """A classifier's regions, shaded more deeply where the model is more confident."""

    overlays = "history", "probabilities"

    def needs_dots(self, n_points: int) -> bool:
        has_more_lines = self._has_overlay() or any(trace.pinned for trace in self.context.traces)
        return has_more_lines and n_points > self.chart.rows * self.chart.columns / CELLS_PER_POINT

    def title(self, prediction: Prediction) -> str:
        return self.slice_title("Decision regions")

    def _levels(self, prediction: Prediction, shape: tuple[int, int]) -> Ints:
        classes: Ints = resampled(self._class_scores(prediction)[1], *shape).argmax(axis=0)
        return classes

    def draw_model(self, prediction: Prediction, *, among_dots: bool) -> None:
        chart, palette, predictor = self.chart, self.context.palette, self.context.model.predictor
        codes, scores = self._class_scores(prediction)
        ranked = resampled(scores, *chart.pixel_shape)
        if prediction.scores is not None and isinstance(predictor, HasMargin):
            depth = self._draw_margin(prediction.scores.reshape(self.shape) / predictor.margin())
        else:
            lead = np.ptp(np.sort(scores, axis=0)[-2:], axis=0) + (len(codes) == 1)
            depth = np.clip(resampled(lead, *chart.pixel_shape) * DEPTHS, 0, DEPTHS - 1).astype(
                np.int64
            )
        if self._has_overlay():
            depth = np.zeros_like(depth)  # thin lines need a plain ground
        shades = [palette.region(code, level) for code in codes for level in range(DEPTHS)]
        if not (among_dots and shades[0].texture):  # a pattern would pass for more dots
            chart.shade(ranked.argmax(axis=0) * DEPTHS + depth, shades)
        if self.splits:
            self.splits.draw(chart)
        else:
            chart.boundaries(scores, palette.strong)

    def draw_other(
        self, prediction: Prediction, style: str, label: str, *, dashed: bool = False
    ) -> None:
        self.chart.boundaries(self._class_scores(prediction)[1], style, label, dashed=dashed)

    def draw_probabilities(self, probabilities: Floats) -> None:
        """Draw labelled contours of the second class's probability, or of each of many."""
        chart, palette, names = self.chart, self.context.palette, self.slice.data.target.categories
        fields = probabilities.T.reshape(-1, *self.shape)
        if len(names) == 2:
            levels = (0.1, 0.3, 0.5, 0.7, 0.9) if chart.columns >= 50 else (0.1, 0.5, 0.9)
            texts = [f"{level:g}" for level in levels]
            label = f"P({class_label(1, self.slice.data.target)})"
            chart.contours(fields[1], levels, palette.muted, label, texts=texts)
            return
        for code, field in enumerate(fields[:MAX_CONTOURED_CLASSES]):
            chart.contours(field, (0.7, 0.9), palette.colour(code), texts=("0.7", "0.9"))
        chart.add_legend(palette.line_sample(), palette.muted, "P(class)")

    def _has_overlay(self) -> bool:
        """Return whether an overlay that applies adds lines to the regions."""
        chosen = self.context.options.overlays
        has_contours = "probabilities" in chosen and self.predict().probabilities is not None
        return has_contours or ("history" in chosen and not why_no_history(self.context))

    def _draw_margin(self, scores: Floats) -> Ints:
        """Draw the margin's edges, and return depths of shading that leave it as a pale street."""
        chart = self.chart
        outside = np.abs(resampled(scores, *chart.pixel_shape)) >= 1
        if outside.mean() < MIN_OUTSIDE_MARGIN:  # its edges would be specks around single points
            return np.ones(outside.shape, np.int64)
        chart.contours(scores, (-1, 1), chart.palette.muted, "margin", dashed=True)
        return outside * (DEPTHS - 1)

    def _class_scores(self, prediction: Prediction) -> tuple[list[int], Floats]:
        return class_scores(prediction, self.context.model.settings.threshold, self.shape)


def class_scores(
    prediction: Prediction, threshold: float, shape: tuple[int, int]
) -> tuple[list[int], Floats]:
    """Return the classes on a grid, each with a smooth score that peaks in its region."""
    codes = np.unique(prediction.values).astype(np.int64)
    if prediction.probabilities is not None and prediction.probabilities.shape[1] == 2:
        probability = prediction.probabilities[:, 1]
    elif prediction.scores is not None:
        probability = 0.5 + 0.5 * np.tanh(prediction.scores / 2)
    else:
        if prediction.probabilities is not None:
            scores = prediction.probabilities.T[codes]
        else:
            scores = (prediction.values == codes[:, None]).astype(np.float64)
        return codes.tolist(), scores.reshape(-1, *shape)
    # Each model has its own threshold, which lies between the two classes' probabilities.
    is_second = prediction.values == 1
    lowest, highest = (
        probability[~is_second].max(initial=0),
        probability[is_second].min(initial=1),
    )
    cut = np.clip(threshold, lowest, highest)
    # The small offset breaks a tie as the model did, so that rounding draws no edges in it.
    lead = (probability - cut + 1e-9 * (2 * prediction.values - 1)).reshape(shape)
    return [0, 1], np.array([-lead, lead])


class Contours(_OverTwoColumns):
    """A regression's predictions, shaded in bands."""

    overlays = ("truth",)

    def title(self, prediction: Prediction) -> str:
        subject = self.slice_title(f"Predicted {self.slice.data.target.name}")
        return with_equation(subject, self.context, self.width)

    def draw_model(self, prediction: Prediction, *, among_dots: bool) -> None:
        chart, palette, target = self.chart, self.context.palette, self.slice.axes[-1]
        shades = [palette.heat(band / (BANDS - 1)) for band in range(BANDS)]
        chart.shade(self._levels(prediction, chart.pixel_shape), shades)
        if self.splits:
            self.splits.draw(chart)
        else:
            step = number((target.high - target.low) / BANDS, 2) + " days" * target.dates
            chart.contours(
                self._heights(prediction), range(1, BANDS), palette.muted, f"every {step}"
            )

    def draw_other(
        self, prediction: Prediction, style: str, label: str, *, dashed: bool = False
    ) -> None:
        self.chart.contours(self._heights(prediction), range(1, BANDS), style, label, dashed=True)

    def _heights(self, prediction: Prediction) -> Floats:
        """Return the predictions on the grid, in bands from the bottom of the target's range."""
        return self.slice.axes[-1].fraction(prediction.values).reshape(self.shape) * BANDS

    def _levels(self, prediction: Prediction, shape: tuple[int, int]) -> Ints:
        heights = resampled(self._heights(prediction), *shape)
        return np.clip(heights, 0, BANDS - 1).astype(np.int64)

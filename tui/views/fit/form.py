"""What the forms of the fit share: a chart, and the rows at which they ask for predictions."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from typing import ClassVar

from fitscope.solvers.common.data import Floats
from fitscope.solvers.core.contract import Prediction

from ...plots.axis import Axis
from ...plots.chart import Chart
from ..captions import first_that_fits
from ..context import ViewContext
from .crowding import Mask
from .feature_slice import FeatureSlice
from .points import drawn_rows, named_classes
from .scatter import Scatter

MIN_HEIGHT_FOR_WHOLE_LEGEND = 20
MIN_ROWS_FOR_RESIDUALS = 20  # with fewer, most residuals are no longer than a marker


class Form(ABC):
    """One way to draw a fit. It draws the model in full, and any other model as a line."""

    overlays: ClassVar[tuple[str, ...]]
    """The overlays that apply to it."""

    def __init__(
        self,
        context: ViewContext,
        slice_: FeatureSlice,
        width: int,
        height: int,
        named: Sequence[str] = (),
    ) -> None:
        self.context, self.slice, self.width = context, slice_, width
        # A canvas keeps one row of legend, so that its plot does not move once it has a model.
        is_canvas = context.prepared.source.limits is not None
        named = () if is_canvas else [*_reserved_labels(context, slice_, height), *named]
        self.chart: Chart = context.chart(width, height, *self.axes(), named)

    @property
    def key(self) -> Hashable:
        """What `rows` depends on."""
        chart = self.chart
        return self.slice, chart.x, chart.y, chart.rows, chart.columns

    def axes(self) -> tuple[Axis, Axis]:
        return self.slice.axes[0], self.slice.axes[1]

    def predict(self) -> Prediction:
        """Predict `rows` with the model that is shown."""
        return self.context.predict("fit", self.key, self.rows)

    def scatter(self) -> Scatter:
        """Place the data's rows on the chart."""
        rows, _ = drawn_rows(self.chart, self.context)
        return Scatter(self.chart, self.context, self.slice, *self.slice.positions(rows))

    def needs_dots(self, n_points: int) -> bool:
        """Return whether so many markers would bury what is drawn beside the model."""
        has_residuals = (
            "residuals" in self.overlays and "residuals" in self.context.options.overlays
        )
        return has_residuals and self.chart.rows < MIN_ROWS_FOR_RESIDUALS

    def slice_title(self, subject: str) -> str:
        """Say if the plot is a slice, and where there is room, how many columns are held fixed."""
        whole = self.slice.title(subject)
        if whole == subject or self.context.options.is_panel:  # panels share one wide title
            return whole
        return first_that_fits(self.context, self.width, whole, f"{subject} (slice)")

    @abstractmethod
    def title(self, prediction: Prediction) -> str: ...

    @abstractmethod
    def rows(self) -> Floats:
        """Return the raw rows whose predictions are drawn."""

    @abstractmethod
    def line_cells(self, prediction: Prediction) -> Mask:
        """Mask the cells that the model's curve or boundary passes through, top row first."""

    @abstractmethod
    def draw_model(self, prediction: Prediction, *, among_dots: bool) -> None: ...

    @abstractmethod
    def draw_other(
        self, prediction: Prediction, style: str, label: str, *, dashed: bool = False
    ) -> None:
        """Draw the curve or the boundary of another model, beneath this one's."""


def _reserved_labels(context: ViewContext, slice_: FeatureSlice, height: int) -> list[str]:
    """List what the legend keeps room for. Training and painting must not move the axes."""
    labels = [*named_classes(slice_), *(trace.label for trace in context.traces if trace.pinned)]
    if height >= MIN_HEIGHT_FOR_WHOLE_LEGEND:
        labels += ["validation", "support", "margin", "previous run", *context.options.overlays]
    return labels

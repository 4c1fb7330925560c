"""The hidden pane: the rows as a hidden layer outputs them, over the later layers' regions."""

import math
from dataclasses import replace

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.neural.activations import ACTIVATIONS
from fitscope.solvers.runtime.blas import single_threaded_blas

from ...plots.axis import Axis, of_categories, spanning
from ...plots.chart import Chart
from ...plots.content import PaneContent
from ...plots.grids import resampled
from ...plots.text_layout import notice
from ..captions import first_that_fits
from ..context import ViewContext
from ..data.values import without_outliers
from ..network.reader import NetworkReader, network_of
from .hidden_groups import Groups, groups_of
from .hidden_plane import HiddenPlane, hidden_plane, later_sums, steady_axis

MAX_GRID_PRODUCTS = 5_000_000  # points times the later layers' weights
MAX_NAMED_GROUPS = 12
MIN_AGREEMENT = 0.9
HINT_WIDTH = 16  # which the app adds to the caption
BORDER = 0.01  # of an axis: a row so far past its end still lies in the last cell
JITTER = 0.3  # of the gap between two classes on a strip
CELLS_PER_MARKER = 1.5  # with fewer for each row, the rows are dots


@single_threaded_blas
def hidden_space_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    """Draw the training rows in a hidden layer's space, over the regions of the later layers."""
    network = network_of(context)
    if network is None or (reason := _why_not(network)):
        name = context.run.settings.model_spec.name
        reason = (
            reason
            if network
            else f"The model {name} has no hidden layer. Choose the model mlp to see one."
        )
        return notice("Hidden layer", reason, context.text_layout(width), height)
    layer, y = _chosen_layer(context, network), context.prepared.train.y[network.rows]
    plane = hidden_plane(context, network, layer, y)
    groups, n_units = groups_of(context, y), network.widths[layer]
    across, up = (_axis(context, network, plane, index, width) for index in (0, 1))
    x, heights = plane.points.T
    is_curve = n_units == 1 and not context.model.target.categories
    if n_units == 1:
        up, heights = _strip(context, y)
    agreement = _agreement(network, plane, groups)
    has_own_markers = groups.markers == context.model.target.categories
    named = () if is_curve or has_own_markers else groups.labels[:MAX_NAMED_GROUPS]
    chart = context.chart(width, height, across, up, named)

    if is_curve:
        grid = np.linspace(chart.x.low, chart.x.high, 2 * chart.columns)
        predicted = later_sums(network, plane, np.column_stack([grid, 0 * grid]))[:, 0]
        chart.line(grid, predicted, context.palette.strong, "predicted")
        chart.points(
            x,
            heights,
            _marker(context, chart, len(x), 0, context.palette.marker(0)),
            context.palette.accent,
            "train",
        )
    else:
        if _has_regions(context, agreement):
            _draw_regions(chart, network, plane, groups)
        _draw_rows(chart, context, groups, x, heights, is_named=not has_own_markers)
    offsets = np.abs([chart.x.fraction(x) - 0.5, chart.y.fraction(heights) - 0.5]).max(axis=0)
    if n_outside := np.count_nonzero(offsets > 0.5 + BORDER):
        chart.add_legend("", "", f"{n_outside:,} off the plot")
    content = chart.render(
        _title(context, network, plane, width),
        _caption(context, network, plane, groups, agreement, width),
    )
    if network.last <= 2:
        return content
    moves = {"left": (max(layer - 1, 1),), "right": (min(layer + 1, network.last - 1),)}
    items = tuple((each,) for each in range(1, network.last))
    return replace(content, items=items, moves=moves)


def _why_not(network: NetworkReader) -> str:
    if network.last == 1:
        return "This network has no hidden layer. Set model.hidden, for example to [4, 2]."
    if network.has_overflowed or max(np.abs(each).max() for each in network.outputs[1:]) > 1e150:
        return "The outputs have overflowed. Press 0 for the start, or lower the learning rate."
    return ""


def _chosen_layer(context: ViewContext, network: NetworkReader) -> int:
    """Take the selected layer, or the last of two units, or the last."""
    hidden, selected = range(1, network.last), context.options.selected
    if selected and selected[0] in hidden:
        return selected[0]
    return max(hidden, key=lambda layer: (network.widths[layer] == 2, layer))


def _axis(
    context: ViewContext, network: NetworkReader, plane: HiddenPlane, index: int, width: int
) -> Axis:
    layer, values = plane.layer, without_outliers(plane.points[:, index])
    if plane.shares is not None:
        share = f" ({plane.shares[index]:.0%}{' of the variance' * (not index)})"
        name = plane.names[index] + share * (width >= 60)
        return steady_axis(context, name, (layer, index), values)
    name = network.name(layer, index) if index < network.widths[layer] else ""
    if bounds := ACTIVATIONS[network.activation(layer)].bounds:
        return spanning(name, bounds)
    return steady_axis(context, name, (layer, index), values)


def _strip(context: ViewContext, y: Floats) -> tuple[Axis, Floats]:
    """Give the rows of a single unit their target as a height, spread a little within a class."""
    target = context.model.target.as_fitted
    if not target.categories:
        return spanning(target.name, y, pad=0.04), y
    jitter = np.random.default_rng(0).uniform(-JITTER, JITTER, len(y))
    return of_categories(target.name, target.categories), y + jitter


def _agreement(network: NetworkReader, plane: HiddenPlane, groups: Groups) -> float | None:
    """Return the fraction of the rows that lie in their prediction's region, if any may not."""
    if plane.is_exact:
        return None
    sums = network.outputs[-1], later_sums(network, plane, plane.points)
    real, on_plane = (groups.scores(each).argmax(axis=0) for each in sums)
    return float(np.mean(real == on_plane))


def _has_regions(context: ViewContext, agreement: float | None) -> bool:
    """Regions that are wrong for many rows would mislead. Once drawn they stay a little longer."""
    last = context.cached("hidden regions", None, lambda: [False])
    last[0] = agreement is None or agreement >= MIN_AGREEMENT - 0.1 * last[0]
    return last[0]


def _draw_regions(chart: Chart, network: NetworkReader, plane: HiddenPlane, groups: Groups) -> None:
    palette, later = chart.palette, network.layers[plane.layer :]
    per_point = sum(each.weights.size for each in later[1:]) + 30 * sum(
        network.widths[plane.layer + 1 :]
    )
    rows, columns = chart.pixel_shape
    coarser = max(1, math.sqrt(rows * columns * per_point / MAX_GRID_PRODUCTS))
    shape = max(4, int(rows / coarser)), max(4, int(columns / coarser))
    points = np.column_stack([values.ravel() for values in np.meshgrid(*chart.grid(*shape))])
    scores = groups.scores(later_sums(network, plane, points)).reshape(-1, *shape)
    shades = [palette.region(group, 0) for group in groups.predicted.tolist()]
    chart.shade(resampled(scores, rows, columns).argmax(axis=0), shades)
    chart.boundaries(scores, palette.strong)


def _marker(context: ViewContext, chart: Chart, n_points: int, group: int, marker: str) -> str:
    """Return the group's marker; or in a crowd a dot, which needs a shape if it has no colour."""
    palette, style = context.palette, context.options.points
    is_crowd = n_points * CELLS_PER_MARKER > chart.rows * chart.columns
    if style == "markers" or (style == "auto" and not is_crowd):
        return marker
    return palette.small_marker(group) if palette.terminal.colours == "none" else ""


def _draw_rows(
    chart: Chart, context: ViewContext, groups: Groups, x: Floats, y: Floats, *, is_named: bool
) -> None:
    palette, is_hidden = context.palette, context.options.points == "hidden"
    majority = chart.majority(x, y, groups.of_rows)
    for group in np.unique(groups.of_rows).tolist():
        marker = _marker(context, chart, len(x), group, groups.markers[group])
        own = (groups.of_rows == group) & (majority | (not marker)) & (not is_hidden)
        label = groups.labels[group] * (is_named or not marker)
        chart.points(x[own], y[own], marker, palette.colour(group), label)
    chart.add_legend("", "", "points hidden" * is_hidden)


def _title(context: ViewContext, network: NetworkReader, plane: HiddenPlane, width: int) -> str:
    n_units, name = network.widths[plane.layer], f"layer {plane.layer}"
    titles = [f"The rows as hidden {name} sees them", f"Hidden {name}"]
    if n_units > 2:
        how = f"{'a projection' if plane.is_exact else 'principal components'} of {n_units:,} units"
        titles[:1] = f"{titles[0]}: {how}", f"{titles[1]}: {how}", f"{titles[1]}, projected"
    return first_that_fits(context, width, *titles)


def _caption(
    context: ViewContext,
    network: NetworkReader,
    plane: HiddenPlane,
    groups: Groups,
    agreement: float | None,
    width: int,
) -> str:
    """Say how well the network sorts the rows, and what a projection loses."""
    real = groups.predicted[groups.scores(network.outputs[-1]).argmax(axis=0)]
    n_rows, n_all = len(real), len(context.prepared.train)
    rows = f"{n_rows:,}{f' of {n_all:,}' * (n_rows < n_all)} training rows"
    if context.is_untrained:
        return rows
    right = f"{np.mean(real == groups.of_rows):.0%}"
    right += " correct" if context.model.target.categories else " in the right third"
    notes = []
    if not np.ptp(plane.points, axis=0).any():
        notes = ["every row is at the same point", "all at one point"]
    elif agreement is not None and _has_regions(context, agreement):
        notes = [
            f"the regions hold for {agreement:.0%} of the rows",
            f"regions hold for {agreement:.0%}",
        ]
    elif agreement is not None:
        notes = ["the boundaries need more dimensions", "no boundary in 2D"]
    texts = [
        " · ".join(filter(None, (figures, note)))
        for note in notes or [""]
        for figures in (f"{rows}, {right}", right)
    ]
    return first_that_fits(
        context, width - HINT_WIDTH * (not context.options.is_panel), *texts, right
    )

"""The attack on the fit, with a close-up or a table of its changes beside it."""

from dataclasses import replace

import numpy as np

from fitscope.solvers.common.data import Floats

from ...plots.chart import Chart
from ...plots.content import PaneContent, Row
from ...plots.legend import legend_rows
from ...plots.marks import LegendEntry
from ...plots.text_layout import GAP, beside
from ..context import ViewContext
from ..fit.crowding import cells_at
from ..fit.feature_slice import FeatureSlice, feature_slice_of
from ..fit.pane import fit_pane
from ..fit.points import named_classes
from . import wording
from .changes import changes_table
from .close_up import close_up, has_close_up
from .curve import CURVE_HEIGHT, accuracy_curve
from .marks import BALL, FLIPS_LABEL, flips_marker, mark_attack, mark_flipped
from .state import Evasion

MIN_WIDTH_FOR_SIDE = 64
SIDE_FRACTION = 0.38
MIN_HEIGHT_FOR_CURVE = 27
MIN_HEIGHT_FOR_TWO_LEGEND_ROWS = 16


def attack_on_fit(
    context: ViewContext, evasion: Evasion, progress: float, width: int, height: int
) -> PaneContent:
    """Draw the fit with the attack. Its legend spans the pane, since the plot is narrow."""
    layout, slice_ = context.text_layout(width), _slice_through(context, evasion)
    has_side = width >= MIN_WIDTH_FOR_SIDE and len(evasion.x) > 1
    side_width = round(SIDE_FRACTION * width) * has_side
    plot_width, top = width - (side_width + GAP) * has_side, 1
    top += height >= MIN_HEIGHT_FOR_TWO_LEGEND_ROWS
    plot = attacked_plot(context, evasion, progress, plot_width, height - top)
    rows, charts = list(plot.rows), plot.charts[0]
    if has_side:
        sides = _sides(context, evasion, slice_, progress, side_width, height - top)
        side_rows = [
            row for side in sides for row in (_heading(context, side, side_width), *side.rows)
        ]
        rows = beside(rows, side_rows, plot_width)
        charts = (replace(charts[0], title=""), *sides[0].charts[0])
    legend = attack_first(plot.legend, slice_, with_notes=top > 1)
    y_name = layout.truncate(charts[0].y.name, width // 4)
    nearest = evasion.own_path.nearest if evasion.own_path else None
    return PaneContent(
        wording.title(context, evasion, nearest, width),
        tuple([*legend_rows(y_name, legend, layout, top), *rows][: max(height, 0)]),
        plot.region and replace(plot.region, top=plot.region.top + top),
        caption=wording.caption(context, evasion, width, f" ({flips_marker(context.palette)})"),
        cursor=plot.cursor and (plot.cursor[0], plot.cursor[1] + top),
        charts=(charts,),
        legend=legend,
    )


def attacked_plot(
    context: ViewContext, evasion: Evasion, progress: float, width: int, height: int
) -> PaneContent:
    """Draw the fit through the attacked point, with its marks and with no legend."""
    slice_, unit = _slice_through(context, evasion), evasion.attacks.attacker.threat.unit
    origin, cursors = _position(context, evasion, slice_), []

    def place(deltas: Floats) -> tuple[Floats, Floats]:
        moves = np.zeros((2, len(deltas)))
        moves[: len(slice_.columns)] = (deltas * unit)[:, slice_.columns].T
        return origin[0] + moves[0], origin[1] + moves[1]

    def annotate(chart: Chart, *_: object) -> None:
        if context.options.points != "hidden":
            mark_flipped(chart, evasion, slice_, place)
        mark_attack(chart, evasion, slice_.columns, place, progress)
        cursors.append(cells_at(chart, *place(np.zeros((1, len(unit))))))

    # As dots, the other rows leave the ball and the flipped rows in sight.
    points = "dots" if context.options.points == "auto" else context.options.points
    panel = replace(context, options=replace(context.options, is_panel=True, points=points))
    plot = fit_pane(panel, width, height, annotate, plain_rows=points == "dots", slice_=slice_)
    (row,), (column,), (is_inside,) = cursors[0]
    cursor = (plot.region.left + int(column), int(row)) if plot.region and is_inside else None
    return replace(plot, legend=plot.charts[0][0].legend, cursor=cursor)


def attack_first(
    legend: tuple[LegendEntry, ...], slice_: FeatureSlice, *, with_notes: bool
) -> tuple[LegendEntry, ...]:
    """Put the attack's entries first, and the classes next, since the last may not fit."""
    start = next((i for i, entry in enumerate(legend) if entry.label in (FLIPS_LABEL, BALL)), 0)
    classes = [entry for entry in legend[:start] if entry.label in named_classes(slice_)]
    own = sorted(legend[start:], key=lambda entry: len(entry.sample))
    markers = [entry for entry in own if len(entry.sample) == 1][::-1]
    ordered = dict.fromkeys([*markers, *classes, *own, *legend])
    return tuple(entry for entry in ordered if entry.sample or with_notes)


def _slice_through(context: ViewContext, evasion: Evasion) -> FeatureSlice:
    """Hold the other features at the attacked point's values, so that it lies in the slice."""
    usual = feature_slice_of(context)
    others = np.delete(evasion.x, usual.columns).tobytes()
    return context.cached(
        "slice through", (usual, others), lambda: replace(usual, fixed_values=evasion.x)
    )


def _position(context: ViewContext, evasion: Evasion, slice_: FeatureSlice) -> tuple[float, float]:
    if evasion.row is not None:
        x, y = slice_.positions(np.array([evasion.row]))
        return x[0], y[0]
    first, *second = evasion.x[list(slice_.columns)]
    if second:
        return first, second[0]
    code = context.model.predict_encoded(evasion.x[None]).values[0]
    return first, code / max(slice_.data.n_classes - 1, 1)


def _sides(
    context: ViewContext,
    evasion: Evasion,
    slice_: FeatureSlice,
    progress: float,
    width: int,
    height: int,
) -> list[PaneContent]:
    """Draw what goes beside the fit, one under another. Each leaves a row for its heading."""
    has_curve = height >= MIN_HEIGHT_FOR_CURVE and not context.options.terminal.is_figure
    room = height - 1 - (CURVE_HEIGHT + 1) * has_curve
    if has_close_up(evasion, slice_):
        first = close_up(context, evasion, slice_, progress, width, room)
    else:
        first = changes_table(context, evasion, slice_, width, room)
    rest = min(height - len(first.rows) - 2, 2 * CURVE_HEIGHT)
    return [first, accuracy_curve(context, evasion, width, rest)] if has_curve else [first]


def _heading(context: ViewContext, content: PaneContent, width: int) -> Row:
    return ((context.text_layout(width).truncate(content.title, width), "bold"),)

"""The gradients pane: the size of the gradient in each layer, on a log scale."""

from dataclasses import replace

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.common.formatting import number, times
from fitscope.solvers.runtime.blas import single_threaded_blas

from ...plots.axis import of_categories
from ...plots.chart import Chart
from ...plots.content import PaneContent
from ...plots.text_layout import notice
from ..captions import first_that_fits
from ..context import Trace, ViewContext
from ..network.reader import NetworkReader, network_of
from ..traces import styled_traces, trace_marker
from .gradient_sizes import size_axis, start_sizes, trace_sizes

HEADROOM = 0.1  # of the axis, for the counts of units
MAX_BAR_WIDTH = 14  # in columns


@single_threaded_blas
def gradients_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    """Draw a bar for each layer, with the start's sizes and those of other runs."""
    if (network := network_of(context)) is None:
        name = context.run.settings.model_spec.name
        message = f"The model {name} has no layers. Choose the model mlp to see their gradients."
        return notice("Gradients", message, context.text_layout(width), height)
    palette, others = context.palette, _others(context, network)
    now = np.array([layer.gradient_size for layer in network.statistics])
    start = start_sizes(context, network) if context.model.steps else None
    depth = max([len(now), *map(len, others.values())])
    marked = [*others.values(), *([] if start is None else [start])]
    y = size_axis(context, network, [now, *marked])
    room = HEADROOM * (y.high - y.low)
    y = replace(y, low=y.low - room / 4, high=y.high + room)
    x = of_categories("layer" * (width >= 50), (*(f"h{layer}" for layer in range(1, depth)), "out"))
    label = "last finite" if context.model.status == "diverged" else "now"
    named = [label, "start", *(trace.label for trace in others if trace.pinned)]
    chart = context.chart(width, height, x, y, named)

    places = _places(len(now), depth)
    _draw_bars(chart, places, now, "start" if context.is_untrained else label)
    if start is not None:
        ring = palette.marker(0, hollow=True)
        _draw_marks(chart, places, start, ring, palette.strong, "start", side=-1)
    for style, trace in styled_traces(context, list(others)):
        marker = trace_marker(context, trace)
        style = style if trace.pinned else palette.muted
        _draw_marks(
            chart,
            _places(len(others[trace]), depth),
            others[trace],
            marker,
            style,
            trace.label,
            side=1,
        )
    _write_sizes(chart, places, now, [each for each in marked if len(each) == len(now)])
    _write_faults(chart, places, network)
    titles = ["Gradient size by layer, log scale", "Gradients, log scale", "Gradients"]
    if len(network.rows) < (n_rows := len(context.prepared.train)):
        titles.insert(0, f"{titles[0]}: {len(network.rows):,} of {n_rows:,} rows")
    return chart.render(
        first_that_fits(context, width, *titles), _caption(context, network, now, width)
    )


def layer_readout(context: ViewContext, x: float) -> str:
    """Give the figures of the layer at a place on the horizontal axis."""
    if (network := network_of(context)) is None:
        return ""
    n_layers = len(network.statistics)
    depth = max([n_layers, *map(len, _others(context, network).values())])
    index = int(np.abs(_places(n_layers, depth) - x).argmin())
    layer, start = network.statistics[index], start_sizes(context, network)
    parts = [
        f"{'out' if index == n_layers - 1 else f'h{index + 1}'}: {number(layer.gradient_size, 3)}"
    ]
    parts += [] if start is None else [f"{number(start[index], 3)} at the start"]
    return ", ".join([*parts, *filter(None, [_faults(network, slice(index, index + 1), "units ")])])


def _others(context: ViewContext, network: NetworkReader) -> dict[Trace, Floats]:
    """Return the pinned networks' sizes, and the previous one's if it needs no more layers."""
    traces = () if context.is_untrained else context.traces
    found = {trace: trace_sizes(context, trace, len(network.rows)) for trace in traces}
    return {
        trace: sizes
        for trace, sizes in found.items()
        if sizes is not None and (trace.pinned or len(sizes) <= len(network.statistics))
    }


def _places(n_layers: int, depth: int) -> Floats:
    """Every network's output is at the right, however many layers it has."""
    return np.append(np.arange(n_layers - 1.0), depth - 1)


def _spacing(chart: Chart) -> float:
    """Return the number of columns from one layer to the next."""
    return (chart.columns - 1) / (chart.x.high - chart.x.low)


def _half_width(chart: Chart) -> float:
    """Make a bar an odd number of columns wide, so that it is centred on its tick."""
    spacing = _spacing(chart)
    return (
        0.5
        if spacing < 2
        else (max(min(0.61 * spacing, MAX_BAR_WIDTH) - 1, 0) // 2 + 0.5) / spacing
    )


def _draw_bars(chart: Chart, places: Floats, sizes: Floats, label: str) -> None:
    palette, half = chart.palette, _half_width(chart)
    bottom, top = chart.y.value(-0.5 / (chart.rows - 1)), chart.y.value(1 - 1.5 / (chart.rows - 1))
    for chosen, heights, style, name in (
        (np.isfinite(sizes) & (sizes > 0), sizes, palette.faded(0, 0.8), label),
        (~np.isfinite(sizes), np.full(len(sizes), top), palette.bad, "overflowed"),
    ):
        if chosen.any():
            edges = np.column_stack([np.full(chosen.sum(), bottom), heights[chosen]])
            chart.bars(places[chosen, None] + [-half, half], edges, style, name)


def _draw_marks(
    chart: Chart, places: Floats, sizes: Floats, marker: str, style: str, label: str, *, side: int
) -> None:
    """Mark sizes on one side of the bars, or over them if there is no gap."""
    spacing = _spacing(chart)
    shift = side * (_half_width(chart) + 0.5 / spacing) * (spacing >= 2)
    chart.points(places + shift, sizes, marker if spacing >= 1.5 else "", style, label)


def _write_sizes(chart: Chart, places: Floats, sizes: Floats, marked: list[Floats]) -> None:
    """Write each size above its bar, if they all have the room. A zero has no bar."""
    palette, row = chart.palette, 1 / (chart.rows - 1)
    names = {"inf": palette.symbol("∞", "inf"), "nan": "NaN"}
    texts = [names.get(text := number(size, 2), text) for size in sizes]
    if max(map(len, texts)) >= _spacing(chart):
        texts = [names.get(text := number(size, 1), text) for size in sizes]
    has_room = max(map(len, texts)) + 1 <= _spacing(chart)
    rows = np.floor(np.nan_to_num(chart.y.fraction(sizes), nan=1, posinf=1, neginf=-1) / row + 1.25)
    is_wide = (
        np.array([len(text) for text in texts]) > 2 * _half_width(chart) * _spacing(chart) + 0.1
    )
    for _ in marked:  # a number must not cover a mark
        rows += is_wide & (rows == np.round(chart.y.fraction(marked) / row)).any(axis=0)
    for place, size, text, level in zip(places, sizes, texts, rows, strict=True):
        if has_room or size == 0:
            height = chart.y.value(np.clip(level * row, 0, 1))
            chart.text(place, height, text, palette.strong if size else palette.bad, align="centre")


def _write_faults(chart: Chart, places: Floats, network: NetworkReader) -> None:
    """Count each layer's dead or saturated units along the top, as fully as the room allows."""
    layers, style = network.statistics, f"bold {chart.palette.warning}"
    counts = [int((layer.dead | layer.saturated).sum()) for layer in layers]
    if network.has_overflowed or not any(counts):
        return
    word = "dead" if any(layer.dead.any() for layer in layers) else "saturated"
    cross = chart.palette.symbol("×", "x")
    forms = [f"{{}}/{{}} {word}", f"{{}} {word}", "{}/{}", "{}", cross]
    faulty = [
        (at, n, len(layer.dead)) for at, n, layer in zip(places, counts, layers, strict=True) if n
    ]
    form = next(
        (
            f
            for f in forms
            if all(len(f.format(*each[1:])) + 1 <= _spacing(chart) for each in faulty)
        ),
        cross,
    )
    for place, n_faulty, n_units in faulty:
        chart.text(place, chart.y.value(1), form.format(n_faulty, n_units), style, align="centre")
    chart.add_legend("", "", f"top row: {word} units" * (word not in form))


def _faults(network: NetworkReader, layers: slice, noun: str = "") -> str:
    hidden = network.statistics[:-1][layers]
    dead, saturated = sum(s.dead.sum() for s in hidden), sum(s.saturated.sum() for s in hidden)
    if network.has_overflowed or not (dead or saturated):
        return ""
    n_units = sum(len(layer.dead) for layer in hidden)
    return f"{dead or saturated:,} of {n_units:,} {noun}{'dead' if dead else 'saturated'}"


def _caption(context: ViewContext, network: NetworkReader, sizes: Floats, width: int) -> str:
    first, last = sizes[0], sizes[-1]
    if not np.isfinite(sizes).all():
        ratios = ["the gradient has overflowed", "overflowed"]
    elif len(sizes) == 1:
        ratios = [f"out {number(last, 3)}, and there is no hidden layer", f"out {number(last, 3)}"]
    elif not (first and last):
        name = "h1" if last else "the output"
        ratios = [f"no gradient reaches {name}", f"{name}'s gradient is 0"]
    else:
        factor = times(max(first, last) / min(first, last))
        ratios = [f"h1's gradient is {factor} the output's", f"h1 is {factor} larger"]
        if factor == "1 times":
            ratios = ["h1's gradient is as large as the output's"]
        elif first < last:
            ratios = [
                f"h1's gradient is {factor} smaller than the output's",
                f"h1 is {factor} smaller",
            ]
        ratios.append(f"h1/out {number(first / last, 2)}")
    faults = _faults(network, slice(None), "units "), _faults(network, slice(None))
    both = [f"{ratio} · {fault}" for ratio in ratios for fault in faults if fault]
    return first_that_fits(context, width, *both, *ratios)

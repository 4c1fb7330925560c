"""A network as a diagram: a map of each unit, the edges between them, and each layer's gradient."""

import math
from collections.abc import Sequence

import numpy as np
from rich.cells import cell_len

from fitscope.solvers.common.formatting import number

from ...plots.content import PaneContent, Span
from .choice import Choice, choice_of, moves_from
from .columns import Column, body_rows, lay_out
from .diagram import NetworkDiagram, has_shading, neutral
from .edges import draw_edges
from .maps import Maps, maps_of
from .placement import MIN_WIDTH_FOR_ROWS, Place
from .reader import NetworkReader

MIN_DECADES = 3  # that the gradients' bars span
MAX_LISTED_LAYERS = 8
HEADING_WIDTH = 9
MIN_WIDTH_FOR_NOTES, HINT_WIDTH = 60, 26


def network_pane(network: NetworkReader, width: int, height: int) -> PaneContent:
    """Draw the network, or as much of it as fits around the chosen unit or edge."""
    diagram, choice = NetworkDiagram(network.context, width, height), choice_of(network)
    columns = lay_out(network, choice, width, height)
    size = max(column.stack.width for column in columns)
    maps = maps_of(network, size, size)
    for column in columns:
        _draw_units(diagram, maps, column, choice)
    rows = body_rows(height)
    if rows.start:
        is_tight = width < HEADING_WIDTH * len(columns)
        _write_row(diagram, 0, columns, [_headings(network, c, is_tight) for c in columns])
    _write_row(diagram, rows.stop - 1, columns, [_pages(diagram, network, c) for c in columns])
    _write_row(diagram, rows.stop, columns, _gradients(diagram, network, columns))
    is_partial = draw_edges(diagram, network, columns, choice)
    title, caption = _title(network, columns, is_partial, width), _caption(diagram, maps, columns)
    return diagram.render(title, caption, moves=moves_from(network, choice))


def _title(network: NetworkReader, columns: Sequence[Column], is_partial: bool, width: int) -> str:
    first, last = columns[0].layer, columns[-1].layer
    widths = "-".join(map(str, network.widths))
    title = f"Network {widths}" if len(network.widths) <= MAX_LISTED_LAYERS else "Network"
    parts = [title, *[network.activation(1)] * (network.last > 1)]
    if (first, last) != (network.first, network.last):
        parts += _layers_shown(max(first, 1), min(last, network.last - 1), network.last - 1)
    if network.has_overflowed:
        parts.append("overflowed")
    elif network.context.model.status == "diverged":  # a step that overflows is taken back
        parts.append("last finite weights")
    parts += ["strongest edges" if width >= MIN_WIDTH_FOR_NOTES else "top edges"] * is_partial
    if len(", ".join(parts)) > width - 2 and network.last > 1:
        del parts[1]
    return ", ".join(parts)


def _layers_shown(first: int, last: int, n_hidden: int) -> list[str]:
    if first > last:
        return []
    return [f"{f'layers {first}–{last}' if first < last else f'layer {first}'} of {n_hidden}"]


def _draw_units(diagram: NetworkDiagram, maps: Maps, column: Column, choice: Choice | None) -> None:
    layer, stack, palette = column.layer, column.stack, diagram.palette
    pictures = maps.of(layer, column.units, stack.height, stack.width)
    for index, (unit, place) in enumerate(zip(column.units, column.places, strict=True)):
        fault = maps.network.fault(layer, unit)
        if stack.width == 1:
            diagram.text(
                place.left, place.rows.start, palette.marker(0, hollow=True), palette.muted
            )
        elif stack.width >= MIN_WIDTH_FOR_ROWS:
            diagram.map_with_rows(place, maps, layer, unit)
        elif not fault or place.height > 2:  # the word would cover a lower map
            diagram.picture(place, pictures[index])
        if fault:
            _mark_fault(diagram, place, fault)
        if is_chosen := choice is not None and choice.item == (layer, unit):
            _mark_chosen(diagram, place)
        if column.names:
            _draw_name(diagram, column, place, column.names[index], "bold" * is_chosen)
        diagram.target(place.left, place.rows.start, place.width, len(place.rows), (layer, unit))


def _draw_name(
    diagram: NetworkDiagram, column: Column, place: Place, name: str, style: str
) -> None:
    """Write a name outside the layer. A line leads to it past the other lane."""
    if column.layer:
        row, ends = math.floor(place.exit + 0.5), (place.left + place.width, column.right + 1)
        diagram.text(column.right + 2, row, name, style)
    else:
        row, ends = math.floor(place.entry + 0.5), (column.left - 1, place.left - 1)
        diagram.text(column.left - 2, row, name, style, "right")
    if ends[0] < ends[1]:
        diagram.lines([[(end, row) for end in ends]], diagram.palette.faint)


def _mark_fault(diagram: NetworkDiagram, place: Place, fault: str) -> None:
    """Write on a dead unit's flat map, or along the foot of a saturated one's."""
    palette, middle = diagram.palette, (place.top + place.height // 2) // 2
    word = fault if place.width >= len(fault) else "sat"
    style = palette.bad if fault == "dead" else palette.strong
    row = place.rows[-1] if place.height > 2 and fault != "dead" else middle
    ground = f" on {neutral(palette)}" if has_shading(palette) and place.height > 2 else ""
    diagram.text(place.left, row, word.center(place.width), style + ground)


def _mark_chosen(diagram: NetworkDiagram, place: Place) -> None:
    sides = (place.left - 1, "▐", "["), (place.left + place.width, "▌", "]")
    for column, *marks in sides:
        lines = [diagram.palette.symbol(*marks)] * len(place.rows)
        diagram.text(column, place.rows.start, lines, diagram.palette.strong)


def _write_row(
    diagram: NetworkDiagram, row: int, columns: Sequence[Column], texts: Sequence[Sequence[Span]]
) -> None:
    """Centre on each layer the first of its texts that stays clear of the neighbours'."""
    centres = [(column.left + column.right + 1) / 2 for column in columns]
    free = 0
    for index, (centre, wordings) in enumerate(zip(centres, texts, strict=True)):
        limit = diagram.width
        if index + 1 < len(columns) and texts[index + 1]:
            limit = int((columns[index].right + 1 + columns[index + 1].left) / 2)
        for text, style in wordings:
            size = cell_len(diagram.layout.text(text))
            start = max(free, min(math.ceil(centre - size / 2 - 0.25), limit - size))
            if start + size <= limit:
                diagram.text(start, row, text, style)
                free = start + size + 1
                break


def _headings(network: NetworkReader, column: Column, is_tight: bool) -> list[Span]:
    layer, palette = column.layer, network.context.palette
    if layer in (0, network.last):
        name = ("output" if layer else "input") + "s" * (network.widths[layer] > 1)
        return [(name, palette.muted), ("out" if layer else "in", palette.muted)]
    headings = [(f"layer {layer}", palette.muted), (f"h{layer}", palette.muted)][is_tight:]
    found = network.statistics[layer - 1]
    if not network.has_overflowed and (n_faulty := int((found.dead | found.saturated).sum())):
        word, short = ("dead", "dead") if found.dead.any() else ("saturated", "sat")
        counted = f"layer {layer}: {n_faulty} {word}", f"h{layer}: {n_faulty} {short}"
        is_paged = len(column.units) < network.widths[layer]  # else the marks are all in sight
        return [*((text, palette.warning) for text in counted[: 1 + is_paged]), *headings]
    return headings


def _pages(diagram: NetworkDiagram, network: NetworkReader, column: Column) -> list[Span]:
    """Say which units of a long layer are shown. A click there turns the page."""
    units, n_units = column.units, network.widths[column.layer]
    if len(units) == n_units:
        return []
    row = body_rows(diagram.height).stop - 1
    diagram.target(column.left, row, column.stack.columns, 1, (column.layer, units.stop % n_units))
    shown = f"{units.start + 1}–{units.stop}" if len(units) > 1 else str(units.stop)
    wordings = f"{shown} of {n_units}", f"{shown}/{n_units}", f"+{n_units - len(units)}"
    return [(text, diagram.palette.muted) for text in wordings]


def _gradients(
    diagram: NetworkDiagram, network: NetworkReader, columns: Sequence[Column]
) -> list[list[Span]]:
    """Give each layer a bar, on a log scale that all share, and a number."""
    sizes = np.array([found.gradient_size for found in network.statistics])
    logs = np.log10(sizes[np.isfinite(sizes) & (sizes > 0)])
    top, span = (logs.max(), max(np.ptp(logs), MIN_DECADES)) if len(logs) else (0, 1)
    bars, texts = diagram.palette.symbol("▁▂▃▄▅▆▇", "_..::|#"), []
    for column in columns:
        if not column.layer:
            texts.append([(word, diagram.palette.muted) for word in ("gradient", "grad")])
            continue
        size = sizes[column.layer - 1]
        level = np.clip(np.nan_to_num(1 + (np.log10(size) - top) / span), 0, 1)
        bar, short = bars[round(level * (len(bars) - 1))], number(size, 1)
        wordings = [f"{bar} {number(size, 2)}", f"{bar} {short}", bar + short, bar]
        if column is columns[0]:
            wordings = [f"gradient {wordings[0]}", f"grad {wordings[1]}", *wordings]
        texts.append([(text, "") for text in wordings])
    return texts


def _caption(diagram: NetworkDiagram, maps: Maps, columns: Sequence[Column]) -> str:
    """Say how to read the diagram, in as many notes as leave room for the app's hint."""
    is_tinted = has_shading(diagram.palette) and diagram.width >= MIN_WIDTH_FOR_NOTES
    meanings = dict.fromkeys(maps.meaning(column.layer) for column in columns)
    notes = [
        "+ solid orange, − dashed blue" if is_tinted else "+ solid, − dashed",
        f"maps: {', then '.join(meanings)}",
    ]
    if len(maps.network.context.prepared.train.columns) > 2:  # nothing else says what a map shows
        notes.reverse()
    notes = ["bars: gradient"] * (columns[0].layer > maps.network.first) + notes
    notes += ["thick is large"]
    while len(notes) > 1 and cell_len(" · ".join(notes)) > diagram.width - HINT_WIDTH:
        notes.pop()
    caption = " · ".join(notes)
    return caption.removeprefix("maps: ") if cell_len(caption) > diagram.width - 4 else caption

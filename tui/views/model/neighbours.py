"""A query's nearest neighbours: listed with their vote, and joined to it on the fit."""

import numpy as np

from fitscope.solvers.common.data import Column
from fitscope.solvers.common.formatting import count, number
from fitscope.solvers.core.capabilities import HasNeighbours

from ...plots.chart import Chart
from ...plots.content import PaneContent, Row, Span
from ..context import ViewContext
from ..fit.feature_slice import FeatureSlice, feature_slice_of
from ..formatting import cell_text
from .bars import Bar, draw_bars
from .diagram import Diagram
from .marking import mark_rows, marked_class, marked_rows, positions
from .neighbour_search import Query, distance_shares, query_of
from .paging import chosen_index, page_items

MAX_JOINED, MAX_VOTES = 100, 3
ENTRY_WIDTH, SHORT_ENTRY_WIDTH = 34, 11


def neighbours_pane(
    context: ViewContext, predictor: HasNeighbours, width: int, height: int
) -> PaneContent:
    """Show the vote, each neighbour's distance, and each feature's share of those distances."""
    diagram, query = Diagram(context, width, height), query_of(context, predictor)
    n_found, n_terms = len(query.found.rows), len(query.design)
    if not n_found:
        diagram.paragraph(0, "No neighbours vote yet. Each step of training adds one.")
        return diagram.render("Neighbours")
    slice_ = feature_slice_of(context)
    columns = [(query.row[0, c], slice_.data.columns[c]) for c in slice_.columns]
    place = ", ".join(f"{column.name} {_value(value, column)}" for value, column in columns)
    header = [
        ((f"{_query_marker(context)} {place or 'a held-out row'}", "bold"),),
        *_vote(context, query),
    ]
    for row, spans in enumerate(header):
        diagram.spans(0, row, spans)
    gap = int(height > 13)
    top = len(header) + gap
    for_shares = (1 + gap + min(n_terms, max(3, (height - top) // 3))) * (n_terms > 1)
    row, n_pages = _draw_list(diagram, context, query, top, height - top - for_shares - 1)
    if for_shares:
        _draw_shares(diagram, context, query, row + gap)
    n_fixed = len(slice_.data.columns) - len(columns) if columns else 0
    caption = f"{count(n_fixed, 'other feature')} held fixed" * bool(n_fixed)
    return diagram.render(count(n_found, "nearest neighbour"), caption, page_items(n_pages))


def _value(value: float, column: Column) -> str:
    return cell_text(value, column) if column.categories else number(value, 3)


def _query_marker(context: ViewContext) -> str:
    return context.palette.symbol("✚", "+")


def _vote(context: ViewContext, query: Query) -> list[Row]:
    """Give the model's own prediction and its shares of the vote, which may be weighted."""
    model, palette = context.model, context.palette
    prediction = model.predict_design(query.design[None])
    if prediction.probabilities is None:
        mean = "geometric mean" if model.target.fit_log else "mean"
        return [((f"Predicts their {mean}, {number(prediction.values[0])}", ""),)]
    shares, winner = prediction.probabilities[0], int(prediction.values[0])
    voted = [c for c in np.argsort(-shares, kind="stable").tolist() if shares[c] > 0]
    classes = context.prepared.train.y[query.found.rows].astype(np.int64)
    counts = np.bincount(classes, minlength=len(shares))
    is_equal = np.allclose(counts / len(classes), shares)
    votes: list[Span] = [
        (
            f" {palette.marker(c)} {counts[c] if is_equal else f'{shares[c]:.0%}'} ",
            palette.colour(c),
        )
        for c in voted[:MAX_VOTES]
    ]
    more = [(f" +{len(voted) - MAX_VOTES} more", palette.muted)] * (len(voted) > MAX_VOTES)
    heading = "Votes:" if is_equal else "Weighted votes:"
    return [((heading, ""), *votes, *more), (("Predicts ", ""), marked_class(context, winner))]


def _draw_list(
    diagram: Diagram, context: ViewContext, query: Query, top: int, room: int
) -> tuple[int, int]:
    """List a page of the neighbours. Return the next free row, and the number of pages."""
    train, palette, found = context.prepared.train, context.palette, query.found
    n_found, room = len(found.rows), max(room, 1)
    is_short = n_found > room
    entry_width = SHORT_ENTRY_WIDTH + 7 * (not train.n_classes)
    size = room * max(1, (diagram.width + 1) // entry_width) if is_short else room
    n_pages = -(-n_found // size)
    page = range(n_found)[size * chosen_index(context.options.selected, n_pages) :][:size]
    n_rows, right = min(room, len(page)), min(diagram.width, ENTRY_WIDTH) - 1
    if is_short:
        part = f", {page.start + 1:,}–{page.stop:,} of {n_found:,}" * (n_pages > 1)
        diagram.text(0, top, f"Distances{part}", palette.muted)
    else:
        diagram.text(0, top, diagram.layout.truncate(train.target.name, right - 18), palette.muted)
        diagram.text(right - 10, top, "row", palette.muted, "right")
        diagram.text(right, top, "distance", palette.muted, "right")
    for place, index in enumerate(page):
        row, distance = found.rows[index], number(found.distances[index], 3)
        target, style, line = _value(train.y[row], train.target), "", top + 1 + place % n_rows
        short = f"{target} at {distance}"
        if train.n_classes:
            target, style = marked_class(context, int(train.y[row]))
            short = f"{target[0]} {distance}"
        if is_short:
            diagram.text(place // n_rows * entry_width, line, short, style)
        else:
            diagram.text(0, line, diagram.layout.truncate(target, right - 18), style)
            diagram.text(
                right - 10,
                line,
                str(context.prepared.rows["train"][row] + 1),
                palette.muted,
                "right",
            )
            diagram.text(right, line, distance, "", "right")
    return top + 1 + n_rows, n_pages


def _draw_shares(diagram: Diagram, context: ViewContext, query: Query, top: int) -> None:
    """Rank the features by their share of the distance to the neighbours, and to any row.

    A feature that decides who is near differs little among the nearest, so both are needed.
    """
    design, power, terms = context.run.problem.design, query.found.power, context.model.terms
    near = distance_shares(design[query.found.rows] - query.design, power)
    overall = distance_shares(design[marked_rows(context)] - query.design, power)
    order = np.argsort(-overall, kind="stable")[: max(diagram.height - top - 1, 0)]
    right, muted = diagram.width - 1, context.palette.muted
    part = f" ({len(order)} of {len(terms):,})" * (len(order) < len(terms) and diagram.width >= 46)
    diagram.text(0, top, f"Distance share{part}", muted)
    diagram.text(right - 9, top, "all rows", muted, "right")
    diagram.text(right, top, "nearest", muted, "right")
    bars = [Bar(terms[i], "", float(overall[i])) for i in order]
    draw_bars(diagram, bars, 0, top + 1, diagram.width - 15, longest=1.0)
    for row, term in enumerate(order, top + 1):
        diagram.text(right - 9, row, f"{overall[term]:.0%}", "", "right")
        diagram.text(right, row, f"{near[term]:.0%}", "", "right")


def mark_neighbours(query: Query, chart: Chart, context: ViewContext, slice_: FeatureSlice) -> None:
    """Join the query to each of its neighbours."""
    rows, style, start = query.found.rows[:MAX_JOINED], context.palette.warning, query.position
    if len(start) == 1:
        value = context.model.predict_design(query.design[None]).values[0]
        start = (start[0], 0.5 if slice_.data.n_classes else value)
    if len(rows):
        x, y = (
            np.column_stack([np.full(len(rows), centre), ends, ends * np.nan]).ravel()
            for centre, ends in zip(start, positions(context, slice_, rows), strict=True)
        )
        chart.line(x, y, f"bold {style}")
    mark_rows(chart, context, slice_, rows, highlighted=True, label="neighbours")
    chart.points(start[0], start[1], _query_marker(context), "bold reverse")

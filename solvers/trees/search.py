"""Kernels that describe a new node and find its best split."""

import numpy as np

from ..common.data import Floats
from ..runtime.compiled import kernel
from ..runtime.compiled.random import below
from .cuts import TIE, best_cut, class_cost, fall_by_value, sort_by_mean
from .histograms import add_up, clear, list_present
from .layout import (
    LANES,
    NO_SLOT,
    ROWS,
    SUMS,
    TARGET,
    WEIGHT,
    Codes,
    Columns,
    Routes,
    Rows,
    Rules,
    Work,
)


@kernel(inner=True)
def describe(work: Work, rules: Rules, index: int) -> bool:
    """Set a node's tally, value and impurity. Returns whether its rows' targets differ."""
    node, span, total = work.nodes[index], work.spans[index], work.tallies[index]
    members, rows = work.order[0][span["start"] : span["stop"]], work.rows
    node["branches"] = node["routes"] = node["term"] = node["child"] = 0
    node["route"] = node["fallback"] = 0
    node["gain"] = node["threshold"] = 0.0
    if rules.classes:
        for k in range(0, len(total), LANES):
            a = b = c = d = 0.0
            for i in range(len(members)):
                row = members[i]
                a, b = a + rows[row, k], b + rows[row, k + 1]
                c, d = c + rows[row, k + 2], d + rows[row, k + 3]
            total[k], total[k + 1], total[k + 2], total[k + 3] = a, b, c, d
        commonest = SUMS
        for k in range(SUMS, len(total)):
            if total[k] > total[commonest]:
                commonest = k
        node["value"] = commonest - SUMS
        cost = class_cost(work.tallies, index, rules.criterion, rules.classes)
        node["impurity"] = cost / total[WEIGHT]
        return cost > 0

    # Squares are taken about the parent's mean, which is near enough to lose no digits.
    first = rows[members[0], TARGET]
    centre = work.nodes[span["parent"]]["value"] if index else first
    count = weight = amount = squares = 0.0
    mixed = False
    for i in range(len(members)):
        row = members[i]
        gap = rows[row, TARGET] - centre
        count += rows[row, ROWS]
        weight += rows[row, WEIGHT]
        amount += rows[row, SUMS]
        squares += rows[row, WEIGHT] * gap * gap
        mixed |= rows[row, TARGET] != first
    total[ROWS], total[WEIGHT], total[SUMS], total[TARGET] = count, weight, amount, 0.0
    node["value"] = amount / weight if mixed else first
    gap = node["value"] - centre
    node["impurity"] = max(squares / weight - gap * gap, 0.0) if mixed else 0.0
    return mixed


@kernel(inner=True)
def find_split(columns: Columns, codes: Codes | None, work: Work, rules: Rules, index: int) -> None:
    """Note a leaf's best split in its node and span. `ways` stays 0 if it has none."""
    node, span, total = work.nodes[index], work.spans[index], work.tallies[index]
    counters, candidates = work.counters[0], work.candidates
    start, stop = span["start"], span["stop"]
    cost = node["impurity"] * total[WEIGHT]
    span["ways"] = node["routes"] = 0
    bar = -1.0 - cost  # even a split that gains nothing is made: XOR starts with one

    for tried in range(len(candidates)):
        if tried >= rules.max_features and span["ways"]:
            break
        if rules.max_features < len(candidates):
            drawn = tried + below(work.random, len(candidates) - tried)
            candidates[tried], candidates[drawn] = candidates[drawn], candidates[tried]
        t = candidates[tried]
        term = columns.terms[t]

        if codes is not None and term["levels"]:
            own, members = codes[term["place"]], work.order[0][start:stop]
            if span["slot"] == NO_SLOT:
                tallies = work.cells[: term["levels"]]
                add_up(own, members, work.rows, tallies)
            else:
                tallies = work.histograms[span["slot"]][term["offset"] :][: term["levels"]]
            items = work.present[: list_present(own, members, tallies, work.seen, work.present)]
            values = columns.lowest[:0, t]
        else:
            tallies, values = work.rows, columns.lowest[:, t]
            items = work.order[term["place"]][start:stop]

        if codes is not None and term["category"]:
            room = min(rules.max_branches, rules.max_leaves - counters["leaves"] + 1)
            routes = work.routes[counters["routed"] :]
            fall, ways = _group(
                tallies, items, values, total, cost, rules, bar, work.sides, room, routes
            )
            if ways:
                bar = fall + TIE * cost
                node["term"], node["gain"], node["routes"], span["ways"] = t, fall, len(items), ways
        else:
            fall, place = best_cut(tallies, items, values, total, cost, rules, bar, work.sides)
            if place >= 0:
                bar = fall + TIE * cost
                node["term"], node["gain"], node["routes"], span["ways"] = t, fall, 0, 2
                low, high = columns.highest[items[place], t], columns.lowest[items[place + 1], t]
                middle = low / 2 + high / 2  # cannot overflow, but may round up to `high`
                node["threshold"] = middle if low <= middle < high else low
                span["cut"] = items[place]

        if codes is not None and term["levels"] and span["slot"] == NO_SLOT:
            clear(tallies, items)

    node["gain"] = max(node["gain"], 0.0) / total[WEIGHT]
    node["route"] = counters["routed"]
    counters["routed"] += node["routes"]


@kernel(inner=True)
def _group(
    cells: Floats,
    items: Rows,
    no_values: Floats,
    total: Floats,
    cost: float,
    rules: Rules,
    bar: float,
    sides: Floats,
    max_branches: int,
    routes: Routes,
) -> tuple[float, int]:
    """The fall in cost and the branches of a split of categories; no branches if it is under `bar`.

    Each category has its own branch if that is allowed; otherwise they form two groups.
    """
    if 2 <= len(items) <= max_branches:
        fall = fall_by_value(cells, items, total, cost, rules)
        if fall > bar:
            for i in range(len(items)):
                routes[i, 0], routes[i, 1] = items[i], i
            return fall, len(items)
        if fall > -np.inf:
            return 0.0, 0
    best, ways = 0.0, 0
    for k in range(SUMS, SUMS + (rules.classes if rules.classes > 2 else 1)):
        sort_by_mean(cells, items, k)
        fall, place = best_cut(cells, items, no_values, total, cost, rules, bar, sides)
        if place >= 0:
            best, ways, bar = fall, 2, fall + TIE * cost
            _route(cells, items, place, routes)
    return best, ways


@kernel(inner=True)
def _route(cells: Floats, items: Rows, place: int, routes: Routes) -> None:
    """Write (code, branch) by rising code, for two groups cut after `place`.

    The first branch is the one with the first code. Each cell's row count lends its sign as a mark.
    """
    last = 0
    for i in range(len(items)):
        last = max(last, items[i])
        if i <= place:
            cells[items[i], ROWS] *= -1
    found, first = 0, False
    for code in range(last + 1):
        if cells[code, ROWS] != 0:
            marked = cells[code, ROWS] < 0
            first = marked if found == 0 else first
            cells[code, ROWS] = abs(cells[code, ROWS])
            routes[found, 0] = code
            routes[found, 1] = marked != first
            found += 1

"""Kernels that describe a new node and find its best split."""

import numpy as np

from ..compiled import kernel
from ..compiled.random import next_bits
from ..data import Floats
from .cuts import TIE, best_cut, class_cost, fall_by_value, sort_by_mean
from .histograms import add_up
from .layout import NO_SLOT, ROWS, SUMS, TARGET, WEIGHT, Columns, Routes, Rows, Rules, Work


@kernel(inner=True)
def describe(work: Work, rules: Rules, index: int) -> bool:
    """Set a node's tally, value and impurity. Returns whether its rows' targets differ."""
    node, span, total = work.nodes[index], work.spans[index], work.tallies[index]
    members, rows = work.order[0][span["start"] : span["stop"]], work.rows
    node["branches"] = node["routes"] = node["term"] = node["child"] = 0
    node["route"] = node["fallback"] = 0
    node["gain"] = node["threshold"] = 0.0
    if rules.classes:
        commonest = SUMS
        for k in range(len(total)):
            amount = 0.0
            for i in range(len(members)):
                amount += rows[members[i], k]
            total[k] = amount
            if k > SUMS and amount > total[commonest]:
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
def find_split(columns: Columns, work: Work, rules: Rules, index: int) -> None:
    """Note a leaf's best split in its node and span. `ways` stays 0 if it has none."""
    node, span, total = work.nodes[index], work.spans[index], work.tallies[index]
    counters, candidates = work.counters[0], work.candidates
    start, stop = span["start"], span["stop"]
    cost = node["impurity"] * total[WEIGHT]
    max_branches = min(rules.max_branches, rules.max_leaves - counters["leaves"] + 1)
    span["ways"] = node["routes"] = 0
    bar = -1.0 - cost  # even a split that gains nothing is made: XOR starts with one

    for tried in range(len(candidates)):
        if tried >= rules.max_features and span["ways"]:
            break
        if rules.max_features < len(candidates):
            drawn = tried + np.int64(next_bits(work.random) >> 32) % (len(candidates) - tried)
            candidates[tried], candidates[drawn] = candidates[drawn], candidates[tried]
        t = candidates[tried]
        term = columns.terms[t]

        tallies, values = work.cells, columns.lowest[:0, t]
        if term["levels"] == 0:
            tallies, values = work.rows, columns.lowest[:, t]
            items = work.order[term["place"]][start:stop]
        else:
            if span["slot"] == NO_SLOT:
                add_up(columns.codes[term["place"]], work.order[0][start:stop], work.rows, tallies)
            else:
                tallies = work.histograms[span["slot"]][term["offset"] :]
            items = work.present[: _list_present(tallies, term["levels"], work.present)]

        fall, orders = -np.inf, 1
        if term["category"]:
            if 2 <= len(items) <= max_branches:
                fall = fall_by_value(tallies, items, total, cost, rules)
            orders = 0 if fall > -np.inf else rules.classes if rules.classes > 2 else 1
            if fall > bar:
                bar = fall + TIE * cost
                node["term"], node["gain"], span["ways"] = t, fall, len(items)
                node["routes"] = _route(tallies, items, -1, work.routes[counters["routed"] :])
        for k in range(SUMS, SUMS + orders):
            if term["category"]:
                sort_by_mean(tallies, items, k)
            fall, place = best_cut(tallies, items, values, total, cost, rules, bar, work.left)
            if place < 0:
                continue
            bar = fall + TIE * cost
            node["term"], node["gain"], node["routes"], span["ways"] = t, fall, 0, 2
            if term["category"]:
                node["routes"] = _route(tallies, items, place, work.routes[counters["routed"] :])
            else:
                low, high = columns.highest[items[place], t], columns.lowest[items[place + 1], t]
                middle = low / 2 + high / 2  # cannot overflow, but may round up to `high`
                node["threshold"] = middle if low <= middle < high else low
                span["cut"] = items[place]

        if term["levels"] and span["slot"] == NO_SLOT:
            for k in range(len(total)):
                for i in range(len(items)):
                    tallies[items[i], k] = 0

    node["gain"] = max(node["gain"], 0.0) / total[WEIGHT]
    node["route"] = counters["routed"]
    counters["routed"] += node["routes"]


@kernel(inner=True)
def _list_present(cells: Floats, levels: int, present: Rows) -> int:
    found = 0
    for code in range(levels):
        present[found] = code
        found += cells[code, ROWS] > 0
    return found


@kernel(inner=True)
def _route(cells: Floats, items: Rows, place: int, routes: Routes) -> int:
    """Write (code, branch) by rising code: two groups cut after `place`, or for −1 a branch each.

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
            routes[found, 1] = found if place < 0 else marked != first
            found += 1
    return found

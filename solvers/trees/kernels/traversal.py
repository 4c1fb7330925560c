"""Prediction: take rows from the roots of finished trees to their leaves."""

import numpy as np

from ...common.data import Floats
from ...runtime.compiled import kernel
from ...runtime.compiled.prefetch import prefetch_entry
from .categories import branch_of_category
from .structs import Bits, Indices, Records

TEST = np.dtype([("threshold", np.float64), ("feature", np.uint32), ("first_child", np.uint32)])
"""What a row needs of a node, in under a third of the space. A leaf is its own first child."""
MASK_BITS = 63
"""Categories below this have a bit in a mask. The last bit is for all the others."""
GROUP_ROWS = 8
TESTS_IN_A_CACHE_LINE = 4
MAX_NODES_PER_ROW = 32
"""Up to this, the rows reach so much of a tree that it is quicker to fetch it whole."""


@kernel(allocates=False)
def predict_one_by_one(
    nodes: Records, routes: Records, design: Floats, rows: Indices, values: Floats
) -> None:
    """Follow the tests from the root to a leaf. The rest of this file does that for many rows."""
    for i in range(len(rows)):
        node = nodes[0]
        while node["n_children"]:
            value = design[rows[i], node["feature"]]
            if node["n_routes"]:
                node = nodes[node["first_child"] + branch_of_category(node, routes, value)]
            else:
                node = nodes[node["first_child"] + (value > node["threshold"])]
        values[i] = node["value"]


@kernel(allocates=False)
def pack_tests(nodes: Records, root: int, tests: Records, values: Floats) -> None:
    """Copy one tree's tests and values into arrays of many trees, from `root` on."""
    for index in range(len(nodes)):
        node, test = nodes[index], tests[root + index]
        is_split = node["n_children"] > 0
        test["threshold"] = node["threshold"] if is_split & (node["n_routes"] == 0) else np.inf
        test["feature"] = node["feature"]
        test["first_child"] = root + (node["first_child"] if is_split else index)
        values[root + index] = node["value"]


@kernel(allocates=False)
def pack_categories(
    nodes: Records, routes: Records, tests: Records, masks: Bits, wide: Records, n_wide: int
) -> int:
    """Give each split of categories a mask, whose bits are the categories of the second branch.

    One that no mask can hold is *wide*: its node is copied to `wide`, its mask is its position
    there, and its threshold is NaN. Return the new number of wide nodes.
    """
    for index in range(len(nodes)):
        node = nodes[index]
        if not (node["n_children"] and node["n_routes"]):
            continue
        mask, fits = np.uint64(-np.int64(node["default_branch"])), node["n_children"] == 2
        for route in routes[node["first_route"] :][: node["n_routes"]]:
            fits &= route["category"] < MASK_BITS
            bit = np.uint64(1) << np.uint64(route["category"] & MASK_BITS)
            mask = mask | bit if route["branch"] else mask & ~bit
        masks[index] = mask
        if not fits:
            tests[index]["threshold"], masks[index], wide[n_wide] = np.nan, n_wide, node
            n_wide += 1
    return n_wide


@kernel(allocates=False)
def find_leaves(
    tests: Records,
    masks: Bits | None,
    wide: tuple[Records, Records] | None,
    roots: Indices,
    design: Floats,
    rows: Indices,
    leaves: Indices,
) -> None:
    """Record each row's leaf in each tree, as trees by rows. The rows come in whole groups.

    A group goes down one level at a time, with no jump to mispredict, so the processor works on
    all of its rows at once. It has arrived when the sum of its nodes' numbers stops growing.
    `roots` ends with the number after the last node, and `wide` holds nodes and their routes.
    """
    for tree in range(len(leaves)):
        if roots[tree + 1] - roots[tree] < MAX_NODES_PER_ROW * len(rows):
            for index in range(roots[tree], roots[tree + 1], TESTS_IN_A_CACHE_LINE):
                prefetch_entry(tests, index)
                if masks is not None:
                    prefetch_entry(masks, index)
        for start in range(0, len(rows), GROUP_ROWS):
            group, reached = rows[start:], leaves[tree][start:]
            for i in range(GROUP_ROWS):
                reached[i] = roots[tree]
            before, after = -1, 0
            while after > before:
                before, after = after, 0
                for i in range(GROUP_ROWS):
                    index = reached[i]
                    test = tests[index]
                    value = design[group[i], test["feature"]]
                    branch = np.uint32(value > test["threshold"])
                    if masks is not None:
                        branch |= _bit_of_category(masks[index], value)
                        if wide is not None and np.isnan(test["threshold"]):
                            branch = _wide_branch(wide, masks[index], value)
                    reached[i] = test["first_child"] + branch
                    after += reached[i]


@kernel(inner=True)
def _bit_of_category(mask: np.uint64, value: float) -> np.uint32:
    code = np.int64(max(-1.0, min(float(MASK_BITS), value)))  # −1, for unseen, is the last bit too
    return np.uint32(mask >> np.uint64(code & MASK_BITS) & np.uint64(1))


@kernel(inner=True)
def _wide_branch(wide: tuple[Records, Records], position: int, value: float) -> np.uint32:
    nodes, routes = wide
    return np.uint32(branch_of_category(nodes[position], routes, value))


@kernel(allocates=False)
def add_leaf_values(
    nodes: Records, growth: Records, order: Indices, scale: float, totals: Floats
) -> None:
    """Add to each training row its leaf's value. Growth has already grouped the rows by leaf."""
    for index in range(len(nodes)):
        if not nodes[index]["n_children"]:
            rows = order[growth[index]["start"] : growth[index]["stop"]]
            value = scale * nodes[index]["value"]
            for i in range(len(rows)):
                totals[rows[i]] += value

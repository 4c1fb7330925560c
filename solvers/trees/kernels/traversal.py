"""Prediction: take rows from the roots of finished trees to their leaves."""

import numpy as np

from ...common.data import Floats
from ...runtime.compiled import kernel
from .categories import branch_of_category
from .structs import Bits, Indices, Records

TEST = np.dtype([("threshold", np.float64), ("feature", np.uint32), ("first_child", np.uint32)])
"""What a row needs of a node, in under a third of the space. A leaf is its own first child."""
MASK_BITS = 63
"""Categories below this have a bit in a mask. The last bit is for every other value."""
BLOCK_ROWS = 256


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
    categories: tuple[Bits, Records, Records] | None,
    roots: Indices,
    design: Floats,
    rows: Indices,
    moving: Indices,
    leaves: Indices,
) -> None:
    """Record each row's leaf in each tree, as trees by rows.

    A block of rows goes down one level at a time, with no jump to mispredict, so the processor
    works on many rows at once. `moving` lists those that have not reached a leaf.
    """
    for tree in range(len(roots)):
        for start in range(0, len(rows), BLOCK_ROWS):
            block, reached = rows[start : start + BLOCK_ROWS], leaves[tree][start:]
            for i in range(len(block)):
                moving[i], reached[i] = i, roots[tree]
            n_moving = np.uint64(len(block))
            while n_moving:
                n_before, n_moving = n_moving, np.uint64(0)
                for k in range(n_before):
                    moving[n_moving] = i = moving[k]
                    index = reached[i]
                    test = tests[index]
                    value = design[block[i], test["feature"]]
                    branch = np.uint32(value > test["threshold"])
                    if categories is not None:
                        branch |= _category_branch(categories, index, test["threshold"], value)
                    reached[i] = test["first_child"] + branch
                    n_moving += np.uint64(test["first_child"] != index)


@kernel(inner=True)
def _category_branch(
    categories: tuple[Bits, Records, Records], index: int, threshold: float, value: float
) -> np.uint32:
    """0 at a node that does not split categories."""
    masks, wide, routes = categories
    if threshold != threshold:
        return np.uint32(branch_of_category(wide[masks[index]], routes, value))
    code = np.int64(max(0.0, min(float(MASK_BITS), value)))
    position = np.uint64(code | MASK_BITS * (code != value))
    return np.uint32(masks[index] >> position & np.uint64(1))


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

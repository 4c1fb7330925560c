"""Minimal cost-complexity pruning (Breiman, Friedman, Olshen and Stone, 1984)."""

from ...common.data import Floats
from ...runtime.compiled import kernel
from .statistics import WEIGHT
from .structs import Flags, Records


@kernel(allocates=False)
def prune(nodes: Records, stats: Floats, alpha: float, net_gain: Floats, is_kept: Flags) -> None:
    """Reduce the tree to the subtree with the least impurity + α·leaves, and mark its nodes."""
    for index in range(len(nodes) - 1, -1, -1):  # children come after their parent
        node = nodes[index]
        fraction = stats[index, WEIGHT] / stats[0, WEIGHT]
        net_gain[index] = fraction * node["gain"] - alpha * (node["n_children"] - 1)
        for child in range(node["first_child"], node["first_child"] + node["n_children"]):
            net_gain[index] += net_gain[child]
        if net_gain[index] <= 0 or not node["n_children"]:
            net_gain[index], node["n_children"] = 0.0, 0

    is_kept[0] = True
    for index in range(len(nodes)):
        node = nodes[index]
        for child in range(node["first_child"], node["first_child"] + node["n_children"]):
            is_kept[child] = is_kept[index]

"""The leaves that wait to be split: a binary max-heap in an array, as a kernel cannot allocate."""

from ...runtime.compiled import kernel
from .structs import Record, Records


@kernel(inner=True)
def next_leaf(queue: Records) -> int:
    return int(queue[0]["leaf"])


@kernel(inner=True)
def push_leaf(queue: Records, progress: Record, leaf: int, priority: float) -> None:
    position = progress["n_queued"]
    progress["n_queued"] += 1
    while position and queue[(position - 1) // 2]["priority"] < priority:
        queue[position] = queue[(position - 1) // 2]
        position = (position - 1) // 2
    queue[position]["priority"], queue[position]["leaf"] = priority, leaf


@kernel(inner=True)
def pop_leaf(queue: Records, progress: Record) -> int:
    """Remove and return the leaf with the highest priority."""
    leaf = next_leaf(queue)
    progress["n_queued"] -= 1
    last, position = progress["n_queued"], 0
    while 2 * position + 1 < last:
        child = 2 * position + 1
        if child + 1 < last and queue[child + 1]["priority"] > queue[child]["priority"]:
            child += 1
        if queue[child]["priority"] <= queue[last]["priority"]:
            break
        queue[position] = queue[child]
        position = child
    queue[position] = queue[last]
    return leaf

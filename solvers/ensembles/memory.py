"""Refuse an ensemble that will not fit in memory, as soon as its first members show that.

No bound from the settings would do: a tree on a million rows may have ten nodes or two million.
"""

import math
import os
import pickle
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from ..common.errors import InputError
from ..common.formatting import count, number
from ..core.settings import Settings
from ..trees.predictor import Tree
from .members import Estimator

GIGABYTE = 1e9
CONTAINER_LIMITS = (  # of cgroup versions 2 and 1
    Path("/sys/fs/cgroup/memory.max"),
    Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"),
)


class MemoryEstimate:
    """Projects the mean size of steps 1, 2, 4, 8 and so on to the whole ensemble."""

    def __init__(self, settings: Settings, n_steps: int) -> None:
        stop = settings.stopping
        self._noun, self._n_steps = settings.steps.noun, min(n_steps, stop.max_steps)
        # Voters differ in size, and a run with these limits may end at any step.
        self._is_foreseeable = "members" in settings.model and not (stop.seconds or stop.patience)
        self._bytes = self._steps = 0

    def add(self, members: Sequence[Estimator]) -> None:
        """Count one step's members. Raises InputError if those to come will not fit."""
        self._steps += 1
        if self._steps.bit_count() > 1 or self._steps == self._n_steps:
            return
        self._bytes += sum(map(_size, members))
        each, limit = self._bytes / self._steps.bit_length(), physical_memory()
        horizon = self._n_steps if self._is_foreseeable else min(2 * self._steps, self._n_steps)
        if each * horizon > limit:
            # Half is left for the data and for other programs.
            affordable = max(1, int(float(f"{limit / 2 / each:.2g}")))
            raise InputError(
                f"{count(self._n_steps, self._noun)} would take about "
                f"{_gigabytes(each * self._n_steps)} of memory, and this machine has "
                f"{_gigabytes(limit)}. Train at most {affordable:,}, use fewer rows, or make each "
                "smaller, as model.max_depth and model.min_leaf do for trees."
            )


@cache
def physical_memory() -> float:
    """The machine's memory in bytes, or what a container or `ulimit` allows; else infinity."""
    limits = [math.inf]
    if os.name == "posix":
        import resource

        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
        allowed = (resource.getrlimit(of)[0] for of in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
        limits += [limit for limit in allowed if limit != resource.RLIM_INFINITY]
    for path in CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # it holds "max" if there is no limit
            limits.append(int(path.read_text()))
    return min(limits)


def _size(member: Estimator) -> int:
    if isinstance(member, Tree):
        return member.nodes.nbytes + member.stats.nbytes + member.routes.nbytes
    arrays: list[pickle.PickleBuffer] = []  # pickling finds any predictor's, and copies none
    try:
        rest = pickle.dumps(member.predictor, protocol=5, buffer_callback=arrays.append)
    except (pickle.PicklingError, AttributeError, TypeError):  # a plugin's, which trains anyway
        return 0
    return len(rest) + sum(memoryview(array).nbytes for array in arrays)


def _gigabytes(size: float) -> str:
    return (
        f"{size / GIGABYTE:,.0f} GB"
        if size >= 10 * GIGABYTE
        else f"{number(size / GIGABYTE, 2)} GB"
    )

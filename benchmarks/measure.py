"""Timing and memory measurement that the benchmarks share."""

import ctypes
import gc
import platform
import re
import statistics
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fitscope.solvers.runtime.threads import thread_count

SETTLE_SECONDS = 0.15  # BLAS and OpenMP threads spin for a while after a call
SHORTEST_SAMPLE = 0.05
LONG_CALL = 2.0  # warming up is nothing beside this
SECONDS_EACH = 6.0  # a library that has used these gets no more rounds


@dataclass
class Measurement:
    result: Any
    megabytes: float | None
    samples: list[float] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        return statistics.median(self.samples)

    @property
    def spread(self) -> float:
        """Half the range of the samples, as a fraction of their median."""
        return (max(self.samples) - min(self.samples)) / 2 / self.seconds


def interleave(calls: Mapping[str, Callable[[], Any]], rounds: int) -> dict[str, Measurement]:
    """Warm each call, then time them in turn, so that noise affects them all alike."""
    measured, repeats = {}, {}
    for name, call in calls.items():
        try:
            result, megabytes, seconds = with_peak_memory(call)
        except ImportError as error:
            print(f"Skipping {name}, which is not installed here: {error}")
            continue
        if seconds < LONG_CALL:
            result, megabytes, seconds = with_peak_memory(call)
        measured[name] = Measurement(result, megabytes, [seconds] if seconds >= LONG_CALL else [])
        repeats[name] = max(1, int(SHORTEST_SAMPLE / seconds))
    for _ in range(rounds):
        for name in measured:
            if sum(measured[name].samples) > SECONDS_EACH:
                continue
            time.sleep(SETTLE_SECONDS)
            began = time.perf_counter()
            for _ in range(repeats[name]):
                calls[name]()
            measured[name].samples.append((time.perf_counter() - began) / repeats[name])
    return measured


def with_peak_memory(call: Callable[[], Any]) -> tuple[Any, float | None, float]:
    """A call's result, the megabytes by which it raised resident memory, and its seconds."""
    measurable = platform.libc_ver()[0] == "glibc"
    if measurable:
        gc.collect()
        ctypes.CDLL(None).malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5")  # resets the high-water mark
        before = _status_megabytes("VmRSS")
    began = time.perf_counter()
    result = call()
    seconds = time.perf_counter() - began
    return result, _status_megabytes("VmHWM") - before if measurable else None, seconds


def _status_megabytes(name: str) -> float:
    return int(re.search(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1000


def machine() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    named = cpuinfo.exists() and re.search(r"model name\s*: (.*)", cpuinfo.read_text())
    processor = named[1] if named else platform.machine()
    python = platform.python_version()
    return f"{processor}, {thread_count()} threads, {platform.system()}, Python {python}"

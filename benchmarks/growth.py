"""How time and memory grow with the rows, and how long Ctrl-C can be kept waiting."""

import signal
import sys
import time
from itertools import pairwise

from measure import machine, with_peak_memory
from synthetic_workloads import WORKLOADS
from workload import FITSCOPE


def measured(call):
    """Time and memory of a call, and the longest stretch in which it handled no signal."""
    ticks = []
    signal.signal(signal.SIGALRM, lambda *_: ticks.append(time.perf_counter()))

    def ticking():
        ticks.append(time.perf_counter())
        signal.setitimer(signal.ITIMER_REAL, 0.02, 0.02)
        call()
        signal.setitimer(signal.ITIMER_REAL, 0)
        ticks.append(time.perf_counter())

    _, megabytes, seconds = with_peak_memory(ticking)
    return seconds, megabytes or 0, max(b - a for a, b in pairwise(ticks))


def main() -> None:
    print(machine(), end="\n\n")
    for name in sys.argv[1:] or [name for name, each in WORKLOADS.items() if each.growth > 1]:
        workload = WORKLOADS[name]
        call = workload().calls[FITSCOPE]
        call()
        seconds, megabytes, _ = measured(call)
        n_samples = int(workload.n_samples * workload.growth)
        large_seconds, large_megabytes, longest_wait = measured(
            workload.race(n_samples).calls[FITSCOPE]
        )
        print(
            f"{name:<18}{n_samples:>11,} rows ({workload.growth:g}×) {large_seconds:7.2f} s "
            f"({large_seconds / seconds:5.1f}×)  {megabytes:4.0f} → {large_megabytes:5.0f} MB  "
            f"longest wait for Ctrl-C {longest_wait:.2f} s",
            flush=True,
        )


if __name__ == "__main__":
    main()

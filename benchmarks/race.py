"""Race fitscope's solvers against their peers: python benchmarks/race.py [WORKLOAD ...]"""

import argparse
import warnings
from functools import partial

from measure import Measurement, interleave, machine
from workloads import SKLEARN, WORKLOADS, Race, Workload


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="WORKLOAD", help=", ".join(WORKLOADS))
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    print(machine(), end="\n\n")
    for name in options.names or WORKLOADS:
        workload = WORKLOADS[name]
        race = workload.race(workload.n_samples)
        report(name, workload, race, interleave(race.calls, options.rounds))


def report(name: str, workload: Workload, race: Race, measured: dict[str, Measurement]) -> None:
    quality = {library: race.quality(timing.result) for library, timing in measured.items()}
    ours, *peers = measured
    rival = workload.against or min(peers, key=lambda library: measured[library].seconds)
    ratio = measured[rival].seconds / measured[ours].seconds
    if quality[ours] > min(quality[rival], quality[SKLEARN]) + race.slack:
        verdict = "LOSS, a worse model"
    else:
        verdict = "met" if ratio >= workload.target else "MISSED"
    print(f"{name}: {ratio:.2f}× {rival}; target {workload.target:g}× {verdict}")
    predicting = {}
    if race.new_rows is not None:
        calls = {
            library: partial(fit.result.predict, race.new_rows) for library, fit in measured.items()
        }
        predicting = interleave(calls, 3)
    for library, timing in measured.items():
        predicts = (
            f", predicts in {predicting[library].seconds * 1000:.3g} ms" if predicting else ""
        )
        memory = "?" if timing.megabytes is None else f"{timing.megabytes:.0f}"
        print(
            f"  {library:<13}{timing.seconds * 1000:10.2f} ms ±{timing.spread:4.0%}"
            f"{timing.seconds / measured[ours].seconds:8.2f}×  {memory:>5} MB"
            f"  {race.measure} {quality[library]:.7g}{predicts}",
            flush=True,
        )


if __name__ == "__main__":
    main()

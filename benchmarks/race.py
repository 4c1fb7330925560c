"""Race fitscope against its peers: python benchmarks/race.py [PATTERN ...]

A workload is named MODEL/DATA, as in forest/digits or svm/synthetic, and a pattern may hold *.
"""

import argparse
import warnings
from fnmatch import fnmatch
from functools import partial

import real_workloads
import synthetic_workloads
from measure import Measurement, interleave, machine
from summary import Outcome, summarise
from workload import FITSCOPE, Race

WORKLOADS = real_workloads.WORKLOADS | {
    f"{name}/synthetic": workload for name, workload in synthetic_workloads.WORKLOADS.items()
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", metavar="PATTERN", default=["*"])
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    names = [name for name in WORKLOADS if any(map(partial(fnmatch, name), options.patterns))]
    if not names:
        parser.error(f"no workload matches. They are {', '.join(WORKLOADS)}")
    warnings.simplefilter("ignore")
    print(machine(), end="\n\n")
    outcomes, skipped = [], []
    for name in names:
        try:
            race = WORKLOADS[name]()
        except (ImportError, FileNotFoundError) as error:
            print(f"Skipping {name}, whose data is not here: {error}")
            skipped.append(name)
        else:
            outcomes.append(run(name, race, options.rounds))
    summarise(outcomes, skipped)


def run(name: str, race: Race, rounds: int) -> Outcome:
    fits = interleave(race.calls, rounds)
    predict = {
        library: partial(fit.result.predict, race.new_rows[library])
        for library, fit in fits.items()
        if race.new_rows
    }
    predictions = interleave(predict, min(rounds, 3))
    seconds = {library: fit.seconds for library, fit in fits.items()}
    predict_seconds = {library: each.seconds for library, each in predictions.items()}
    if race.with_predicting:
        seconds = {library: seconds[library] + predict_seconds[library] for library in fits}
    quality = {library: race.quality(library, fit.result) for library, fit in fits.items()}
    outcome = Outcome(name, seconds, predict_seconds, quality)
    print(f"{name}: {outcome.verdict()}{own_target(outcome, WORKLOADS[name])}")
    for library, fit in fits.items():
        print(
            f"  {library:<13}{timing(fit)}{seconds[library] / seconds[FITSCOPE]:8.2f}×"
            f"  {'?' if fit.megabytes is None else round(fit.megabytes):>5} MB"
            f"  {race.measure} {quality[library].value:<10.6g}"
            + (f"  predicts in {timing(predictions[library])}" if predictions else ""),
            flush=True,
        )
    return outcome


def timing(measured: Measurement) -> str:
    return f"{measured.seconds * 1000:9.2f} ms ±{measured.spread:4.0%}"


def own_target(outcome: Outcome, workload: object) -> str:
    """A synthetic workload has a target of its own, beside the suite's."""
    if not isinstance(workload, synthetic_workloads.Workload) or not outcome.peers:
        return ""
    met = outcome.ratio(workload.against) >= workload.target
    against = workload.against or "the fastest peer"
    return f"; target {workload.target:g}× {against} {'met' if met else 'MISSED'}"


if __name__ == "__main__":
    main()

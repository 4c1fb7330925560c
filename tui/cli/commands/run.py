"""Running without the app: one experiment, or a batch of presets."""

from typing import TYPE_CHECKING

from fitscope.presets.experiment import Experiment
from fitscope.presets.preparation import prepare
from fitscope.presets.result import Result
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.formatting import count
from fitscope.solvers.training.loop import Run

from ...faults import explained
from .. import exit_status as status
from ..console import Console
from ..destinations import Destinations, batch_folders
from ..expectations import read_expectation
from ..experiment_from_flags import is_folder, layered, overrides, presets_in
from ..interruption import Interruption
from ..options import Flags
from ..outcome import Outcome
from ..progress import Progress
from .study import carry_out, planned

if TYPE_CHECKING:
    from fitscope.presets.studies import Study

SLICE_SECONDS = 0.1
MOST_STEPS_WITH_AN_END = 10**6  # a higher limit only stands in for "until it converges"


class _Runner:
    """Checks the flags once, then takes experiments from preset to written files."""

    def __init__(self, flags: Flags, interruption: Interruption) -> None:
        self.flags, self.console, self.interruption = flags, Console(flags), interruption
        self.console.report_plugins()
        self._values = overrides(flags)
        self._expectations = [read_expectation(text) for text in flags.expect]

    def attempt(self, preset: str | None, destinations: Destinations, label: str = "") -> Outcome:
        outcome = Outcome(preset)
        try:
            with Progress(self.console.terminal, label) as progress:
                self._run(outcome, destinations, progress)
        except KeyboardInterrupt:
            self.interruption.asked = True
        except Exception as error:
            if outcome.result or not self.interruption.asked:
                outcome.error = explained(error)
        outcome.interrupted = self.interruption.asked
        return outcome

    def _run(self, outcome: Outcome, destinations: Destinations, progress: Progress) -> None:
        experiment = layered(outcome.preset, self._values)
        destinations.check()
        progress.show("Loading")
        prepared = prepare(experiment, progress.show)
        destinations.check_loaded(prepared)
        study = self._study(experiment)

        progress.show("Starting")
        run = prepared.start()
        with self.interruption.deferred():
            self._train(run, progress)
            progress.show("Scoring")
            result = Result(prepared, run)
            outcome.figures, outcome.result = result.as_json(), result
            outcome.verdicts = [check.judge(outcome.figures) for check in self._expectations]
        if study and not self.interruption.asked:
            outcome.study = carry_out(study, self.flags.jobs, self.interruption, progress)
        with self.interruption.deferred():
            progress.show("Writing")
            destinations.write_run(result, outcome, self.console.terminal)

    def _study(self, experiment: Experiment) -> "Study | None":
        if (self.flags.grid or self.flags.folds) and not experiment.get("study.kind"):
            raise InputError("--grid and --folds are for a study. Run: fitscope study KIND ...")
        return planned(experiment) if experiment.section("study") else None

    def _train(self, run: Run, progress: Progress) -> None:
        stop = run.settings.stop
        while run.ending is None and not self.interruption.asked:
            fractions = [run.seconds / stop["seconds"]] if stop["seconds"] else []
            if stop["max_steps"] <= MOST_STEPS_WITH_AN_END or not stop["tolerance"]:
                fractions.append(run.steps / stop["max_steps"])
            fraction = max(fractions, default=0)
            label = f"Training, {count(run.steps, run.settings.steps.noun)}"
            progress.show(label, fraction if fraction >= 0.005 else None)
            run.advance(seconds=SLICE_SECONDS)
        run.interrupt()


def run_headless(flags: Flags) -> int:
    batch = len(flags.presets) > 1 or any(map(is_folder, flags.presets))
    with Interruption() as interruption:
        runner = _Runner(flags, interruption)
        return _run_batch(runner) if batch else _run_one(runner)


def _run_one(runner: _Runner) -> int:
    flags, console = runner.flags, runner.console
    preset = flags.presets[0] if flags.presets else None
    outcome = runner.attempt(preset, Destinations(flags.out, flags.save, flags.force))
    with runner.interruption.deferred():
        if flags.json and (outcome.result or outcome.interrupted):
            console.print_json(outcome.as_json())
        elif outcome.result:
            from ..report.run import report

            console.print(report(outcome.result, outcome.study, console.terminal, console.width))
        for line in _remarks(outcome, flags):
            console.tell(line)
    return outcome.exit_status


def _run_batch(runner: _Runner) -> int:
    flags, console = runner.flags, runner.console
    if flags.save:
        raise InputError("--save names one file, and a batch makes many models. Use --out DIR.")
    presets = [p for given in flags.presets for p in _expanded(given)]
    places = [Destinations(f, None, flags.force) for f in batch_folders(flags.out, presets)]
    for destinations in places:
        destinations.check()

    results, highest = [], status.OK
    for number, (preset, destinations) in enumerate(zip(presets, places, strict=True), 1):
        outcome = runner.attempt(preset, destinations, f"{number}/{len(presets)} {preset}: ")
        with runner.interruption.deferred():
            results.append(outcome.as_json())
            highest = max(highest, outcome.exit_status)
            if flags.json:
                console.print_json(results[-1], one_line=True)
            for line in _remarks(outcome, flags):
                console.tell(f"{preset}: {line}")
        if runner.interruption.asked:
            highest = status.INTERRUPTED
            break
    if not flags.json:
        from ..report.batch import summary

        console.print(summary(results, len(presets), console.terminal, console.width))
    return highest


def _expanded(preset: str) -> list[str]:
    return presets_in(preset) if is_folder(preset) else [preset]


def _remarks(outcome: Outcome, flags: Flags) -> list[str]:
    """What goes to standard error."""
    remarks = [str(verdict) for verdict in outcome.verdicts if not verdict.holds]
    if outcome.error:
        remarks.append(f"Error: {outcome.error}")
    elif not outcome.result:
        remarks.append(outcome.figures["message"])
    elif outcome.result.diverged and (flags.save or flags.out):
        remarks.append("The run diverged, so no model was saved.")
    return remarks

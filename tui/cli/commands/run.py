"""Running without the app: one experiment, or a batch of presets."""

from typing import TYPE_CHECKING

from fitscope.presets.expectations import Expectation, check_study_kind, read_expectation
from fitscope.presets.experiment import Experiment
from fitscope.presets.preparation import PreparedExperiment, prepare
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.formatting import count, number
from fitscope.solvers.runtime.clock import compiling
from fitscope.solvers.training.loop import Run
from fitscope.solvers.training.streamed_history import finest, step_reached

from ...errors import describe_error
from ...figures.files import has_matplotlib
from ...plots.plotext_guard import load_plotext
from .. import exit_status
from ..console import Console
from ..destinations import NO_FIGURES, Destinations, batch_folders
from ..experiment_from_flags import is_folder, load_experiment, overrides, presets_in
from ..interruption import InterruptHandler
from ..options import Flags
from ..outcome import Outcome
from ..progress import ProgressBar
from ..scoring import SampledResult, result_json, score_run

if TYPE_CHECKING:
    from fitscope.presets.studies import Study

    from ...views.compared import ComparedRuns

SLICE_SECONDS = 0.1
LONG_RUN_SECONDS = 0.5
MIN_KEPT_SECONDS = 2.0  # less training is quicker to repeat than a compilation is to finish
MAX_STEPS_FOR_PROGRESS = 10**6  # a higher limit only stands in for "until it converges"


class _Runner:
    """Checks the flags once, then takes experiments from preset to written files."""

    def __init__(self, flags: Flags, interrupts: InterruptHandler) -> None:
        self.flags, self.console, self.interrupts = flags, Console(flags), interrupts
        self.console.report_plugins()
        self.has_written = False
        self._values = overrides(flags)
        self._expectations = [read_expectation(text) for text in flags.expect]

    def attempt(self, preset: str | None, destinations: Destinations, label: str = "") -> Outcome:
        """Run one experiment. A failure or Ctrl-C is recorded in the outcome, not raised."""
        outcome = Outcome(preset)
        try:
            with ProgressBar(self.console.terminal, label) as progress:
                self._run(outcome, destinations, progress)
        except KeyboardInterrupt:
            self.interrupts.requested = True
        except Exception as error:
            if outcome.result or not self.interrupts.requested:
                outcome.error = describe_error(error)
        outcome.interrupted = self.interrupts.requested
        return outcome

    def _run(self, outcome: Outcome, destinations: Destinations, progress: ProgressBar) -> None:
        start = load_experiment(outcome.preset)
        experiment = start.with_values(self._values)
        checks = [*_own_checks(outcome, start, experiment), *self._expectations]
        destinations.check()
        progress.show("Loading")
        prepared = prepare(experiment, progress.show)
        if outcome.assignment and "assignment" in start.tables and not outcome.changed_keys:
            _check_columns(start, prepared)
        destinations.check_loaded(prepared)
        study = self._plan_study(experiment)
        for check in self._expectations:
            if check.needs_study:
                check_study_kind(check, experiment.study_kind)
        compared = _start_compared(prepared)

        progress.show("Starting")
        run = prepared.start()
        with self.interrupts.deferred():
            with self.interrupts.deferred(lambda: _is_worth_waiting_for(run)):
                self._train(run, progress)
            progress.show("Scoring")
            result = score_run(prepared, run, self.interrupts)
            outcome.result_json, outcome.result = result_json(result), result
            outcome.evaluate([check for check in checks if not check.needs_study])
            has_report = not (self.flags.json or _is_batch(self.flags))
            if compared and (has_report or destinations.out or destinations.figure):
                self._train_compared(compared, run, progress)
        if study and not self.interrupts.requested:
            from ..study_runner import execute_study

            outcome.study = execute_study(study, self.flags.jobs, self.interrupts, progress)
        with self.interrupts.deferred():
            progress.show("Writing")
            outcome.evaluate(checks)
            outcome.interrupted = self.interrupts.requested
            destinations.write_run(result, outcome, self.console.terminal)
            self.has_written = True

    def _plan_study(self, experiment: Experiment) -> "Study | None":
        if (self.flags.grid or self.flags.folds) and not experiment.get("study.kind"):
            raise InputError("--grid and --folds are for a study. Run: fitscope study KIND ...")
        if not experiment.section("study"):
            return None
        from fitscope.presets.studies import plan  # slow to import, and most runs have no study

        return plan(experiment)

    def _train(self, run: Run, progress: ProgressBar) -> None:
        while run.ending is None and not self.interrupts.requested:
            progress.show(_progress_label(run), _fraction_done(run))
            run.advance(seconds=SLICE_SECONDS)
            if run.seconds > LONG_RUN_SECONDS and (self.flags.out or not self.flags.json):
                load_plotext()  # now, so that a report after Ctrl-C need not wait for it
        run.interrupt()

    def _train_compared(self, compared: "ComparedRuns", main: Run, progress: ProgressBar) -> None:
        while compared.is_behind(main) and not self.interrupts.requested:
            progress.show("Training the compared runs")
            compared.follow(main, SLICE_SECONDS)
        compared.close()


def _own_checks(outcome: Outcome, start: Experiment, experiment: Experiment) -> list[Expectation]:
    """Record a preset's assignment in the outcome, and return the checks that a run can answer."""
    if "assignment" not in experiment.tables:
        return []
    from fitscope.presets.assignments.assignment import assignment_in  # most runs have none

    assignment = outcome.assignment = assignment_in(experiment)
    assert assignment, "it has the section"
    outcome.changed_keys = assignment.overridden_keys(start)
    return [check for check in assignment.expectations if not assignment.awaits_grading(check)]


def _check_columns(start: Experiment, prepared: PreparedExperiment) -> None:
    """Refuse flags that give the assignment columns which the grader would refuse."""
    from fitscope.presets.assignments.assignment import assignment_in
    from fitscope.presets.assignments.columns import check_columns

    teachers = {
        key: prepared.experiment.get(key) for key in ("seed", "data.test_file", "data.test")
    }
    if assignment := assignment_in(start.with_values(teachers)):
        check_columns(assignment, prepared)


def _start_compared(prepared: PreparedExperiment) -> "ComparedRuns | None":
    """Start the runs of view.compare, so that a bad one is refused before any training."""
    if not prepared.view["compare"]:
        return None
    from ..report.panes import compared_runs  # the views are slow to import

    return compared_runs(prepared)


def _is_worth_waiting_for(run: Run) -> bool:
    """Return whether Ctrl-C should wait for the model. A compilation cannot pause, and is slow."""
    return not compiling.missed_cache or (_steps_taken(run) > 0 and run.seconds > MIN_KEPT_SECONDS)


def _steps_taken(run: Run) -> float:
    """A streamed run counts a part of an epoch."""
    return max(run.steps, step_reached(run.history))


def _progress_label(run: Run) -> str:
    """A streamed run shows its latest loss too, since an epoch may take minutes."""
    noun, (steps, losses) = run.settings.steps.noun, finest(run.history)
    if losses is run.history:
        return f"Training, {count(run.steps, noun)}"
    name, values = (
        ("validation", losses.validation) if losses.validation else ("train", losses.train)
    )
    return f"{noun.title()} {steps[-1]:.2f}, {name} {losses.loss_name} {number(values[-1])}"


def _fraction_done(run: Run) -> float | None:
    """Return how close the run is to its limits, or None if they say little about its end."""
    stop = run.settings.stopping
    fraction = run.seconds / stop.seconds if stop.seconds else 0.0
    if stop.max_steps <= MAX_STEPS_FOR_PROGRESS or not stop.tolerance:
        fraction = max(fraction, _steps_taken(run) / stop.max_steps)
    return fraction if fraction >= 0.005 else None


def run_headless(flags: Flags) -> int:
    """Run one experiment or a batch, print the results, and return the exit status."""
    with InterruptHandler() as interrupts:
        runner = _Runner(flags, interrupts)
        status = _run_batch(runner) if _is_batch(flags) else _run_one(runner)
    if flags.out and runner.has_written and not has_matplotlib():
        runner.console.print_error(NO_FIGURES)
    return status


def _is_batch(flags: Flags) -> bool:
    return len(flags.presets) > 1 or any(map(is_folder, flags.presets))


def _run_one(runner: _Runner) -> int:
    flags, console = runner.flags, runner.console
    preset = flags.presets[0] if flags.presets else None
    outcome = runner.attempt(preset, Destinations(flags.out, flags.save, flags.force, flags.figure))
    with runner.interrupts.deferred():
        if flags.json and (outcome.result or outcome.interrupted):
            console.print_json(outcome.as_json())
        elif outcome.result:
            from ..report.run import report

            console.print(report(outcome.result, outcome.study, console.terminal, console.width))
            if outcome.assignment:
                from ...plots.text_layout import TextLayout
                from ..report.assignment import assignment_rows

                layout = TextLayout(console.terminal, console.width)
                console.print(assignment_rows(outcome.assignment, outcome.check_results, layout))
        for line in _error_messages(outcome, flags):
            console.print_error(line)
    return outcome.exit_status


def _run_batch(runner: _Runner) -> int:
    flags, console = runner.flags, runner.console
    if flags.save:
        raise InputError("--save names one file, and a batch makes many models. Use --out DIR.")
    if flags.figure:
        raise InputError("--figure names one file, and a batch makes many figures. Use --out DIR.")
    presets = [p for name in flags.presets for p in _expanded(name)]
    all_destinations = [
        Destinations(f, None, flags.force) for f in batch_folders(flags.out, presets)
    ]
    for destinations in all_destinations:
        destinations.check()

    results, highest = [], exit_status.OK
    for place, (preset, destinations) in enumerate(zip(presets, all_destinations, strict=True), 1):
        outcome = runner.attempt(preset, destinations, f"{place}/{len(presets)} {preset}: ")
        with runner.interrupts.deferred():
            results.append(outcome.as_json())
            highest = max(highest, outcome.exit_status)
            if flags.json:
                console.print_json(results[-1], one_line=True)
            for line in _error_messages(outcome, flags):
                console.print_error(f"{preset}: {line}")
        if runner.interrupts.requested:
            highest = exit_status.INTERRUPTED
            break
    if not flags.json:
        from ..report.batch import batch_table

        console.print(batch_table(results, len(presets), console.terminal, console.width))
    return highest


def _expanded(preset: str) -> list[str]:
    """Return the presets in a folder, or else the one preset."""
    return presets_in(preset) if is_folder(preset) else [preset]


def _error_messages(outcome: Outcome, flags: Flags) -> list[str]:
    """Return the lines for standard error."""
    messages = [str(check) for check in outcome.check_results if not check.holds]
    if outcome.changed_keys and outcome.result:
        messages.append(
            f"Warning: The assignment fixes {', '.join(outcome.changed_keys)}, so a submission "
            "with these flags' settings fails."
        )
    if (own := outcome.assignment) and outcome.result and outcome.result.run.seconds > own.seconds:
        messages.append(
            f"Warning: Training took {outcome.result.run.seconds:.3g} s, and the grader allows "
            f"{own.seconds:g} s. Use fewer steps or a smaller model."
        )
    if outcome.error:
        messages.append(f"Error: {outcome.error}")
    elif not outcome.result:
        messages.append(outcome.result_json["message"])
    elif outcome.result.diverged and (flags.save or flags.out):
        messages.append("The run diverged, so no model was saved.")
    elif isinstance(outcome.result, SampledResult) and flags.out:
        messages.append("To stop at once, predictions.csv was not written.")
    if flags.figure and outcome.result and outcome.interrupted and not outcome.has_figure:
        messages.append(f"There was nothing to draw yet, so {flags.figure} was not written.")
    return messages

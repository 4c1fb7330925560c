"""fitscope study: a study's plot and table, or its JSON."""

from fitscope.presets.expectations import Expectation, check_study_kind, read_expectation
from fitscope.presets.result import to_json_types
from fitscope.presets.studies import Study, StudyResult, plan
from fitscope.presets.studies.keys import EVERY_KIND
from fitscope.solvers.common.errors import InputError

from ...figures.files import has_matplotlib
from ..console import Console
from ..destinations import NO_FIGURES, PRESET, STUDY_FILES, Destinations
from ..exit_status import BAD_INPUT, DIVERGED, EXPECTATION_FAILED, INTERRUPTED, OK
from ..experiment_from_flags import one_experiment
from ..interruption import InterruptHandler
from ..options import Flags
from ..progress import ProgressBar
from ..study_runner import execute_study


def run_study(kind: str, flags: Flags) -> int:
    """Run a study of this kind, print and write its result, and return the exit status."""
    console = Console(flags)
    console.report_plugins()
    if flags.save and kind.lower() in EVERY_KIND.keys() - {"search"}:
        raise InputError(
            f"--save writes a search's winner, and this {kind} study has no model to save. "
            "Use it with fitscope study search, or with a single run."
        )
    expectations = [_read_check(text, kind.lower()) for text in flags.expect]
    experiment = one_experiment(flags, kind)
    destinations = Destinations(flags.out, flags.save, flags.force, flags.figure)
    destinations.check([*STUDY_FILES, PRESET])
    with InterruptHandler() as interrupts:
        with ProgressBar(console.terminal) as progress:
            progress.show("Loading")
            study = plan(experiment, kind)
            destinations.check_study(study)
            result = execute_study(study, flags.jobs, interrupts, progress)
        if result is None:
            raise KeyboardInterrupt
        with interrupts.deferred():
            # The model is written first, so that a failure to print or draw cannot lose it.
            status, unsaved = _save_winner(destinations, study, result) if flags.save else (OK, "")
            whole = to_json_types(result.as_json())
            checks = [expectation.evaluate({"study": whole}) for expectation in expectations]
            if flags.json:
                whole |= {"expectations": [vars(check) for check in checks]} if checks else {}
                console.print_json(whole)
            else:
                from ...plots.text_layout import TextLayout
                from ..report.study import StudyPanes

                layout = TextLayout(console.terminal, console.width)
                console.print(StudyPanes(result, study.experiment).report(layout))
            for check in checks:
                if not check.holds:
                    console.print_error(str(check))
                    status = max(status, EXPECTATION_FAILED)
            if unsaved:
                console.print_error(unsaved)
            destinations.write_study(
                result, study.experiment, console.terminal, hurry=interrupts.requested
            )
            if flags.out and not has_matplotlib():
                console.print_error(NO_FIGURES)
    return INTERRUPTED if interrupts.requested else status


def _read_check(text: str, kind: str) -> Expectation:
    expectation = read_expectation(text)
    if not expectation.needs_study:
        raise InputError(
            f"--expect {text!r} checks a single run. A study's values start with study., as in "
            "study.validation.accuracy."
        )
    check_study_kind(expectation, kind)
    return expectation


def _save_winner(destinations: Destinations, study: Study, result: StudyResult) -> tuple[int, str]:
    """Return an exit status, and the reason if nothing was saved. The result is still printed."""
    if not result.complete:
        return INTERRUPTED, "The search was interrupted, so no model was saved."
    if result.model is None:
        has_diverged = any(row["status"] == "diverged" for row in result.rows)
        status = DIVERGED if has_diverged else BAD_INPUT
        return status, "The search has no winner, so no model was saved."
    if result.model.status == "diverged":
        return DIVERGED, "The refitted winner diverged, so no model was saved."
    try:
        destinations.write_winner(result, study.experiment)
    except InputError as error:
        return BAD_INPUT, f"Error: {error}"
    return OK, ""

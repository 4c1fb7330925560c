"""fitscope study: a study's plot and table, or its JSON."""

from fitscope.presets.studies import plan

from ...figures.files import has_matplotlib
from ..console import Console
from ..destinations import NO_FIGURES, PRESET, STUDY_FILES, Destinations
from ..exit_status import INTERRUPTED, OK
from ..experiment_from_flags import one_experiment
from ..interruption import InterruptHandler
from ..options import Flags
from ..progress import ProgressBar
from ..study_runner import execute_study


def run_study(kind: str, flags: Flags) -> int:
    """Run a study of this kind, print and write its result, and return the exit status."""
    console = Console(flags)
    console.report_plugins()
    experiment = one_experiment(flags, kind)
    destinations = Destinations(flags.out, None, flags.force, flags.figure)
    destinations.check([*STUDY_FILES, PRESET])
    with InterruptHandler() as interrupts:
        with ProgressBar(console.terminal) as progress:
            progress.show("Loading")
            study = plan(experiment, kind)
            destinations.check(destinations.copy_of_input(experiment))
            destinations.check_table(experiment, STUDY_FILES)
            result = execute_study(study, flags.jobs, interrupts, progress)
        if result is None:
            raise KeyboardInterrupt
        with interrupts.deferred():
            if flags.json:
                console.print_json(result.as_json())
            else:
                from ...plots.text_layout import TextLayout
                from ..report.study import StudyPanes

                layout = TextLayout(console.terminal, console.width)
                console.print(StudyPanes(result, study.experiment).report(layout))
            destinations.write_study(
                result, study.experiment, console.terminal, hurry=interrupts.requested
            )
            if flags.out and not has_matplotlib():
                console.print_error(NO_FIGURES)
    return INTERRUPTED if interrupts.requested else OK

"""fitscope study: many fits, with progress, keeping what is finished if interrupted."""

from typing import TYPE_CHECKING

from fitscope.presets.experiment import Experiment

from ..console import Console
from ..destinations import PRESET, STUDY_FILES, Destinations, study_files
from ..exit_status import INTERRUPTED, OK
from ..experiment_from_flags import one_experiment
from ..interruption import Interruption
from ..options import Flags
from ..progress import Progress

if TYPE_CHECKING:
    from fitscope.presets.studies import Study, StudyResult


def planned(experiment: Experiment, kind: str | None = None) -> "Study":
    from fitscope.presets.studies import plan

    return plan(experiment, kind)


def carry_out(
    study: "Study", jobs: int | None, interruption: Interruption, progress: Progress
) -> "StudyResult | None":
    """The last result; None if it was interrupted before there was one."""
    from fitscope.presets.studies import executor_for

    result = None
    progress.show("Studying")
    try:
        with executor_for(jobs) as executor:
            for result in study.run(executor):
                progress.show(
                    f"Studying, {result.done:,} of {result.total:,}", result.done / result.total
                )
    except KeyboardInterrupt:
        interruption.asked = True
    return result


def run_study(kind: str, flags: Flags) -> int:
    console = Console(flags)
    console.report_plugins()
    experiment = one_experiment(flags)
    destinations = Destinations(flags.out, None, flags.force)
    destinations.check([*STUDY_FILES, PRESET])
    with Interruption() as interruption:
        with Progress(console.terminal) as progress:
            progress.show("Loading")
            study = planned(experiment, kind)
            destinations.check(destinations.copy_of_input(experiment))
            result = carry_out(study, flags.jobs, interruption, progress)
        if result is None:
            raise KeyboardInterrupt
        with interruption.deferred():
            if flags.json:
                console.print_json(result.as_json())
            else:
                from ...plots.text_layout import TextLayout
                from ..report.panes import study_rows

                console.print(study_rows(result, TextLayout(console.terminal, console.width)))
            if flags.out:
                destinations.write(study.experiment, study_files(result, console.terminal))
    return INTERRUPTED if interruption.asked else OK

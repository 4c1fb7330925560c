"""Running a study with a progress bar, and keeping its finished fits after Ctrl-C."""

from contextlib import closing

from fitscope.presets.studies import Study, StudyResult, executor_for

from .interruption import InterruptHandler
from .progress import ProgressBar


def execute_study(
    study: Study, jobs: int | None, interrupts: InterruptHandler, progress: ProgressBar
) -> StudyResult | None:
    """Return the study's last result, or None if it was interrupted before there was one."""
    result = None
    progress.show("Studying")
    try:
        with executor_for(jobs) as executor, closing(study.run(executor)) as results:
            for result in results:
                label = f"Studying, {result.done:,} of {result.total:,}"
                progress.show(label, result.done / result.total)
    except KeyboardInterrupt:
        interrupts.requested = True
    return result

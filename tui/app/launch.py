"""Starting the app, and making sure that nothing outlives it."""

import os
import select
import sys
from threading import Thread
from typing import TYPE_CHECKING

from fitscope.presets.experiment import Experiment
from fitscope.presets.files import load_preset
from fitscope.solvers.common.errors import InputError

from ..plots.content import TerminalStyle
from ..worker.client import WorkerClient
from .compatibility import check

if TYPE_CHECKING:
    from fitscope.presets.lessons import Lesson

FIRST_PRESET = "moons-svm"
HUNG_UP = 129


def launch(
    experiment: Experiment | None,
    *,
    lesson: "Lesson | None" = None,
    autoplay: bool = False,
    look: TerminalStyle,
    low_bandwidth: bool = False,
    fps: float | None = None,
) -> int:
    if os.name != "posix":
        raise InputError("The app needs Linux, macOS or WSL. Add --headless to run without it.")
    experiment = lesson.steps[0].experiment if lesson else experiment or load_preset(FIRST_PRESET)
    check(experiment)
    worker = WorkerClient()  # it imports NumPy and Numba while this process imports Textual
    try:
        from .controls import Fitscope
        from .course import Course
        from .link import Link

        Thread(target=_leave_on_hang_up, args=(sys.stdin.fileno(),), daemon=True).start()
        app = Fitscope(experiment, worker, look, Link.here(low_bandwidth, fps))
        app.course = Course(lesson, autoplay) if lesson else None
        try:
            app.run()
        finally:
            app.session.close()
        return app.return_code or 0
    finally:
        worker.stop()


def _leave_on_hang_up(terminal: int) -> None:
    """A dropped connection does not always send SIGHUP."""
    watcher = select.poll()
    watcher.register(terminal, select.POLLHUP)
    if any(events & select.POLLHUP for _, events in watcher.poll()):
        os._exit(HUNG_UP)

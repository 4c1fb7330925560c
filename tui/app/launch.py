"""Starting the app, and making sure that nothing outlives it."""

import gc
import os
import select
import signal
import sys
from threading import Thread

from fitscope.presets.experiment import Experiment
from fitscope.presets.export.drafts import remove_drafts
from fitscope.presets.files import load_preset
from fitscope.presets.lessons import Lesson
from fitscope.solvers.common.errors import InputError

from ..kiosk import Kiosk
from ..plots.content import TerminalStyle
from ..worker.client import WorkerClient
from .state.bandwidth import BandwidthLimiter
from .state.compatibility import validate
from .state.lesson_validation import validate_lesson

FIRST_PRESET = "first-fit"


def first_experiment(
    experiment: Experiment | None, lesson: Lesson | None, kiosk: Kiosk | None
) -> Experiment:
    """Return that of the lesson, this one or else the first preset's, if the app can open it."""
    if os.name != "posix":
        raise InputError("The app needs Linux, macOS or WSL. Add --headless to run without it.")
    if lesson:
        validate_lesson(lesson, kiosk)
        return lesson.steps[0].experiment
    experiment = experiment or load_preset(FIRST_PRESET)
    validate(experiment, kiosk=kiosk)
    return experiment


def launch(
    experiment: Experiment | None,
    *,
    lesson: Lesson | None = None,
    autoplay: bool = False,
    terminal: TerminalStyle,
    low_bandwidth: bool = False,
    fps: float | None = None,
    kiosk: Kiosk | None = None,
) -> int:
    """Run the app on a lesson, an experiment or else the first preset. Return its exit status."""
    welcome = experiment is None and lesson is None
    experiment = first_experiment(experiment, lesson, kiosk)
    if kiosk:
        kiosk.confine_process()
    worker = WorkerClient(kiosk)  # it imports NumPy and Numba while this process imports Textual
    gc.disable()  # until the app is ready: start-up makes many objects and little garbage
    try:
        from .app import FitscopeApp
        from .kiosk_app import KioskApp

        if kiosk and kiosk.in_browser:
            limiter = BandwidthLimiter(fps, low_bandwidth, over_ssh=True)
        else:
            Thread(target=_exit_on_hang_up, args=(sys.stdin.fileno(),), daemon=True).start()
            limiter = BandwidthLimiter.from_environment(low_bandwidth, fps)
        arguments = experiment, worker, terminal, limiter, lesson, autoplay, welcome
        app = KioskApp(*arguments, kiosk=kiosk) if kiosk else FitscopeApp(*arguments)
        app.run()
        return app.return_code or 0
    finally:
        worker.stop()


def _exit_on_hang_up(descriptor: int) -> None:
    """Watch the terminal, because a dropped connection does not always send SIGHUP."""
    watcher = select.poll()
    watcher.register(descriptor, select.POLLHUP)
    if any(events & select.POLLHUP for _, events in watcher.poll()):
        remove_drafts()
        os._exit(128 + signal.SIGHUP)

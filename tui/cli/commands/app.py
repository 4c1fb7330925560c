"""fitscope and fitscope lesson: opening the app."""

import os
import sys

from fitscope.presets.experiment import Experiment
from fitscope.presets.lessons import Lesson, load_lesson
from fitscope.solvers.common.errors import InputError

from ..console import Console
from ..experiment_from_flags import one_experiment
from ..options import Flags


def open_app(flags: Flags) -> int:
    """Open the app on the experiment that the flags describe, and return the exit status."""
    experiment = one_experiment(flags)
    return _launch(experiment if experiment.tables else None, None, False, flags)


def open_lesson(name: str, autoplay: bool, flags: Flags) -> int:
    """Open the app on a lesson, given by name or path, and return the exit status."""
    return _launch(None, load_lesson(name), autoplay, flags)


def _launch(
    experiment: Experiment | None, lesson: Lesson | None, autoplay: bool, flags: Flags
) -> int:
    if cause := _why_no_terminal():
        raise InputError(
            f"The app needs a terminal, and {cause}. Add --headless for a report or --json "
            "for the result; over SSH, connect with ssh -t. See also: fitscope --help"
        )
    from ...app.launch import launch

    return launch(
        experiment,
        lesson=lesson,
        autoplay=autoplay,
        terminal=Console(flags).terminal,
        low_bandwidth=flags.low_bandwidth,
        fps=flags.fps,
    )


def _why_no_terminal() -> str:
    has_input, has_output = bool(sys.stdin and sys.stdin.isatty()), sys.stdout.isatty()
    if not (has_input or has_output):
        return "there is none"
    if not has_input:
        return "standard input is redirected"
    if not has_output:
        return "standard output is redirected"
    return "TERM=dumb says that this one cannot draw it" if os.environ.get("TERM") == "dumb" else ""

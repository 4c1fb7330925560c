"""fitscope and fitscope lesson: opening the app."""

import os
import sys

from fitscope.presets.assignments.assignment import assignment_in
from fitscope.presets.data.allowed_tables import named_tables
from fitscope.presets.data.readers.file_bytes import (
    STANDARD_INPUT,
    errors_naming_file,
    file_version,
)
from fitscope.presets.experiment import Experiment
from fitscope.presets.files import load_preset
from fitscope.presets.lessons import Lesson, load_lesson
from fitscope.solvers.common.errors import InputError

from ...kiosk import IDLE_SECONDS, Kiosk
from ...plots.content import TerminalStyle
from ..console import Console
from ..experiment_from_flags import one_experiment
from ..options import Flags

WEB_DRIVER = "textual.drivers.web_driver:WebDriver"  # by which `fitscope serve` starts the app


def open_app(flags: Flags) -> int:
    """Open the app on the experiment that the flags describe, and return the exit status."""
    return _launch(_experiment(flags), None, False, flags)


def open_lesson(name: str, autoplay: bool, flags: Flags) -> int:
    """Open the app on a lesson, given by name or path, and return the exit status."""
    return _launch(None, load_lesson(name), autoplay, flags)


def check_kiosk(lesson_name: str | None, flags: Flags) -> None:
    """Raise the InputError that a kiosk with these options would raise, without opening it."""
    from ...app.launch import first_experiment

    experiment, lesson = _experiment(flags), load_lesson(lesson_name) if lesson_name else None
    if experiment and lesson:
        raise InputError("A lesson has its own settings. Drop --lesson, or the other choices.")
    first_experiment(experiment, lesson, _kiosk(experiment, lesson, flags))


def _experiment(flags: Flags) -> Experiment | None:
    experiment = one_experiment(flags)
    assignment = assignment_in(experiment)
    preset = load_preset(flags.presets[0]) if assignment and flags.presets else Experiment()
    if assignment and (keys := assignment.overridden_keys(preset)):
        raise InputError(f"The assignment fixes {', '.join(keys)}. Drop the flag that sets it.")
    return experiment if experiment.tables else None


def _kiosk(experiment: Experiment | None, lesson: Lesson | None, flags: Flags) -> Kiosk:
    """Make the kiosk that can read the tables of this experiment or lesson, and no others."""
    steps = lesson.steps if lesson else ()
    shown = [experiment, *(s.experiment for s in steps), *(s.revealed for s in steps)]
    paths = {path for each in shown if each for _, path in named_tables(each.tables)}
    for path in sorted(paths - {STANDARD_INPUT}):  # a visitor could not correct it
        with errors_naming_file(path):
            if file_version(path) is None:
                raise InputError("A kiosk reads its tables many times. Name an ordinary file.")
    idle_seconds = IDLE_SECONDS if flags.idle is None else flags.idle
    return Kiosk(frozenset(paths), idle_seconds, os.environ.get("TEXTUAL_DRIVER") == WEB_DRIVER)


def _launch(
    experiment: Experiment | None, lesson: Lesson | None, autoplay: bool, flags: Flags
) -> int:
    if flags.idle is not None and not flags.kiosk:
        raise InputError("--idle is a kiosk's limit. Add --kiosk, or drop it.")
    kiosk = _kiosk(experiment, lesson, flags) if flags.kiosk else None
    terminal = Console(flags).terminal
    if kiosk and kiosk.in_browser:
        terminal = TerminalStyle(dark=not flags.light, ascii=flags.ascii)
    elif cause := _why_no_terminal():
        raise InputError(
            f"The app needs a terminal, and {cause}. Add --headless for a report or --json "
            "for the result; over SSH, connect with ssh -t. See also: fitscope --help"
            if kiosk is None
            else f"This kiosk needs a terminal, and {cause}. Connect with ssh -t."
        )
    from ...app.launch import launch

    return launch(
        experiment,
        lesson=lesson,
        autoplay=autoplay,
        terminal=terminal,
        low_bandwidth=flags.low_bandwidth,
        fps=flags.fps,
        kiosk=kiosk,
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

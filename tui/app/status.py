"""What the title bar and the message line say about a session."""

import math
from pathlib import Path
from time import monotonic

from fitscope.presets.data.loading import DEFAULT_DATASET
from fitscope.solvers.common.formatting import count

from ..plots.content import Span
from .form.fields import format_value
from .state.lesson_progress import LessonProgress
from .state.session import Session
from .widgets.message_line import StatusMessage

SPINNER, SPINNER_SECONDS = "|/-\\", 0.2
MAX_PROGRESS_LABEL = 28
_STATUS_SYMBOLS = {
    "running": ("▶", "$primary"),
    "paused": ("‖", ""),
    "converged": ("✓", "$success"),
    "early-stopped": ("✓", "$success"),
    "stalled": ("!", "$warning"),
    "diverged": ("✗", "$error"),
}


def describe_experiment(session: Session) -> str:
    """Name the data, the model, the regularizer and the optimizer."""
    experiment, settings = session.experiment, session.settings
    file = experiment.get("data.file")
    names = [Path(file).name if file else experiment.get("data.name", DEFAULT_DATASET)]
    names += [part["name"] for part in (settings.model, settings.regularizer, settings.optimizer)]
    return " · ".join(name for name in names if name not in ("none", "direct"))


def describe_status(session: Session, speed: float) -> Span:
    """Return the run's status with its style, or a spinner if the next frame is slow to come."""
    progress, seconds = session.progress, monotonic() - session.progress_since
    if progress and (session.run_status is None or seconds > SPINNER_SECONDS):
        spinner = SPINNER[int(seconds / SPINNER_SECONDS) % len(SPINNER)]
        amount = f"{seconds:.0f} s" if progress.fraction is None else f"{progress.fraction:.0%}"
        return f"{spinner} {progress.label[:MAX_PROGRESS_LABEL]} {amount}", "$warning"
    if session.run_status is None:
        return "✗ cannot run", "bold $error"
    status = session.run_status.status
    symbol, colour = _STATUS_SYMBOLS.get(status, ("■", "$warning"))
    return f"{symbol} {status.replace('-', ' ')}{_describe_speed(speed)}", f"bold {colour}"


def _describe_speed(speed: float) -> str:
    if speed == 1:
        return ""
    if speed == math.inf:
        return " at full speed"
    return f" ×{speed:g}" if speed > 1 else f" ×1/{1 / speed:g}"


def describe_missing_frame(session: Session) -> tuple[str, str]:
    """Return the title and the text to show in place of the plots."""
    if (progress := session.progress) is None:
        return "This cannot run", session.failure
    once = ". This happens once: the result is kept for every later run."
    return "", progress.label + (once if progress.compiling else "…")


def run_message(session: Session, lesson: LessonProgress | None) -> StatusMessage:
    """Return the most pressing of the diagnosis, the warnings and the run's description."""
    status = session.run_status
    if status is None or (lesson and not lesson.revealed):
        return StatusMessage()
    remedy = ", ".join(
        f"{key.removesuffix('.name').rpartition('.')[2]} {format_value(value)}"
        for key, value in session.remedy.items()
    )
    hint, n_warnings = f"m: set {remedy}" if remedy else "", len(status.warnings)
    if status.diagnosis:
        if "data.features" in status.diagnosis.remedy:  # the columns that stay are too many to list
            hint = "m: leave out"
        style = "$error" if status.status == "diverged" else "$warning"
        n_hidden = len(set(status.warnings) - {status.diagnosis.message, status.message})
        hints = filter(None, (f"i: {count(n_hidden, 'warning')}" if n_hidden else "", hint))
        return StatusMessage(status.diagnosis.message, style, " · ".join(hints))
    on_study_tab = session.view["tab"] == "study"
    if n_warnings and on_study_tab:  # one cell's warning must not hide the study's conclusion
        hints = filter(None, (hint, f"i: {count(n_warnings, 'warning')}"))
        return StatusMessage(status.message, "$muted", " · ".join(hints))
    if n_warnings:
        more = f"i: {n_warnings} warnings" if n_warnings > 1 else ""
        return StatusMessage(status.warnings[0], "$warning", hint or more)
    about = "" if lesson else session.experiment.about
    text = (status.message or about) if on_study_tab else (about or status.message)
    return StatusMessage(text, "$muted", hint)


def full_messages(
    session: Session, lesson: LessonProgress | None, last_notification: str
) -> list[str]:
    """Return every text that the message line or the lesson's panel may have cut short."""
    if lesson:
        texts = [lesson.step.text, lesson.step.question]
        texts += [lesson.step.answer] if lesson.revealed else []
    else:
        texts = [last_notification, session.experiment.title, session.experiment.about]
    if status := session.run_status:
        diagnosis = status.diagnosis.message if status.diagnosis else ""
        is_in_message = diagnosis.rstrip(".") in status.message
        texts += [status.message, "" if is_in_message else diagnosis, *status.warnings]
    return list(dict.fromkeys(filter(None, texts)))

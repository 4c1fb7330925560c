"""What the title bar, the timeline and the message line say about a session."""

import math
from pathlib import Path
from time import monotonic

from fitscope.presets.data.loading import DEFAULT_DATASET
from fitscope.presets.lessons.step import LETTERS
from fitscope.solvers.common.formatting import count, duration
from fitscope.solvers.core.settings import NAMED_SECTIONS

from ..plots.content import Span
from ..worker.messages import RunStatus
from .form.fields import format_value
from .state.lesson_progress import LessonProgress
from .state.live_checks import live_checks
from .state.locks import is_locked
from .state.session import Session
from .widgets.message_line import StatusMessage
from .widgets.timeline import TimelineText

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
_STATUS_WORDS = {"max-steps": "step limit", "early-stopped": "stopped early"}


def describe_experiment(session: Session) -> tuple[tuple[str, str], ...]:
    """Name the data, the model, the regularizer and the optimizer, each after its label."""
    experiment, settings = session.experiment, session.settings
    file = experiment.get("data.file")
    parts = [("data", Path(file).name if file else experiment.get("data.name", DEFAULT_DATASET))]
    parts += [(section, getattr(settings, section)["name"]) for section in NAMED_SECTIONS]
    return tuple((label, name) for label, name in parts if name not in ("none", "direct"))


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
    words = _STATUS_WORDS.get(status, status.replace("-", " "))
    return f"{symbol} {words}{_describe_speed(speed)}", f"bold {colour}"


def _describe_speed(speed: float) -> str:
    if speed == 1:
        return ""
    if speed == math.inf:
        return " at full speed"
    return f" ×{speed:g}" if speed > 1 else f" ×1/{1 / speed:g}"


def describe_timeline(session: Session, lesson: LessonProgress | None) -> TimelineText | None:
    """Describe the progress of the study while one runs, and otherwise that of the run."""
    if (status := session.run_status) is None:
        return None
    if lesson and lesson.is_waiting and (status.step == 0 or not session.is_frame_current):
        return TimelineText(0, "not trained yet", "")
    if status.study_progress:
        done, total = status.study_progress
        return TimelineText(done / max(total, 1), f"fit {done:,} of {total:,}", "escape cancels")
    done, total = status.step, status.furthest_step
    position = f"{status.noun} {done:,}"
    if status.noun == "solve":
        position = "solved in one step" if done else "not trained yet"
    elif done != total == status.final_step:
        position += f" of {total:,}"
    # Only an L1 penalty sets weights to zero, and a summary may answer an open question.
    is_trivial = status.summary.startswith("nonzero weights") and not session.settings.penalty.lasso
    is_asked = lesson is not None and bool(lesson.step.question) and not lesson.revealed
    details = (
        count(status.n_pinned, "pinned run") if status.n_pinned else "",
        "" if is_trivial or is_asked else status.summary,
        "" if lesson else f"{duration(status.seconds)} to train",
    )
    return TimelineText(min(done / max(total, 1), 1.0), position, " · ".join(filter(None, details)))


def describe_missing_frame(session: Session) -> tuple[str, str]:
    """Return the title and the text to show in place of the plots."""
    if (progress := session.progress) is None:
        return "This cannot run", session.failure
    once = ". This happens once: the result is kept for every later run."
    return "", progress.label + (once if progress.compiling else "…")


def welcome_message(*, in_form: bool) -> StatusMessage:
    """Say what the first screen shows, what to try, and where the course is."""
    keys = "→" if in_form else "tab, then →,"
    return StatusMessage(
        "Gradient descent moves the line, step by step, until it fits the points.",
        hint=f"Press {keys} to raise the learning rate, or g for the course.",
    )


def run_message(session: Session, lesson: LessonProgress | None) -> StatusMessage:
    """Return the most pressing of the diagnosis, the warnings and the run's description."""
    status = session.run_status
    if status is None or (lesson and not (lesson.revealed and session.is_frame_current)):
        return StatusMessage()
    if lesson and session.view["compare"]:  # a message would be about none of the runs shown
        return StatusMessage()
    remedy = ", ".join(
        f"{key.removesuffix('.name').rpartition('.')[2]} {format_value(value)}"
        for key, value in session.remedy.items()
    )
    # In a lesson the remedy is often the solution to a later goal.
    is_offered = not (lesson or any(is_locked(session.assignment, key) for key in session.remedy))
    hint, n_warnings = f"m: set {remedy}" if remedy and is_offered else "", len(status.warnings)
    if status.diagnosis:
        if hint and "data.features" in status.diagnosis.remedy:  # too many columns stay to list
            hint = "m: leave out"
        style = "$error" if status.status == "diverged" else "$warning"
        n_hidden = len(set(status.warnings) - {status.diagnosis.message, status.message})
        hints = filter(None, (f"i: {count(n_hidden, 'warning')}" if n_hidden else "", hint))
        return StatusMessage(status.diagnosis.message, style, " · ".join(hints))
    if session.view["tab"] == "study" and session.experiment.get("study.kind"):
        return StatusMessage() if lesson else _study_message(session.experiment.about, status, hint)
    if n_warnings:
        more = f"i: {n_warnings} warnings" if n_warnings > 1 else ""
        return StatusMessage(status.warnings[0], "$warning", hint or more)
    # In a lesson the status says that a run has converged, and the step says the rest.
    return StatusMessage("" if lesson else session.experiment.about or status.message, "$muted")


def _study_message(about: str, status: RunStatus, remedy_hint: str) -> StatusMessage:
    """Give a preset's sentence, or else the study's conclusion. No cell's warning hides them."""
    more = count(len(status.warnings), "warning") if status.warnings else "result" * bool(about)
    hints = filter(None, (remedy_hint, f"i: {more}" if more else ""))
    return StatusMessage(about or status.message, "$muted", " · ".join(hints))


def full_messages(session: Session, lesson: LessonProgress | None, recent: list[str]) -> list[str]:
    """Return every text that may have been cut short, but none that gives an answer away."""
    if lesson:
        parts = ", ".join(f"{label} {name}" for label, name in describe_experiment(session))
        texts = [*_step_texts(lesson), *recent, f"This run has {parts}."]
    else:
        texts = [*recent, session.experiment.title, session.experiment.about]
    if (assignment := session.assignment) and not lesson:
        checks = [check.text for check in live_checks(assignment, session)]
        free = f"You may change: {', '.join(assignment.free) or 'nothing'}."
        limits = (
            f"The grader allows {assignment.seconds:g} s on one core, "
            f"and {assignment.memory:,} MB of memory."
        )
        texts = [assignment.task, *checks, f"{free} {limits}", *texts]
    if (status := session.run_status) and (lesson is None or lesson.revealed):
        diagnosis = status.diagnosis.message if status.diagnosis else ""
        is_in_message = diagnosis.rstrip(".") in status.message
        texts += [status.message, "" if is_in_message else diagnosis, *status.warnings]
        if remedy := ", ".join(f"{k} to {format_value(v)}" for k, v in session.remedy.items()):
            texts.append(f"Press m to set {remedy}.")
    return list(dict.fromkeys(filter(None, texts)))


def _step_texts(lesson: LessonProgress) -> list[str]:
    step = lesson.step
    texts = [step.text, step.question]
    if step.goal and (attempt := lesson.attempt):
        texts += [f"Goal: {step.goal.text}", f"You may change: {', '.join(step.goal.free)}."]
        texts.append(attempt.text)
    for letter, choice in zip(LETTERS, step.choices, strict=False):
        text, mark = f"{letter}) {choice.text}", "✓" if choice.correct else "✗"
        texts.append(f"{mark} {text.rstrip('.')}: {choice.feedback}" if lesson.revealed else text)
    return [*texts, step.answer if lesson.revealed else ""]

"""The checks of a lesson's settings that need no data."""

from fitscope.presets.lessons.lesson import Lesson, located

from ...kiosk import Kiosk
from .compatibility import validate


def validate_lesson(lesson: Lesson, kiosk: Kiosk | None = None) -> None:
    """Check the steps before the lesson begins. Format 1 opens if its first step can run."""
    for index in range(len(lesson.steps) if lesson.format > 1 else 1):
        validate_step(lesson, index, kiosk)


def validate_step(lesson: Lesson, index: int, kiosk: Kiosk | None = None) -> None:
    step = lesson.steps[index]
    with located(lesson.path, index):
        validate(step.experiment, kiosk=kiosk)
        if step.revealed != step.experiment:
            validate(step.revealed, kiosk=kiosk)

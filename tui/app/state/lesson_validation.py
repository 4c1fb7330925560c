"""The checks of a lesson's settings that need no data."""

from fitscope.presets.lessons.lesson import Lesson, located

from .compatibility import validate


def validate_lesson(lesson: Lesson) -> None:
    """Check the steps before the lesson begins. Format 1 opens if its first step can run."""
    for index in range(len(lesson.steps) if lesson.format > 1 else 1):
        validate_step(lesson, index)


def validate_step(lesson: Lesson, index: int) -> None:
    step = lesson.steps[index]
    with located(lesson.path, index):
        validate(step.experiment)
        if step.revealed != step.experiment:
            validate(step.revealed)

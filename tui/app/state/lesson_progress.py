"""A learner's place in a lesson, and the moves from one step to another."""

from dataclasses import dataclass

from fitscope.presets.experiment import Experiment
from fitscope.presets.lessons.lesson import Lesson, Step

from ...worker import messages
from .compatibility import validate
from .session import Session

CHARACTERS_PER_SECOND = 18
MIN_READING_SECONDS = 5.0


@dataclass
class LessonProgress:
    """Opens each step's experiment in the session, paused until its answer is revealed."""

    lesson: Lesson
    session: Session
    autoplay: bool = False
    index: int = 0
    revealed: bool = False

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.index]

    @property
    def is_finished(self) -> bool:
        return self.revealed and self.index == len(self.lesson.steps) - 1

    @property
    def is_modified(self) -> bool:
        """Whether the learner has changed the step's settings."""
        return _settings(self.session.experiment) != _settings(self.step.experiment)

    @property
    def reading_seconds(self) -> float:
        """The time needed to read the text that appeared last."""
        step = self.step
        text = step.answer if self.revealed and step.question else step.text + step.question
        return max(MIN_READING_SECONDS, len(text) / CHARACTERS_PER_SECOND)

    def go_to(self, index: int) -> None:
        """Open a step. The first follows the last, and one with no question plays at once."""
        follows = index == self.index + 1 and not self.is_modified
        index %= len(self.lesson.steps)
        validate(self.lesson.steps[index].experiment)
        self.index = index
        self.revealed = not self.step.question
        self.session.send(messages.Pin(follows and self.step.pin))
        self.session.open(self.step.experiment, paused=not self.revealed)

    def advance(self) -> bool:
        """Return to the step, reveal its answer, or go on. Return False at the lesson's end."""
        if self.is_modified:
            self.go_to(self.index)
        elif not self.revealed:
            self.revealed = True
            self.session.send(messages.Pause(False))
        elif self.is_finished and not self.autoplay:
            return False
        else:
            self.go_to(self.index + 1)
        return True


def _settings(experiment: Experiment) -> dict[str, object]:
    ignored = ("view.", "title", "about")
    return {key: value for key, value in experiment.flat().items() if not key.startswith(ignored)}

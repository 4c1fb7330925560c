"""A learner's place in a lesson, and the panel that shows it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from fitscope.presets.experiment import Experiment

from ..plots.content import Row
from ..plots.palette import palette
from ..plots.text_layout import TextLayout
from .boxes import boxed

if TYPE_CHECKING:
    from fitscope.presets.lessons import Lesson
    from fitscope.presets.lessons.lesson import Step

LETTERS_A_SECOND = 18
LEAST_SECONDS = 5.0


@dataclass
class Course:
    lesson: "Lesson"
    autoplay: bool = False
    place: int = 0
    revealed: bool = False

    def __post_init__(self) -> None:
        self.go_to(self.place)

    @property
    def step(self) -> "Step":
        return self.lesson.steps[self.place]

    @property
    def at_the_end(self) -> bool:
        return self.revealed and self.place == len(self.lesson.steps) - 1

    @property
    def reading_seconds(self) -> float:
        return max(LEAST_SECONDS, sum(len(text) for text in self._texts()) / LETTERS_A_SECOND)

    def go_to(self, place: int) -> None:
        """A step with no question has nothing to hold back."""
        self.place = place % len(self.lesson.steps)
        self.revealed = not self.step.question

    def wandered(self, experiment: Experiment) -> bool:
        return _settings(experiment) != _settings(self.step.experiment)

    def panel(self, page: TextLayout, experiment: Experiment, most: int) -> list[Row]:
        """It is as high before the answer as after, so that the plots keep still."""
        colours, inner = palette(page.terminal), TextLayout(page.terminal, page.width - 4)
        step, steps = self.step, len(self.lesson.steps)
        asking = inner.paragraph(step.text) + inner.paragraph(
            step.question, f"bold {colours.warning}"
        )
        answer = inner.paragraph(step.question, colours.muted) if step.question else asking
        answer = answer + inner.paragraph(step.answer, "bold")
        rows = answer if self.revealed else asking
        if self.wandered(experiment):
            onward = "n back to the lesson"
        else:
            onward = "n finish" if self.at_the_end else "n next" if self.revealed else "n reveal"
        height = max(len(asking), len(answer)) + 2
        caption = onward + " · N previous" * (self.place > 0) + " · i read all" * (height > most)
        title = f"{self.lesson.title} · {self.place + 1} of {steps}"
        return boxed(
            page, min(height, most), title, rows, caption=(caption, colours.accent), focused=True
        )

    def _texts(self) -> tuple[str, ...]:
        step = self.step
        return (step.answer,) if self.revealed and step.question else (step.text, step.question)


def _settings(experiment: Experiment) -> dict[str, object]:
    unseen = ("view.", "title", "about")
    return {key: value for key, value in experiment.flat().items() if not key.startswith(unseen)}

"""A learner's place in a lesson, and the moves from one step to another."""

from dataclasses import dataclass

from fitscope.presets.experiment import Experiment, flatten
from fitscope.presets.lessons.finished import record_finished
from fitscope.presets.lessons.lesson import Lesson
from fitscope.presets.lessons.step import Step, run_settings

from ...worker import messages
from .attack_keys import training_settings
from .attempt import Attempt, judge, solution
from .lesson_validation import validate_lesson, validate_step
from .session import Session

CHARACTERS_PER_SECOND = 18
MIN_READING_SECONDS = 5.0


@dataclass
class LessonProgress:
    """Opens each step's experiment in the session, and holds back its outcome until the answer."""

    lesson: Lesson
    session: Session
    autoplay: bool = False
    index: int = 0
    revealed: bool = False
    """Whether the answer shows. A step with no question or goal is revealed from the start."""
    choice: int | None = None
    """The choice whose feedback shows."""

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.index]

    @property
    def is_finished(self) -> bool:
        return self.revealed and self.index == len(self.lesson.steps) - 1

    @property
    def is_modified(self) -> bool:
        """Whether the learner has changed the settings of a step that does not ask for that."""
        own = self.step.revealed if self.revealed else self.step.experiment
        return not self.step.goal and run_settings(self.session.experiment) != run_settings(own)

    @property
    def is_waiting(self) -> bool:
        """Whether the run waits at step 0 for the answer to a question."""
        return bool(self.step.question) and not (self.revealed or self.step.play)

    @property
    def attempt(self) -> Attempt | None:
        """How the run stands against the step's goal, if it has one."""
        goal = self.step.goal
        return judge(goal, self.step.experiment, self.session) if goal else None

    @property
    def reading_seconds(self) -> float:
        """The time needed to read the text that appeared last."""
        step = self.step
        prompt = step.goal.text if step.goal else step.question
        if not prompt:
            texts = [step.text, step.answer]
        elif self.revealed:
            texts = [step.answer, "" if self.choice is None else step.choices[self.choice].feedback]
        else:
            texts = [step.text, prompt, *(choice.text for choice in step.choices)]
        return max(MIN_READING_SECONDS, sum(map(len, texts)) / CHARACTERS_PER_SECOND)

    def begin(self) -> None:
        validate_lesson(self.lesson)
        self.go_to(0)

    def go_to(self, index: int) -> None:
        """Open a step. The first follows the last, and one with no question plays at once."""
        follows = index == self.index + 1 and not self.is_modified
        index %= len(self.lesson.steps)
        validate_step(self.lesson, index, self.session.kiosk)
        self.index, self.choice, step = index, None, self.lesson.steps[index]
        self._set_revealed(not (step.question or step.goal))
        self.session.send(messages.Pin(follows and step.pin))
        self.session.open(step.experiment, paused=self.is_waiting)

    def advance(self) -> bool:
        """Return to the step, reveal its answer, or go on. Return False at the lesson's end."""
        if self.is_modified:
            self.go_to(self.index)
        elif not self.revealed:
            self.choice = next((i for i, c in enumerate(self.step.choices) if c.correct), None)
            self._reveal()
        elif self.is_finished and not self.autoplay:
            return False
        else:
            self.go_to(self.index + 1)
        return True

    def choose(self, choice: int) -> None:
        """Answer the question, or once it is answered, show the feedback of another choice."""
        if not self.revealed:
            if self.is_modified:  # the feedback is about the step's own run
                self.go_to(self.index)
            self._reveal()
        self.choice = choice

    def check_goal(self) -> bool:
        """Reveal the answer if the learner's run has just met the goal, and return whether so."""
        if self.revealed or not ((attempt := self.attempt) and attempt.is_met):
            return False
        self._set_revealed(True)
        self._reveal_view()
        return True

    def leave(self) -> None:
        session = self.session
        session.conceals_outcome = session.wants_result = session.starts_at_end = False
        session.set_view({})

    def _reveal(self) -> None:
        was_waiting = self.is_waiting
        self._set_revealed(True)
        if _changes_run(self.step):
            if self.step.goal:
                self.session.notify(f"One solution: {solution(self.step)}. u returns to yours.")
            self.session.change_to(self.step.revealed)
        else:
            self._reveal_view()
        if was_waiting and _keeps_training(self.step):
            self.session.send(messages.Pause(False))

    def _reveal_view(self) -> None:
        """Show the answer's view. If the step has none, the learner's own stays."""
        view = _view(self.step.revealed)
        self.session.set_view({"view": None, **view} if view != _view(self.step.experiment) else {})

    def _set_revealed(self, revealed: bool) -> None:
        self.revealed, step, session = revealed, self.step, self.session
        session.conceals_outcome = self.is_waiting
        session.wants_result = step.goal is not None
        # The run that an answer brings is played, so that the change can be watched.
        session.starts_at_end = step.play and not (revealed and step.question)
        if self.is_finished and not self.autoplay and (name := self.lesson.name):
            record_finished(name)


def _changes_run(step: Step) -> bool:
    return run_settings(step.revealed) != run_settings(step.experiment)


def _keeps_training(step: Step) -> bool:
    return training_settings(step.revealed) == training_settings(step.experiment)


def _view(experiment: Experiment) -> dict[str, object]:
    return flatten(experiment.section("view"), "view.")

"""One step of a lesson: an experiment, with a question or a goal about it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.parameters import Parameter, read_section

from ..experiment import Experiment, flatten
from ..files import experiment_in, load_preset
from .goal import Goal, read_goal

LETTERS = "abcd"
MIN_CHOICES = 2

_FORMAT_2_KEYS = (
    Parameter("play", "bool", False, "Run to the end first, and ask about the finished picture."),
    Parameter("reveal", "table", {}, "Preset keys to change when the answer is revealed."),
    Parameter("choices", "tables", (), "The answers to choose from, each with its feedback."),
    Parameter("goal", "text", "", "What the learner is to achieve by changing the settings."),
    Parameter("expect", "texts", (), "The comparisons that meet the goal, as for --expect."),
    Parameter("free", "texts", (), "The sections and keys that may be changed to meet the goal."),
)
STEP = (
    Parameter("text", "text", "", "A few sentences that introduce the step."),
    Parameter("question", "text", "", "What to predict before the run plays."),
    Parameter("answer", "text", "", "Shown once the run is revealed."),
    Parameter("preset", "text", "", "Start afresh from this preset, not from the last step."),
    Parameter("fresh", "bool", False, "Start afresh from the defaults, not from the last step."),
    Parameter("set", "table", {}, "Preset keys to change, the view's included."),
    Parameter("pin", "bool", False, "Keep the last step's run on the plots."),
    *_FORMAT_2_KEYS,
)
CHOICE = (
    Parameter("text", "text", "", "The answer that is offered."),
    Parameter("feedback", "text", "", "Why it is right or wrong."),
    Parameter("correct", "bool", False, "Whether it is right."),
)

# TOML has no null with which the next step could unset these, so it does not inherit them.
_ONE_STEP_KEYS = tuple(
    f"view.{name}" for name in ("pane", "zoom", "overlays", "select", "query", "compare", "points")
)


@dataclass(frozen=True)
class Choice:
    text: str
    feedback: str
    correct: bool


@dataclass(frozen=True)
class Step:
    text: str
    question: str
    answer: str
    experiment: Experiment
    revealed: Experiment
    """The experiment with the keys of `reveal` applied."""
    pin: bool = False
    play: bool = False
    choices: tuple[Choice, ...] = ()
    goal: Goal | None = None


def run_settings(experiment: Experiment) -> dict[str, Any]:
    """Return the keys that decide what is run, without those that decide how it is shown."""
    ignored = ("view.", "assignment.", "title", "about")
    return {key: value for key, value in experiment.flat().items() if not key.startswith(ignored)}


def read_step(table: Mapping[str, Any], previous: Step | None, folder: Path, version: int) -> Step:
    """Check a step of a file in this folder and of this format."""
    if version < 2 and (newer := [p.name for p in _FORMAT_2_KEYS if p.name in table]):
        raise InputError(f"{newer[0]} needs format 2. Write format = 2 at the top of the file.")
    step = read_section("steps", STEP, table)
    text, question, answer, goal_text = (
        _one_line(step[key]) for key in ("text", "question", "answer", "goal")
    )
    if question and goal_text:
        raise InputError("A step has a question or a goal, not both. Split it into two steps.")
    if "choices" in table and not question:
        raise InputError('choices need a question. Add one, such as question = "Which is lower?".')
    if step["reveal"] and not (question or goal_text):
        raise InputError("reveal needs a question or a goal. Add one, or move its keys to set.")

    experiment = _changed(_starting_point(step, previous, folder), step["set"], folder)
    revealed = _changed(experiment, step["reveal"], folder)
    choices = _read_choices(step["choices"]) if "choices" in table else ()
    if goal := read_goal(goal_text, step["expect"], step["free"], experiment):
        _check_solution(goal, step["reveal"])
    return Step(
        text, question, answer, experiment, revealed, step["pin"], step["play"], choices, goal
    )


def _starting_point(step: Mapping[str, Any], previous: Step | None, folder: Path) -> Experiment:
    if preset := step["preset"]:
        return load_preset(str(folder / preset) if preset.endswith(".toml") else preset)
    if step["fresh"] or previous is None:
        return Experiment()
    last = previous.revealed
    return last.with_values({key: None for key in _ONE_STEP_KEYS if last.get(key) is not None})


def _changed(experiment: Experiment, values: Mapping[str, Any], folder: Path) -> Experiment:
    values = flatten(values)
    if "view.tab" in values:  # the pane of another tab would take the place of this tab's own
        values = {"view.pane": None} | values
    return experiment_in(experiment.with_values(values).tables, folder)


def _read_choices(tables: Sequence[Mapping[str, Any]]) -> tuple[Choice, ...]:
    if not MIN_CHOICES <= len(tables) <= len(LETTERS):
        raise InputError(
            f"A question takes from {MIN_CHOICES} to {len(LETTERS)} choices, not {len(tables)}."
        )
    choices = []
    for letter, table in zip(LETTERS, tables, strict=False):
        choice = read_section("choices", CHOICE, table)
        for key in ("text", "feedback"):
            if not choice[key].strip():
                raise InputError(f'Choice {letter} has no {key}. Add {key} = "…" to it.')
        choices.append(
            Choice(_one_line(choice["text"]), _one_line(choice["feedback"]), choice["correct"])
        )
    if not any(choice.correct for choice in choices):
        raise InputError("No choice is correct. Add correct = true to at least one.")
    return tuple(choices)


def _check_solution(goal: Goal, reveal: Mapping[str, Any]) -> None:
    for key in flatten(reveal):
        if not (key.startswith("view.") or goal.allows(key)):
            raise InputError(
                f"reveal changes {key}, which the learner may not. Add it to free, or move it "
                "to set."
            )


def _one_line(text: str) -> str:
    return " ".join(text.split())

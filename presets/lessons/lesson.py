"""A lesson is a list of steps, each with some text, a question and an experiment."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.parameters import Parameter, read_section

from ..experiment import Experiment
from ..files import experiment_in, find_file, load_preset, read_toml

FORMAT = 1
MAX_STEPS = 200

LESSON = (
    Parameter("title", "text", "", "Shown in the list and above each step."),
    Parameter("about", "text", "", "One sentence for the list."),
    Parameter("steps", "tables", (), "The steps, in order."),
)
STEP = (
    Parameter("text", "text", "", "A few sentences that introduce the step."),
    Parameter("question", "text", "", "What to predict before the run plays."),
    Parameter("answer", "text", "", "Shown once the run is revealed."),
    Parameter("preset", "text", "", "Start afresh from this preset, not from the last step."),
    Parameter("fresh", "bool", False, "Start afresh from the defaults, not from the last step."),
    Parameter("set", "table", {}, "Preset keys to change, the view's included."),
    Parameter("pin", "bool", False, "Keep the last step's run on the plots."),
)


@dataclass(frozen=True)
class Step:
    text: str
    question: str
    answer: str
    experiment: Experiment
    pin: bool = False


@dataclass(frozen=True)
class Lesson:
    title: str
    about: str
    steps: tuple[Step, ...]


def lesson_paths() -> dict[str, Path]:
    """Map each lesson's name to its file, in the order of the files' leading numbers."""
    files = sorted(Path(__file__).parent.glob("*.toml"))
    return {path.stem.partition("-")[2]: path for path in files}


def load_lesson(name: str) -> Lesson:
    """Read a built-in lesson by its name, or any lesson by its path."""
    path = find_file("lesson", name, lesson_paths())
    lesson = read_section("lesson", LESSON, read_toml(path, FORMAT))
    if not 0 < len(lesson["steps"]) <= MAX_STEPS:
        raise InputError(
            f"{path} has {len(lesson['steps'])} steps. Give it from 1 to {MAX_STEPS} [[steps]]."
        )
    title = lesson["title"] or path.stem
    steps: list[Step] = []
    for number, table in enumerate(lesson["steps"], 1):
        try:
            steps.append(_step(table, steps[-1].experiment if steps else Experiment(), path.parent))
        except InputError as error:
            raise InputError(f"{path}, step {number}: {error}") from None
    return Lesson(title, lesson["about"], tuple(steps))


def _step(table: Mapping[str, Any], last: Experiment, folder: Path) -> Step:
    step = read_section("steps", STEP, table)
    if preset := step["preset"]:
        last = load_preset(str(folder / preset) if preset.endswith(".toml") else preset)
    elif step["fresh"]:
        last = Experiment()
    experiment = experiment_in(last.with_values(step["set"]).tables, folder)
    text, question, answer = (" ".join(step[key].split()) for key in ("text", "question", "answer"))
    return Step(text, question, answer, experiment, step["pin"])

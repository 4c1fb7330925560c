"""A lesson is a list of steps, each with some text, a question and an experiment."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.parameters import Parameter, read_section

from ..files import find_file, read_toml
from .step import Step, read_step

FORMAT = 2
MAX_STEPS = 200

LESSON = (
    Parameter("title", "text", "", "Shown in the list and above each step."),
    Parameter("about", "text", "", "One sentence for the list."),
    Parameter("steps", "tables", (), "The steps, in order."),
)


@dataclass(frozen=True)
class Lesson:
    title: str
    about: str
    steps: tuple[Step, ...]
    path: Path
    format: int

    @property
    def name(self) -> str:
        """Its name in the course, or an empty string for a teacher's own lesson."""
        path = self.path.resolve()
        return next((name for name, own in lesson_paths().items() if own.resolve() == path), "")


def lesson_paths() -> dict[str, Path]:
    """Map each lesson's name to its file, in the order of the files' leading numbers."""
    files = sorted(Path(__file__).parent.glob("*.toml"))
    return {path.stem.partition("-")[2]: path for path in files}


def load_lesson(name: str) -> Lesson:
    """Read a built-in lesson by its name, or any lesson by its path."""
    path = find_file("lesson", name, lesson_paths())
    version, tables = read_toml(path, FORMAT)
    with located(path):
        lesson = read_section("lesson", LESSON, tables)
    if not 0 < len(lesson["steps"]) <= MAX_STEPS:
        raise InputError(
            f"{path} has {len(lesson['steps'])} steps. Give it from 1 to {MAX_STEPS} [[steps]]."
        )
    steps: list[Step] = []
    for index, table in enumerate(lesson["steps"]):
        with located(path, index):
            steps.append(read_step(table, steps[-1] if steps else None, path.parent, version))
    return Lesson(lesson["title"] or path.stem, lesson["about"], tuple(steps), path, version)


@contextmanager
def located(path: Path, step_index: int | None = None) -> Iterator[None]:
    """Name the lesson's file, and the step, in the message of an InputError."""
    try:
        yield
    except InputError as error:
        step = "" if step_index is None else f", step {step_index + 1}"
        raise InputError(f"{path}{step}: {error}") from None

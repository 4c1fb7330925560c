"""Which lessons of the course the user has finished: a file with one name on each line."""

from contextlib import suppress
from pathlib import Path

from ..files import user_folder
from .lesson import lesson_paths

MAX_BYTES = 100_000

unsaved: dict[Path, set[str]] = {}
"""The names that could not be added to a file, as in a kiosk. They count until the process ends."""


def finished_file() -> Path:
    return user_folder().with_name("finished-lessons.txt")


def finished_lessons() -> set[str]:
    return _saved_names(finished_file()) | unsaved.get(finished_file(), set())


def _saved_names(path: Path) -> set[str]:
    """Whatever else the file holds is ignored, and so is a failure to read it."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as stream:
                stream.seek(max(path.stat().st_size - MAX_BYTES, 0))
                return set(stream.read().decode(errors="replace").split()) & set(lesson_paths())
    return set()


def record_finished(name: str) -> None:
    """Add a name to the file. Appending cannot lose what another app has added."""
    if name in finished_lessons():
        return
    path = finished_file()
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        # Opening a pipe would block. In this order, a file that appears between the checks passes.
        if not path.exists() or path.is_file():
            with path.open("ab") as stream:
                stream.write(f"\n{name}".encode())  # a damaged last line may have no end
                return
    unsaved.setdefault(path, set()).add(name)


def next_lesson(after: str = "") -> str:
    """Name the first unfinished lesson, looking first past the one named. It may be empty."""
    names, finished = list(lesson_paths()), finished_lessons()
    start = names.index(after) + 1 if after in names else 0
    candidates = (*names[start:], *names[:start])
    return next((name for name in candidates if name not in finished and name != after), "")

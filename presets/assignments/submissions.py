"""Finding submissions among a class's files, and reading one without trusting it."""

import os
import re
import stat
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from fitscope.solvers.common.errors import InputError

from ..experiment import Experiment
from ..files import FORMAT, preset_paths, read_toml

MAX_DEPTH = 10
MAX_NAMED = 3

_PRESET = re.compile(r"\.toml(\.txt)?$", re.IGNORECASE)  # Notepad and browsers add .txt
_SYSTEM_FILE = re.compile(r"\._.*|__MACOSX|\.DS_Store|\.git|Thumbs\.db|desktop\.ini", re.DOTALL)


@dataclass(frozen=True)
class Submission:
    name: str
    """The path as it was given, or as it was found in a folder."""
    path: Path
    problem: str = ""
    """Why there is nothing to run, for a folder."""


@dataclass
class Search:
    """The submissions in the order given, and a sentence on every file that is not one."""

    own_files: Collection[str]
    submissions: list[Submission] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add(self, name: str) -> None:
        # These take a path as it is typed: a slash after a link follows it.
        if os.path.isdir(name) and not os.path.islink(name):  # noqa: PTH112, PTH114
            self._add_folder(Path(name), 0)
        elif not os.path.lexists(name) and (preset := preset_paths().get(name)):
            self.submissions.append(Submission(name, preset))
        else:
            self.submissions.append(Submission(name, Path(name).absolute()))

    def _add_folder(self, folder: Path, depth: int, *, may_be_empty: bool = False) -> None:
        if depth > MAX_DEPTH:
            return self._fail(folder, f"It is over {MAX_DEPTH} folders deep. Move the preset up.")
        try:
            with os.scandir(folder) as listing:
                entries = [entry for entry in listing if not _SYSTEM_FILE.fullmatch(entry.name)]
            folders = {entry.name for entry in entries if entry.is_dir(follow_symlinks=False)}
            own = {e.name for e in entries if not e.is_symlink() and self._is_own(e.path)}
        except OSError as error:
            return self._fail(folder, f"Cannot read the folder: {error.strerror}.")
        names = sorted((entry.name for entry in entries), key=str.casefold)
        presets = {name for name in names if _PRESET.search(name)} - folders - own
        known = presets | folders | own
        others = [name for name in names if name not in known]
        self.notes += [f"{folder / name} is the assignment's own file." for name in sorted(own)]
        if not (presets or folders or may_be_empty):
            found = f", only {_listed(others)}" if others else ""
            return self._fail(folder, f"The folder holds no .toml file{found}.")
        if others:
            # In the folder that was given, each file may be a student's only one.
            listed = _listed(others) if depth else ", ".join(others)
            self.notes.append(f"In {folder}, these do not end in .toml: {listed}.")
        elif not names:
            self.notes.append(f"The folder {folder} is empty.")
        for name in names:
            if name in folders:
                self._add_folder(folder / name, depth + 1, may_be_empty=bool(depth and presets))
            elif name in presets:
                self.submissions.append(Submission(str(folder / name), (folder / name).absolute()))
        return None

    def _is_own(self, path: str) -> bool:
        return os.path.realpath(path) in self.own_files

    def _fail(self, folder: Path, problem: str) -> None:
        self.submissions.append(Submission(str(folder), folder, problem))


def find_submissions(names: Sequence[str], own_files: Collection[str]) -> Search:
    """Search the folders among these names, and leave out the teacher's own files in them."""
    search = Search({os.path.realpath(path) for path in own_files})
    for name in names:
        search.add(name)
    found = search.submissions
    if not found or (len(found) == len(names) == 1 and found[0].problem):
        problem = found[0].problem if found else ""
        raise InputError(f"There are no submissions in {names[0]}. {problem}".strip())
    return search


def read_submission(path: Path) -> Experiment:
    """Read a regular file, and leave the paths in it as they are written. It may be empty."""
    try:
        mode = path.lstat().st_mode
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if stat.S_ISLNK(mode):
        raise InputError(
            "It is a link, which could lead to any file, so it was not read. Give the file "
            "itself, or write a slash after a link to a folder of your own."
        )
    if not stat.S_ISREG(mode):
        raise InputError("It is not a regular file, so it was not read. Hand in a .toml file.")
    return Experiment(read_toml(path, FORMAT, may_be_empty=True)[1])


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - MAX_NAMED:,} more" * (len(names) > MAX_NAMED)
    return ", ".join(names[:MAX_NAMED]) + more

"""Find a table by typing its path or walking the folders."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from .choosing import Choice, Choose

SUFFIXES = (".csv", ".tsv", ".txt", ".tab", ".dat", ".data", ".xlsx")


class Browse(Choose):
    KEYS = "type a path, enter opens, escape cancels"

    def __init__(self, accept: Callable[[str], object]) -> None:
        super().__init__("Open a table", (), accept)
        self.input.placeholder = "A file or a folder"

    def matching(self, text: str) -> Sequence[Choice]:
        """Tables, then folders. A file of another kind shows once its name is begun."""
        folder, start = os.path.split(text)
        try:
            with os.scandir(_located(folder)) as entries:
                found = [
                    (entry.name != start, entry.is_dir(), entry.name.casefold(), entry.name)
                    for entry in entries
                    if entry.name.casefold().startswith(start.casefold())
                    and (start or not entry.name.startswith("."))
                ]
        except (OSError, ValueError):
            return []
        found += [(True, True, "", "..")] * "..".startswith(start)
        return [
            Choice(name + os.sep * is_folder, details=str(_located(folder) / name))
            for _, is_folder, _, name in sorted(found)
            if is_folder or start or name.lower().endswith(SUFFIXES)
        ]

    def take(self, choice: Choice) -> None:
        path = os.path.join(os.path.split(self.input.value)[0], choice.name)  # noqa: PTH118
        if choice.name.endswith(os.sep):
            self.input.value = os.path.normpath(path).rstrip(os.sep) + os.sep
            self.input.action_end()
        else:
            self.attempt(lambda: self.accept(str(_located(path))))


def _located(path: str) -> Path:
    return Path(os.path.expanduser(path)).absolute()  # noqa: PTH111, as Path's raises on ~nobody

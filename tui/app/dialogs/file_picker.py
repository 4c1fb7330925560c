"""A dialog for finding a table, by typing its path or walking through folders."""

import os
from collections.abc import Sequence

from fitscope.presets.data.paths import expand_home

from .dialog import Accept
from .select import Choice, SelectDialog

TABLE_SUFFIXES = (
    *(".csv", ".tsv", ".txt", ".tab", ".dat", ".data", ".test", ".xlsx"),
    *(".parquet", ".arrow", ".feather", ".json", ".jsonl", ".ndjson", ".arff", ".libsvm", ".svm"),
    *(".gz", ".tgz", ".bz2", ".xz", ".zip", ".tar"),
)


class FilePicker(SelectDialog):
    """Completes a path as a shell does. `DirectoryTree` has no way to type or paste one."""

    KEY_HINTS = "type a path, enter opens, escape cancels"
    PLACEHOLDER = "A file or a folder"

    def __init__(self, title: str, accept: Accept[str]) -> None:
        super().__init__(title, (), accept)

    def search(self, query: str) -> Sequence[Choice]:
        """Return tables, then folders. A file of another kind shows once its name is begun."""
        folder, prefix = os.path.split(query)
        directory = expand_home(folder).absolute()
        try:
            with os.scandir(directory) as entries:
                found = [
                    (entry.name != prefix, entry.is_dir(), entry.name.casefold(), entry.name)
                    for entry in entries
                    if entry.name.casefold().startswith(prefix.casefold())
                    and (prefix or not entry.name.startswith("."))
                ]
        except (OSError, ValueError):
            return []
        if "..".startswith(prefix):
            found.append((True, True, "", ".."))
        return [
            Choice(name + os.sep if is_folder else name, details=str(directory / name))
            for _, is_folder, _, name in sorted(found)
            if is_folder or prefix or name.lower().endswith(TABLE_SUFFIXES)
        ]

    def choose(self, choice: Choice) -> None:
        path = os.path.join(os.path.split(self.input.value)[0], choice.name)  # noqa: PTH118
        if choice.name.endswith(os.sep):
            self.input.value = os.path.normpath(path).rstrip(os.sep) + os.sep
            self.input.action_end()
        else:
            self.submit(self.accept, str(expand_home(path).absolute()))

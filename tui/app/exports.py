"""Taking the state away: as a command, a preset, a model, a script or a screenshot."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from fitscope.presets.export.command import command_for
from fitscope.presets.export.writing import check_writable, write_atomically
from fitscope.presets.files import BUILTIN, preset_text, user_folder
from fitscope.solvers.common.errors import InputError

from ..worker.messages import Export
from .dialogs.asking import Ask
from .dialogs.choosing import Choice, Choose
from .dialogs.dialog import plain
from .dialogs.reading import Read

if TYPE_CHECKING:
    from .playground import Playground

KINDS = {
    "preset": ("my-preset", "These settings. A bare name joins the picker; a path ends in .toml."),
    "model": ("model.fitscope", "The model at this step, for fitscope predict."),
    "script": ("experiment.py", "The same experiment in scikit-learn."),
    "screenshot": ("fitscope.svg", "This screen, as SVG."),
}


def copy_command(app: "Playground") -> None:
    command = command_for(app.session.experiment)
    app.copy_to_clipboard(command)
    note = "It is on the clipboard too, if the terminal allows that."
    app.ask(Read("Command", [plain(command, "bold"), plain(""), plain(note, "dim")]))


def pick_export(app: "Playground") -> None:
    screen = app.export_screenshot(title="fitscope")  # before a dialog covers it
    choices = [Choice(kind, about) for kind, (_, about) in KINDS.items()]
    app.ask(Choose("Save", choices, lambda kind: _ask_where(app, kind, screen)))


def _ask_where(app: "Playground", kind: str, screen: str) -> None:
    def write(path: Path) -> None:
        what: Literal["model", "script"] = "model" if kind == "model" else "script"
        if kind == what:
            app.request(Export(what, str(path)))
            return
        titled = app.session.experiment.with_values(
            {"title": app.session.experiment.title or path.stem}
        )
        write_atomically(path, preset_text(titled) if kind == "preset" else screen, force=True)
        app.say(f"Saved the {kind} to {path}.")

    name, about = KINDS[kind]
    app.ask(Ask(f"Save the {kind} as", about, name, _confirming(kind, write)))


def _confirming(kind: str, write: Callable[[Path], None]) -> Callable[[str], None]:
    warned: set[Path] = set()

    def accept(text: str) -> None:
        path = _destination(kind, text)
        check_writable(path, force=True)
        if os.path.lexists(path) and path not in warned:
            warned.add(path)
            raise InputError(f"{path} exists. Press enter again to replace it, or change the name.")
        write(path)

    return accept


def _destination(kind: str, text: str) -> Path:
    if not text:
        raise InputError("Type a name.")
    if kind != "preset" or os.sep in text or text.lower().endswith(".toml"):
        return Path(os.path.expanduser(text)).absolute()  # noqa: PTH111, as Path's raises on ~nobody
    if text.lower() in (path.stem for path in BUILTIN.glob("*.toml")):
        raise InputError(f"A built-in preset is called {text}. Choose another name.")
    return user_folder() / f"{text}.toml"

"""The dialogs that export the state: as a command, or as one of the kinds of file."""

import os
from pathlib import Path

from fitscope.presets.data.keys import PATH_KEYS
from fitscope.presets.data.paths import expand_home
from fitscope.presets.experiment import Experiment
from fitscope.presets.export.writing import check_writable, write_atomically
from fitscope.presets.files import BUILTIN, preset_text, user_folder
from fitscope.solvers.common.errors import InputError

from ...figures.files import check_figure
from ...worker.messages import Export
from ..state.session import Session
from .dialog import Dialog
from .input import InputDialog
from .pickers import table_picker
from .select import Choice, SelectDialog
from .text import TextDialog

# The default name and the description of each kind of file.
KINDS = {
    "submission": ("submission.toml", "Your answer, to hand in. It also reopens your work."),
    "preset": ("my-preset", "These settings. A bare name joins the picker; a path ends in .toml."),
    "model": ("model.fitscope", "The model at this step, for fitscope predict."),
    "predictions": ("predictions.csv", "The model's predictions for another table, with data.id."),
    "script": ("experiment.py", "The same experiment in scikit-learn."),
    "figure": ("figure.png", "The main picture, for a slide: .png, .svg or .pdf."),
    "screenshot": ("fitscope.svg", "This screen, as SVG."),
}


def copied_dialog(title: str, text: str) -> Dialog:
    note = "This is on the clipboard too, if the terminal allows that."
    lines = [((line, "bold"),) for line in text.splitlines()]
    return TextDialog(title, [((note, "$muted"),), (), *lines])


def kinds_for(session: Session) -> list[str]:
    return [kind for kind in KINDS if kind != "submission" or session.assignment]


def export_dialog(session: Session, screenshot: str) -> Dialog:
    """Ask what to save, and then where. `screenshot` is the screen as SVG."""
    choices = [Choice(kind, KINDS[kind][1]) for kind in kinds_for(session)]

    def ask_where(kind: str) -> Dialog:
        if kind != "predictions":
            return _path_dialog(session, kind, screenshot)
        return table_picker(
            session, "The table to predict", lambda table: _path_dialog(session, kind, "", table)
        )

    return SelectDialog("Save", choices, ask_where)


def _path_dialog(session: Session, kind: str, screenshot: str, table: str = "") -> Dialog:
    warned_about: set[Path] = set()

    def accept(text: str) -> None:
        path = _destination(kind, text)
        if kind == "figure":
            check_figure(path)
        check_writable(path, force=True)
        in_use = (table, *(session.experiment.get(f"data.{key}") for key in PATH_KEYS))
        if os.path.realpath(path) in (os.path.realpath(each) for each in in_use if each):
            raise InputError("That is a table being read. Choose another name.")
        if os.path.lexists(path) and path not in warned_about:
            warned_about.add(path)
            raise InputError(f"{path} exists. Press enter again to replace it, or change the name.")
        _save(session, kind, path, screenshot, table)

    name, description = KINDS[kind]
    if kind in ("model", "predictions") and session.view["tab"] == "study" and session.remedy:
        description += " For the search's winner, press escape and then m."
    return InputDialog(f"Save the {kind} as", description, name, accept)


def _save(session: Session, kind: str, path: Path, screenshot: str, table: str) -> None:
    match kind:
        case "model" | "predictions" | "script" | "figure":  # only the worker has the model
            session.send(Export(kind, str(path), table))
            return
    content = screenshot if kind == "screenshot" else settings_text(session, kind, path)
    write_atomically(path, content, force=True)
    if kind != "screenshot":
        session.last_saved = session.experiment
    session.notify(f"Saved the {kind} to {path}.")


def settings_text(session: Session, kind: str, path: Path) -> str:
    """Return the TOML of a submission or a preset that is to be saved at this path."""
    experiment = session.experiment
    if kind == "submission" and session.assignment:
        experiment = session.assignment.whole_submission(experiment)
    data = dict(experiment.section("data"))
    for key in filter(data.get, PATH_KEYS):
        if session.kiosk:  # the visitor may have a copy of the table, but not at this path
            data[key] = Path(data[key]).name
        elif kind == "submission":  # it is likely to move, with its table
            table = Path(data[key])
            folder = os.path.relpath(table.parent.resolve(), path.resolve().parent)
            data[key] = str(Path(folder, table.name))
    title = experiment.title or path.stem
    return preset_text(Experiment({**experiment.tables, "title": title, "data": data}))


def _destination(kind: str, text: str) -> Path:
    if not text:
        raise InputError("Type a name.")
    if kind == "submission" and not text.lower().endswith(".toml"):
        text += ".toml"  # by which the grader finds it in a folder
    if kind != "preset" or os.sep in text or text.lower().endswith(".toml"):
        return expand_home(text).absolute()
    if text.lower() in (path.stem for path in BUILTIN.glob("*.toml")):
        raise InputError(f"A built-in preset is called {text}. Choose another name.")
    return user_folder() / f"{text}.toml"

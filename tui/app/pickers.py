"""The dialogs that choose what to run or to look at, and the help."""

from typing import TYPE_CHECKING

from textual.content import Content

from fitscope.presets.catalogue import entries
from fitscope.presets.experiment import Experiment
from fitscope.presets.files import load_preset
from fitscope.presets.lessons import load_lesson
from fitscope.solvers.common.errors import InputError

from .dialogs.browsing import Browse
from .dialogs.choosing import Choice, Choose
from .dialogs.dialog import plain
from .dialogs.reading import Read
from .keys import COMMANDS, FORM_KEYS

if TYPE_CHECKING:
    from .playground import Playground

AUTOMATIC, NO_SECOND, LEAVE = "(automatic)", "(none)", "(leave this lesson)"


def pick_preset(app: "Playground") -> None:
    app.ask(Choose("Presets", _choices("presets"), lambda name: app.open(load_preset(name))))


def pick_lesson(app: "Playground") -> None:
    leave = [Choice(LEAVE, "Keep these settings.")] * bool(app.course)
    choices = [*leave, *_choices("lessons")]
    app.ask(
        Choose(
            "Lessons", choices, lambda name: app.teach(None if name == LEAVE else load_lesson(name))
        )
    )


def pick_study(app: "Playground") -> None:
    def begin(kind: str) -> None:
        if kind != app.session.experiment.get("study.kind"):
            app.session.look_at({"study": None})
        app.show_tab("study")
        app.change({"study.kind": kind})

    current = app.session.experiment.get("study.kind", "")
    app.ask(Choose("Studies", _choices("studies"), begin, current))


def pick_table(app: "Playground") -> None:
    def open_table(path: str) -> None:
        app.open(Experiment({"data": {"file": path}}))
        app.say("The last column is the target until you choose another. 7 shows what was read.")

    app.ask(Browse(open_table))


def pick_axes(app: "Playground") -> None:
    loaded, on_surface = app.session.loaded, app.tab == "surface"
    if on_surface:
        names = list(app.run_status.parameter_names) if app.run_status else []
    else:
        names = [c.name for c in loaded.columns if c.role == "feature"] if loaded else []
    if len(names) < 2:
        raise InputError("There are no other axes to choose here.")

    def across(first: str) -> None:
        if first == AUTOMATIC:
            app.set_axes(())
            return
        others = [Choice(name) for name in names if name != first]
        others += [Choice(NO_SECOND, "Draw the prediction up.")] * (not on_surface)
        app.ask(
            Choose(
                "Up", others, lambda up: app.set_axes((first,) if up == NO_SECOND else (first, up))
            )
        )

    app.ask(Choose("Across", [*map(Choice, names), Choice(AUTOMATIC)], across))


def show_help(app: "Playground") -> None:
    groups = {title: [(c.key, c.help) for c in commands] for title, commands in COMMANDS.items()}
    groups = {"In the settings": list(FORM_KEYS)} | groups
    lines: list[Content] = []
    for title, keys in groups.items():
        lines += [plain(""), plain(title, "bold")]
        lines += [plain(f"{key:>10}  ", "bold $accent") + plain(text) for key, text in keys]
    app.ask(Read("Keys", lines[1:]))


def show_details(app: "Playground") -> None:
    lines = [line for text in app.frontage.details() for line in (plain(""), plain(text))]
    app.ask(Read("About this run", lines[1:]))


def pick_command(app: "Playground") -> None:
    commands = {c.help: c for group in COMMANDS.values() for c in group}
    choices = [Choice(text, command.key, details=text) for text, command in commands.items()]
    app.ask(
        Choose(
            "Commands", choices, lambda text: app.call_later(app.run_action, commands[text].action)
        )
    )


def _choices(topic: str) -> list[Choice]:
    return [Choice(e["name"], e["help"], details=e.get("about", "")) for e in entries(topic)]


PICKERS = {
    "preset": pick_preset,
    "lesson": pick_lesson,
    "study": pick_study,
    "table": pick_table,
    "axes": pick_axes,
    "palette": pick_command,
    "help": show_help,
    "details": show_details,
}

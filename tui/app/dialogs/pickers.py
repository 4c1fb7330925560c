"""The dialogs that choose a preset, a table, a study, a lesson or the plot's axes."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from fitscope.presets.catalogue import entries
from fitscope.presets.experiment import Experiment
from fitscope.presets.files import load_preset
from fitscope.presets.lessons import Lesson, load_lesson
from fitscope.presets.lessons.finished import next_lesson
from fitscope.solvers.attacks.config import CONFIGS as ATTACKS
from fitscope.solvers.common.errors import InputError

from ..state.session import Session
from .dialog import Accept, Dialog
from .file_picker import FilePicker
from .select import Choice, SelectDialog

AUTOMATIC, NO_SECOND_AXIS, LEAVE_LESSON = "(automatic)", "(none)", "(leave this lesson)"
START_AGAIN = "(start again)"


def preset_dialog(session: Session, start_again: Callable[[], object]) -> Dialog:
    """A kiosk's list begins with the way back to its start, whose file a visitor cannot open."""

    def open_preset(name: str) -> None:
        if name == START_AGAIN:
            start_again()
        else:
            session.open(load_preset(name))

    choices = [
        Choice(entry["name"], entry["help"], entry.get("about", ""), group=entry.get("topic", ""))
        for entry in entries("presets")
    ]
    again = [Choice(START_AGAIN, "Drop every change, and return to the start.", group="This kiosk")]
    # The highlight starts below that entry, since nothing undoes it.
    return SelectDialog(
        "Presets", again * bool(session.kiosk) + choices, open_preset, choices[0].name
    )


def table_dialog(session: Session) -> Dialog:
    def open_table(path: str) -> None:
        session.open(Experiment({"data": {"file": path}}))
        session.notify("The target is a guess until you choose one. 7 shows what was read.")

    return table_picker(session, "Open a table", open_table)


def table_picker(session: Session, title: str, accept: Accept[str]) -> Dialog:
    """Ask for a table's path. A kiosk offers only those that it was started with."""
    if session.kiosk is None:
        return FilePicker(title, accept)
    if not (paths := sorted(session.kiosk.tables)):
        raise InputError("This kiosk opens no files. Choose a built-in data set in the settings.")
    folder = os.path.commonpath([Path(path).parent for path in paths])
    names = [os.path.relpath(path, folder) for path in paths]
    return SelectDialog(title, [*map(Choice, names)], lambda name: accept(paths[names.index(name)]))


def study_dialog(session: Session) -> Dialog:
    current = session.experiment.get("study.kind", "")

    def run_study(kind: str) -> None:
        earlier = session.experiment.section("study") if kind != current else {}
        outdated = dict.fromkeys(f"study.{key}" for key in earlier)
        session.change(outdated | {"study.kind": kind, "view.tab": "study"})

    choices = [
        Choice(
            entry["name"],
            re.sub("^Attack: (.)", lambda first: first[1].upper(), entry["help"]),
            group="Attacks" if entry["name"] in ATTACKS else "Evaluation and tuning",
        )
        for entry in entries("studies")
    ]
    return SelectDialog("Studies", choices, run_study, current).add_class("-studies")


def lesson_dialog(open_lesson: Callable[[Lesson | None], None], in_lesson: bool) -> Dialog:
    """`open_lesson` is given None if the user chooses to leave the current lesson."""
    leave = [Choice(LEAVE_LESSON, "Keep these settings.", mark=" ")] if in_lesson else []
    lessons = entries("lessons")
    choices = [
        Choice(entry["name"], entry["help"], entry["about"], mark="✓" if entry["finished"] else " ")
        for entry in lessons
    ]
    return SelectDialog(
        f"Lessons · {sum(entry['finished'] for entry in lessons)} of {len(lessons)} finished",
        [*leave, *choices],
        lambda name: open_lesson(None if name == LEAVE_LESSON else load_lesson(name)),
        "" if in_lesson else next_lesson(),
    )


def axes_dialog(session: Session, set_axes: Callable[[tuple[str, ...]], None]) -> Dialog:
    """Ask for two features, or on the surface two weights, one after the other.

    The profile spans one weight, so it asks only once.
    """
    main_pane = session.frame.panes[0][0].pane if session.frame else ""
    of_weights = main_pane in ("surface", "profile")
    if of_weights:
        names = list(session.run_status.parameter_names) if session.run_status else []
    else:
        columns = session.loaded.columns if session.loaded else ()
        names = [column.name for column in columns if column.role == "feature"]
    if len(names) < 2:
        raise InputError("There are no other axes to choose here.")

    def ask_for_y(x: str) -> Dialog | None:
        if x == AUTOMATIC or main_pane == "profile":
            set_axes(() if x == AUTOMATIC else (x,))
            return None
        choices = [Choice(name) for name in names if name != x]
        if not of_weights:
            choices.append(Choice(NO_SECOND_AXIS, "Plot the prediction on this axis."))
        return SelectDialog(
            "Vertical axis", choices, lambda y: set_axes((x,) if y == NO_SECOND_AXIS else (x, y))
        )

    return SelectDialog(
        "Horizontal axis", [Choice(AUTOMATIC), *map(Choice, names)], ask_for_y, names[0]
    )

"""The dialogs that choose a preset, a table, a study, a lesson or the plot's axes."""

from collections.abc import Callable

from fitscope.presets.catalogue import entries
from fitscope.presets.experiment import Experiment
from fitscope.presets.files import load_preset
from fitscope.presets.lessons import Lesson, load_lesson
from fitscope.solvers.common.errors import InputError

from ..state.session import Session
from .dialog import Dialog
from .file_picker import FilePicker
from .select import Choice, SelectDialog

AUTOMATIC, NO_SECOND_AXIS, LEAVE_LESSON = "(automatic)", "(none)", "(leave this lesson)"


def preset_dialog(session: Session) -> Dialog:
    return SelectDialog(
        "Presets", _catalogue("presets"), lambda name: session.open(load_preset(name))
    )


def table_dialog(session: Session) -> Dialog:
    def open_table(path: str) -> None:
        session.open(Experiment({"data": {"file": path}}))
        session.notify(
            "The last column is the target until you choose another. 7 shows what was read."
        )

    return FilePicker("Open a table", open_table)


def study_dialog(session: Session) -> Dialog:
    current = session.experiment.get("study.kind", "")

    def run_study(kind: str) -> None:
        if kind != current:
            session.set_view({"study": None})
        session.change({"study.kind": kind, "view.tab": "study"})

    return SelectDialog("Studies", _catalogue("studies"), run_study, current)


def lesson_dialog(open_lesson: Callable[[Lesson | None], None], in_lesson: bool) -> Dialog:
    """`open_lesson` is given None if the user chooses to leave the current lesson."""
    leave = [Choice(LEAVE_LESSON, "Keep these settings.")] if in_lesson else []
    return SelectDialog(
        "Lessons",
        [*leave, *_catalogue("lessons")],
        lambda name: open_lesson(None if name == LEAVE_LESSON else load_lesson(name)),
    )


def axes_dialog(session: Session, set_axes: Callable[[tuple[str, ...]], None]) -> Dialog:
    """Ask for two features, or on the surface two weights, one after the other."""
    on_surface = session.view["tab"] == "surface"
    if on_surface:
        names = list(session.run_status.parameter_names) if session.run_status else []
    else:
        columns = session.loaded.columns if session.loaded else ()
        names = [column.name for column in columns if column.role == "feature"]
    if len(names) < 2:
        raise InputError("There are no other axes to choose here.")

    def ask_for_y(x: str) -> Dialog | None:
        if x == AUTOMATIC:
            set_axes(())
            return None
        choices = [Choice(name) for name in names if name != x]
        if not on_surface:
            choices.append(Choice(NO_SECOND_AXIS, "Plot the prediction on this axis."))
        return SelectDialog(
            "Vertical axis", choices, lambda y: set_axes((x,) if y == NO_SECOND_AXIS else (x, y))
        )

    return SelectDialog(
        "Horizontal axis", [Choice(AUTOMATIC), *map(Choice, names)], ask_for_y, names[0]
    )


def _catalogue(topic: str) -> list[Choice]:
    return [
        Choice(entry["name"], entry["help"], entry.get("about", "")) for entry in entries(topic)
    ]

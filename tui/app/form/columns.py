"""The dialogs of the fields that name a table's columns, derive new ones or add a test file."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from fitscope.presets.data.derived import parse_derivation
from fitscope.presets.data.expressions import rename_columns
from fitscope.presets.data.loading import read_data_section
from fitscope.solvers.common.errors import InputError

from ...worker.messages import Loaded
from ..dialogs.dialog import Dialog
from ..dialogs.input import InputDialog
from ..dialogs.multi_select import MultiSelectDialog
from ..dialogs.pickers import table_picker
from ..dialogs.select import Choice
from ..state.locks import is_locked
from ..state.session import Session
from .fields import Field

LIST_TITLES = {
    "features": "Features",
    "exclude": "Columns to leave out",
    "id": "Columns that name a row",
    "text": "Columns to read as word counts",
}
_DERIVE_NOTE = (
    "Type NAME = EXPRESSION, with ; between several: ratio = rooms / households; size = log(area). "
    "Empty removes them all."
)


def columns_dialog(session: Session, field: Field) -> Dialog | None:
    """Return the dialog of such a field, or None if it is another or no table has been read."""
    name = field.key.removeprefix("data.")
    if name == "derive":
        return InputDialog(field.key, _DERIVE_NOTE, field.formulas, lambda t: derive(session, t))
    if name == "test_file":
        return table_picker(
            session,
            "A labelled table to score",
            lambda path: session.change({field.key: path, "data.test": None}),
        )
    return (
        _list_dialog(session, session.loaded, name)
        if name in LIST_TITLES and session.loaded
        else None
    )


def without_columns(session: Session, names: list[str], *keys: str) -> dict[str, Any]:
    """Return the change that takes these columns out of those lists of the data section."""
    section, folded = read_data_section(session.experiment.section("data")), _folded(names)
    kept = {key: [name for name in section[key] if name.casefold() not in folded] for key in keys}
    return {f"data.{k}": rest or None for k, rest in kept.items() if len(rest) < len(section[k])}


def renamed_columns(session: Session, names: Sequence[str]) -> dict[str, Any]:
    """Return the change that keeps each column in its roles and formulas under these new names."""
    section = read_data_section(session.experiment.section("data"))
    columns = session.loaded.columns if session.loaded else ()
    leaves_one_out = any(column.kind != "derived" for column in columns[len(names) :])
    if leaves_one_out or len(names) > len(columns) or len(set(names)) < len(names):
        return {}  # the reader refuses these names, and the next attempt starts from the old ones
    old = [column.name for column in columns]
    new = dict(zip(old, (*names, *old[len(names) :]), strict=True))
    values = {key: new.get(section[key], section[key]) for key in ("target", "weights")}
    for key in (*LIST_TITLES, "categories"):
        values[key] = [new.get(name, name) for name in section[key]]
    for key in ("task", "positive", "target_transform"):  # which setting data.target would reset
        values[key] = session.experiment.get(f"data.{key}")
    for name, text in section["derive"].items():
        values[f"derive.{new.get(name, name)}"] = rename_columns(str(text), new)
    return {"data.derive": None} | {f"data.{key}": value for key, value in values.items() if value}


def _folded(names: list[str]) -> set[str]:
    return {name.casefold() for name in names}


def _list_dialog(session: Session, loaded: Loaded, key: str) -> Dialog:
    roles = ("feature", "ignored") if key == "features" else ("feature", "ignored", "text")
    columns = [column for column in loaded.columns if column.role in roles]
    named = _folded(read_data_section(session.experiment.section("data"))[key])
    role = {"features": "feature", "text": "text"}.get(key)
    ticked = {c.name for c in columns if (c.role == role if role else c.name.casefold() in named)}

    def accept(names: list[str]) -> None:
        brought_back = without_columns(session, names, "exclude") if role else {}
        session.change({**brought_back, f"data.{key}": names or None})

    choices = [Choice(column.name, column.kind) for column in columns]
    return MultiSelectDialog(
        LIST_TITLES[key], choices, ticked, accept, allow_none=key != "features"
    )


def derive(session: Session, text: str) -> None:
    """Set the derived columns as typed, and take any that are gone out of the other keys."""
    formulas = {}
    for formula in filter(str.strip, text.split(";")):
        name, _, expression = formula.partition("=")
        if not (name.strip() and expression.strip()) or name.rstrip().endswith(("<", ">", "!")):
            raise InputError(f"Give {formula.strip()!r:.40} a name: NAME = EXPRESSION.")
        formulas[name.strip()] = expression.strip()
    section = read_data_section(session.experiment.section("data"))
    removed = [name for name in section["derive"] if name not in formulas]
    if session.loaded:  # a mistake is then shown while the text can still be edited
        columns = [column.name for column in session.loaded.columns]
        parse_derivation(formulas, columns)
        with suppress(InputError):  # a column that a formula replaced, as in x = log(x), stays
            earlier = parse_derivation(section["derive"], columns)
            removed = [name for name in removed if name not in earlier.inputs([name])]
    values = without_columns(session, removed, "features", "exclude", "id")
    if section["weights"] in removed:
        values["data.weights"] = None
    if section["target"] in removed:
        values["data.target"] = None
    elif section["features"] and not is_locked(session.assignment, "data.features"):
        known = (*section["derive"], *section["features"], section["target"])
        added = [name for name in formulas if name not in known]
        values["data.features"] = [n for n in (*section["features"], *added) if n not in removed]
    values["data.derive"] = None
    session.change(values | {f"data.derive.{name}": each for name, each in formulas.items()})

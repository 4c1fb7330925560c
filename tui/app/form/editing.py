"""Changing a field: by nudging it, by resetting it, or in the dialog that suits its kind."""

from collections.abc import Iterator
from typing import Any

from fitscope.presets.data.datasets import DATASETS
from fitscope.presets.data.loaded_data import ColumnReport
from fitscope.presets.export.command import format_setting, parse_setting
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.core.registry import registry

from ...worker.messages import Loaded
from ..attack_controls import nudge_epsilon
from ..dialogs.dialog import Dialog
from ..dialogs.input import InputDialog
from ..dialogs.pickers import table_dialog
from ..dialogs.select import Choice, SelectDialog
from ..network_editor import inputs_dialog, inputs_in_use, offered_inputs, set_inputs
from ..state.locks import apply_free_change, check_unlocked
from ..state.session import Session
from .columns import columns_dialog, derive, renamed_columns, without_columns
from .fields import Field, format_value
from .nudging import nudged

OWN_TABLE, NO_WEIGHTS = "your own table…", "(none)"


def reset(session: Session, field: Field) -> None:
    """Restore the field's default."""
    check_unlocked(session.assignment, field.key)
    if field.key == "data.derive" and field.value:
        derive(session, "")
    elif field.is_set and field.key != "data.name":
        # A section's keys mean nothing without its name, so they go with it.
        session.change({field.key.removesuffix(".name"): None})


def nudge(session: Session, field: Field, direction: int) -> None:
    """Give the field its next value to the left (-1) or to the right (1)."""
    check_unlocked(session.assignment, field.key)
    if field.is_name or field.key in ("data.target", "data.weights", "attack.target"):
        choices = _choices(session, field)
        names = [c.name for c in choices if not c.error and c.name not in (OWN_TABLE, "auto")]
        current = _current_choice(field)
        index = names.index(current) + direction if current in names else 0
        if names and (name := names[index % len(names)]) != current:
            _choose(session, field, name)
    elif field.key == "attack.epsilon":
        nudge_epsilon(session, direction)
    elif field.key == "model.inputs":
        _nudge_inputs(session, direction)
    elif (value := nudged(field.parameter, _shown(session, field), direction)) != field.value:
        session.change({field.key: list(value) if isinstance(value, tuple) else value})


def _shown(session: Session, field: Field) -> Any:
    """A number that is left to auto is nudged from the value that the pictures show."""
    is_open = field.value == "auto" and field.parameter.kind != "choice"
    return (session.shown_value(field.key) if is_open else None) or field.value


def _nudge_inputs(session: Session, direction: int) -> None:
    """Switch on the next input that is off, or switch off the last one but keep one."""
    if not (offered := offered_inputs(session)):
        raise InputError("Press enter to type the inputs for this data.")
    in_use = inputs_in_use(session)
    unused = [text for text in offered if text not in in_use]
    if (inputs := in_use + unused[:1] if direction > 0 else in_use[:-1]) and inputs != in_use:
        set_inputs(session, inputs)


def inputs_editor(session: Session) -> Dialog:
    """Return the list of a network's inputs to tick, or for a wider table, a line to type them."""
    parameter = next(p for p in session.settings.applicable("model") if p.name == "inputs")
    field = Field("model.inputs", parameter, session.settings.model["inputs"])
    return inputs_dialog(session) or _input_dialog(session, field)


def edit(session: Session, field: Field) -> Dialog | None:
    """Return the dialog that edits the field. A yes or no needs none, and is toggled at once."""
    check_unlocked(session.assignment, field.key)
    if field.parameter.kind == "bool":
        session.change({field.key: not field.value})
        return None
    if dialog := columns_dialog(session, field):
        return dialog
    if choices := list(_choices(session, field)):
        title = (field.label or field.key.partition(".")[0]).capitalize()
        return SelectDialog(
            title, choices, lambda name: _choose(session, field, name), _current_choice(field)
        )
    return _input_dialog(session, field)


def _input_dialog(session: Session, field: Field) -> Dialog:
    accepts = field.parameter.accepts + ", or none" * (field.parameter.kind == "ints")
    if field.key == "study.grid":
        accepts = "KEY=A,B,C or KEY=log:LOW:HIGH:N, with ; between keys"
    note = f"{field.parameter.help} Type {accepts}. Empty is the default."
    return InputDialog(field.key, note, _as_text(field), lambda text: _parse(session, field, text))


def _current_choice(field: Field) -> str:
    return NO_WEIGHTS if field.key == "data.weights" and not field.value else str(field.value)


def _choose(session: Session, field: Field, name: str) -> Dialog | None:
    if (field.key, name) == ("data.name", OWN_TABLE):
        return table_dialog(session)
    values: dict[str, Any] = {field.key: name}
    if (field.key, name) == ("data.weights", NO_WEIGHTS):
        values[field.key] = None
    elif field.key == "data.weights":
        values |= without_columns(session, [name], "features", "text")
    elif field.key == "data.target":
        values |= without_columns(session, [name], "exclude", "id", "text")
    session.change(values)
    return None


def _parse(session: Session, field: Field, text: str) -> None:
    key, value = parse_setting(f"{field.key}={text}")
    if key == "study.grid" and isinstance(value, str):  # as --grid has it
        from fitscope.presets.studies import parse_grid

        value = parse_grid(value.split(";"))
    is_list = field.parameter.kind == "ints" or key == "model.inputs"
    if is_list and text.strip().lower() == Field(key, field.parameter, ()).text:
        value = []  # the word that the form shows for an empty list
    if value is not None:
        checked = field.parameter.read(value, key.rpartition(".")[0])
        value = list(checked) if is_list else value
    renamed = renamed_columns(session, checked) if key == "data.names" and value else {}
    session.change({key: value, **renamed})


def _as_text(field: Field) -> str:
    if field.parameter.kind == "models":
        return format_value(field.value)
    if field.parameter.kind == "ints":
        return field.text
    if field.key == "model.inputs" and not any("," in text for text in field.value):
        return format_value(field.value)
    return format_setting(field.key, field.value).partition("=")[2] if field.value != "" else ""


def _choices(session: Session, field: Field) -> Iterator[Choice]:
    """Yield the values that the field can take, or none if it has to be typed."""
    section = field.key.partition(".")[0]
    if field.key == "data.name":
        yield from (Choice(dataset.name, dataset.help) for dataset in DATASETS.values())
        if session.kiosk is None:
            yield Choice(OWN_TABLE, "CSV, Excel, Parquet, JSON, ARFF or libsvm, packed or not.")
        elif session.kiosk.tables:
            yield Choice(OWN_TABLE, "A table that this kiosk was started with.")
    elif field.is_name:
        if section == "optimizer":
            yield Choice("auto", _auto_help(session))
        for spec in registry().section(section).values():
            yield Choice(spec.name, spec.help, error=_error(session, field.key, spec.name))
    elif field.parameter.kind == "choice":
        yield from (Choice(word, details=field.parameter.help) for word in field.parameter.words)
    elif session.loaded:
        yield from _choices_from_data(session.loaded, field)


def _auto_help(session: Session) -> str:
    spec = session.settings.model_spec
    if not spec.auto_keys:
        return "The most exact one for the model and the penalty."
    return f"For this model, {spec.auto_optimizers[0]} with {format_value(spec.auto_keys)}."


def _choices_from_data(loaded: Loaded, field: Field) -> Iterator[Choice]:
    if field.key == "data.target":
        yield from map(_column_choice, loaded.columns)
    elif field.key == "data.weights":
        yield Choice(NO_WEIGHTS, "Every row counts once.")
        numbers_first = sorted(loaded.columns, key=lambda column: column.kind != "number")
        yield from (_column_choice(c) for c in numbers_first if c.role != "target")
    elif field.key == "attack.target" and loaded.target.categories:
        yield Choice("auto", "The rarest class.")
        yield from map(Choice, loaded.target.categories)
    elif field.key == "data.positive" and not field.is_set:
        yield from map(Choice, loaded.target.categories)


def _column_choice(column: ColumnReport) -> Choice:
    return Choice(column.name, f"{column.kind}: {column.detail}")


def _error(session: Session, key: str, name: str) -> str:
    try:
        apply_free_change(session.assignment, session.experiment, session.task, {key: name})
    except InputError as error:
        return str(error)
    return ""

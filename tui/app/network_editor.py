"""Changing a network with single keys: its layers, their units and its inputs."""

from collections.abc import Sequence

from fitscope.solvers.common.data import Column
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.formatting import count
from fitscope.solvers.neural.inputs import read_inputs

from ..plots.content import Item
from .dialogs.dialog import Dialog
from .dialogs.multi_select import MultiSelectDialog
from .dialogs.select import Choice
from .state.session import Session

FIRST_WIDTH = 4
FREQUENCY = 3  # the terms are standardised, so this gives about two periods over the data


def is_network(session: Session) -> bool:
    """A plugin may have the name mlp too, with keys of its own."""
    return session.settings.loss_properties.singular and "hidden" in session.settings.model


def change_units(session: Session, selected: Item, step: int) -> None:
    """Add a unit to the chosen layer, or remove one."""
    if not (hidden := list(session.settings.model["hidden"])):
        raise InputError("The network has no hidden layer. Press } to add one.")
    index = _chosen_layer(hidden, selected)
    if hidden[index] + step < 1:
        raise InputError(f"Layer {index + 1} has only one unit. Press {{ to remove the layer.")
    hidden[index] += step
    session.change({"model.hidden": hidden})
    session.notify(f"Layer {index + 1} has {count(hidden[index], 'unit')}.")


def change_layers(session: Session, selected: Item, step: int) -> None:
    """Add a layer of the same width after the chosen one, or remove the chosen one."""
    hidden = list(session.settings.model["hidden"])
    index = _chosen_layer(hidden, selected)
    if step > 0:
        position = 0 if selected[:1] == (0,) else index + 1
        hidden.insert(position, hidden[index] if hidden else FIRST_WIDTH)
        news = f"Added layer {position + 1}, of {count(hidden[position], 'unit')}."
    elif hidden:
        del hidden[index]
        news = f"Removed layer {index + 1}."
    else:
        raise InputError("The network has no hidden layer to remove. Press } to add one.")
    session.change({"model.hidden": hidden})
    session.notify(news)


def _chosen_layer(hidden: Sequence[int], selected: Item) -> int:
    """Return the index of the hidden layer nearest the selection, or else of the last."""
    return min(max(selected[0] - 1, 0) if selected else len(hidden), len(hidden) - 1)


def offered_inputs(session: Session) -> list[str]:
    """List the features with their squares, product and sines, if they are one or two numbers."""
    columns = [c for c in session.loaded.columns if c.role == "feature"] if session.loaded else []
    if len(columns) > 2 or any(column.kind != "number" for column in columns):
        return []
    names = [column.name for column in columns]
    product = ["*".join(names)] * (len(names) == 2)
    return [*names, *(f"{n}^2" for n in names), *product, *(f"sin({FREQUENCY}*{n})" for n in names)]


def inputs_in_use(session: Session) -> list[str]:
    """List the inputs that are on, spelled as `offered_inputs` spells those that it has."""
    offered, names = offered_inputs(session), _plain_inputs(session)
    terms = [Column(name) for name in names]

    def spelled(text: str) -> str:
        try:
            own = read_inputs([text], terms)
            return next((each for each in offered if read_inputs([each], terms) == own), text)
        except InputError:  # it names a term that features.degree makes, or is mistaken
            return text

    return list(dict.fromkeys(map(spelled, session.settings.model["inputs"]))) or names


def set_inputs(session: Session, inputs: list[str]) -> None:
    is_default = inputs == _plain_inputs(session) and session.settings.features["degree"] == 1
    session.change({"model.inputs": None if is_default else inputs})


def _plain_inputs(session: Session) -> list[str]:
    columns = session.loaded.columns if session.loaded else ()
    return [column.name for column in columns if column.role == "feature"]


def inputs_dialog(session: Session) -> Dialog | None:
    """Return the list of inputs to tick, or none if the data's inputs have to be typed."""
    if not (offered := offered_inputs(session)):
        return None
    in_use = inputs_in_use(session)
    choices = [Choice(text) for text in dict.fromkeys((*offered, *in_use))]
    return MultiSelectDialog("Inputs", choices, in_use, lambda inputs: set_inputs(session, inputs))

"""What each gesture on a field does: nudge it, or open the dialog that suits it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from fitscope.presets.data.datasets import DATASETS
from fitscope.presets.export.command import assignment, read_assignment
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.core.registry import registry

from ..dialogs.asking import Ask
from ..dialogs.choosing import Choice, Choose
from ..dialogs.ticking import Tick
from ..pickers import pick_table
from .fields import Field, spelled
from .nudging import nudged
from .widget import Gesture

if TYPE_CHECKING:
    from ..playground import Playground

A_FILE = "your own table…"


def edit(app: "Playground", field: Field, gesture: Gesture) -> None:
    if gesture == "clear":
        if field.chosen and field.key != "data.name":
            # A section's keys mean nothing without its name.
            app.change({field.key.removesuffix(".name"): None})
    elif gesture == "enter":
        _open(app, field)
    elif (value := _next(app, field, -1 if gesture == "left" else 1)) != field.value:
        app.change({field.key: value})


def _next(app: "Playground", field: Field, direction: int) -> Any:
    if not field.is_name and field.key != "data.target":
        return nudged(field.parameter, field.value, direction)
    skipped = (A_FILE, "auto")
    names = [c.name for c in _choices(app, field) if not c.refusal and c.name not in skipped]
    at = names.index(field.value) + direction if field.value in names else 0
    return names[at % len(names)] if names else field.value


def _open(app: "Playground", field: Field) -> None:
    loaded = app.session.loaded
    title = field.label or field.key.partition(".")[0]

    def choose(name: str) -> None:
        if name == A_FILE:
            pick_table(app)
        else:
            app.change({field.key: name})

    if field.parameter.kind == "bool":
        app.change({field.key: not field.value})
    elif field.key == "data.features" and loaded:
        columns = [column for column in loaded.columns if column.role != "target"]
        ticks = {c.name: (c.kind, c.role == "feature") for c in columns}
        app.ask(Tick("Features", ticks, lambda names: app.change({field.key: names})))
    elif choices := list(_choices(app, field)):
        app.ask(Choose(title.capitalize(), choices, choose, field.value))
    else:
        about = f"{field.parameter.help} Type {field.parameter.accepts}. Empty is the default."
        app.ask(Ask(field.key, about, _typed(field), lambda text: _set(app, field, text)))


def _set(app: "Playground", field: Field, text: str) -> None:
    key, value = read_assignment(f"{field.key}={text}")
    if value is not None:
        field.parameter.read(value, key.rpartition(".")[0])
    app.change({key: value})


def _typed(field: Field) -> str:
    if field.parameter.kind == "models":
        return spelled(field.value)
    return assignment(field.key, field.value).partition("=")[2] if field.value != "" else ""


def _choices(app: "Playground", field: Field) -> Iterator[Choice]:
    loaded, section = app.session.loaded, field.key.partition(".")[0]
    if field.key == "data.name":
        yield from (Choice(dataset.name, dataset.help) for dataset in DATASETS.values())
        yield Choice(A_FILE, "A CSV or TSV file, or an Excel workbook.")
    elif field.key == "data.target" and loaded:
        yield from (Choice(c.name, f"{c.kind}: {c.detail}") for c in loaded.columns)
    elif field.key == "data.positive" and loaded and not field.chosen:
        yield from (Choice(name) for name in loaded.target.categories)
    elif field.is_name:
        if section == "optimizer":
            yield Choice("auto", "The most exact one for the model and the penalty.")
        for spec in registry().section(section).values():
            yield Choice(spec.name, spec.help, _refusal(app, field.key, spec.name))
    elif field.parameter.kind == "choice":
        yield from (Choice(word, details=field.parameter.help) for word in field.parameter.words)


def _refusal(app: "Playground", key: str, name: str) -> str:
    try:
        app.session.changed({key: name})
    except InputError as error:
        return str(error)
    return ""

"""Everything that can be named, as plain data: for lists, completion and the reference page."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from fitscope.solvers.api import SEED
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.parameters import Parameter
from fitscope.solvers.core.registry import registry
from fitscope.solvers.core.settings import declared

from .assignments.keys import ASSIGNMENT
from .attack_section import ATTACK
from .data.datasets import DATASETS
from .data.loading import data_parameters
from .files import BUILTIN, load_preset, preset_paths
from .lessons import lesson_paths, load_lesson
from .lessons.finished import finished_lessons
from .setting_keys import declarations
from .topics import TOPICS, USER_TOPIC
from .view_section import VIEW

Entry = dict[str, Any]


def entries(topic: str) -> list[Entry]:
    """List the names under a topic, such as "models", each with a line of help."""
    match topic:
        case "presets":
            return _presets()
        case "lessons":
            finished, lessons = finished_lessons(), _files(lesson_paths(), load_lesson)
            return [entry | {"finished": entry["name"] in finished} for entry in lessons]
        case "studies":
            from .studies.keys import EVERY_KIND

            return [{"name": name, "help": text} for name, text in EVERY_KIND.items()]
        case "datasets":
            return [_declared(d, tasks=[d.task]) for d in DATASETS.values()]
        case "models":
            return [_declared(spec, tasks=spec.tasks) for spec in registry().models.values()]
        case "optimizers":
            auto = {"name": "auto", "help": "The most exact one for the model.", "keys": []}
            return [auto, *map(_declared, registry().optimizers.values())]
        case _:
            return [_declared(spec) for spec in registry().regularizers.values()]


def fixed_sections() -> dict[str, tuple[Parameter, ...]]:
    """Return the keys that do not depend on the choice of a model, optimizer or data set."""
    from .studies import STUDY

    return {
        "data": data_parameters({"file": "-"}),
        "features": declared("features"),
        "stop": declared("stop"),
        "study": STUDY,
        "attack": ATTACK,
        "view": VIEW,
        "assignment": ASSIGNMENT,
    }


def all_keys() -> list[str]:
    """Return every dotted key that a preset can hold."""
    fixed = {f"{section}.{p.name}" for section, found in fixed_sections().items() for p in found}
    return sorted({SEED.name, *fixed, *declarations()} - {"data.name"})  # --data sets that


def describe(parameters: Iterable[Parameter]) -> list[Entry]:
    return [
        {"name": p.name, "default": p.default, "accepts": p.accepts, "help": p.help, "when": p.when}
        for p in parameters
    ]


def _declared(spec: Any, **more: Any) -> Entry:
    return {"name": spec.name, "help": spec.help, **more, "keys": describe(spec.parameters)}


def _presets() -> list[Entry]:
    """List the built-in presets in teaching order, and then the user's own."""
    paths = preset_paths()
    topics = {name: topic for topic, names in TOPICS.items() for name in names}
    for name, path in paths.items():
        topics.setdefault(name, "Other" if path.parent == BUILTIN else USER_TOPIC)
    found = _files({name: paths[name] for name in topics if name in paths}, load_preset)
    return [entry | {"topic": topics[entry["name"]]} for entry in found]


def _files(paths: Mapping[str, Path], load: Callable[[str], Any]) -> list[Entry]:
    found = []
    for name, path in paths.items():
        try:
            loaded = load(str(path))
            found.append({"name": name, "help": loaded.title, "about": loaded.about})
        except InputError as error:  # one broken file hides no other
            found.append({"name": name, "help": str(error), "about": ""})
    return found

"""Every installed model, optimizer and regularizer, found through one entry-point group."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import entry_points

from ..common.errors import unknown
from .specs import ModelSpec, OptimizerSpec, RegularizerSpec, Spec

GROUP = "fitscope.solvers"
LATER_NAMES = ("mlp", "adversarial", "smoothed-newton", "dp-sgd")
"""The first release left these names free, so a plugin that has one keeps it."""


@dataclass
class Registry:
    models: dict[str, ModelSpec] = field(default_factory=dict)
    optimizers: dict[str, OptimizerSpec] = field(default_factory=dict)
    regularizers: dict[str, RegularizerSpec] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)
    """One sentence for each plugin that could not be loaded."""

    def section(self, section: str) -> Mapping[str, Spec]:
        if section == "model":
            return self.models
        return self.optimizers if section == "optimizer" else self.regularizers

    def find(self, section: str, name: object) -> Spec:
        specs = self.section(section)
        if spec := specs.get(str(name).strip().lower()):
            return spec
        raise unknown(section, name, ["auto", *specs] if section == "optimizer" else specs)

    def add(self, spec: Spec) -> None:
        if isinstance(spec, Spec) and spec.name != spec.name.strip().lower():
            raise ValueError(f"the name {spec.name!r} must be in lower case, with no spaces around")
        if isinstance(spec, ModelSpec):
            if not (spec.start or spec.objective):
                raise TypeError(f"the model {spec.name!r} needs a start or an objective")
            taken: Spec = self.models.setdefault(spec.name, spec)
        elif isinstance(spec, OptimizerSpec):
            taken = self.optimizers.setdefault(spec.name, spec)
        elif isinstance(spec, RegularizerSpec):
            taken = self.regularizers.setdefault(spec.name, spec)
        else:
            raise TypeError(f"{spec!r} is not a ModelSpec or an OptimizerSpec")
        if taken is not spec:
            raise ValueError(f"the name {spec.name!r} is taken")


@cache
def registry() -> Registry:
    found, later = Registry(), []
    # The built-in solvers go first, so that no plugin can take one of their names.
    for entry in sorted(entry_points(group=GROUP), key=lambda e: (e.name != "fitscope", e.name)):
        try:
            loaded = entry.load()
            for spec in loaded if isinstance(loaded, list | tuple) else [loaded]:
                if entry.name == "fitscope" and spec.name in LATER_NAMES:
                    later.append(spec)
                else:
                    found.add(spec)
        except (Exception, SystemExit) as error:
            found.errors.append(
                f"The plugin {entry.name!r} ({entry.value}) did not load: "
                f"{type(error).__name__}: {error}. Fix or uninstall it."
            )
    for spec in later:
        with suppress(ValueError):
            found.add(spec)
    for model in list(found.models.values()):
        if not model.optimizers or not found.optimizers.keys() >= set(model.optimizers):
            del found.models[model.name]
            found.errors.append(
                f"The plugin {model.name!r} did not load: its optimizers, {model.optimizers!r}, "
                "are not all installed. Fix or uninstall it."
            )
    return found

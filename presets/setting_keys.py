"""The dotted keys of the settings, whichever model, optimizer or data set is chosen."""

import re
from functools import cache

from fitscope.solvers.common.parameters import Parameter
from fitscope.solvers.core.registry import registry
from fitscope.solvers.core.settings import NAMED_SECTIONS, SECTIONS, declared

from .data.datasets import DATASETS
from .data.loading import data_parameters

_MEMBER = re.compile(r"^model(\.base)+\.((regularizer|optimizer|stop)\b)?")


def is_within(key: str, name: str) -> bool:
    """Return whether a dotted key is the one with this name, or is in the section of this name."""
    return f"{key}.".startswith(f"{name}.")


def without_member(key: str) -> str:
    """Turn a key of an ensemble's member, such as model.base.k, into that of a lone model."""
    return _MEMBER.sub(lambda match: match[2] or "model.", key)


@cache
def declarations() -> dict[str, list[Parameter]]:
    """Map each key of the data and the solver to its declarations, since choices share names."""
    of_data = [p for dataset in DATASETS.values() for p in dataset.parameters]
    sections = {"data": [_choice(tuple(DATASETS)), *data_parameters({"file": "-"}), *of_data]}
    for section in SECTIONS:
        if section in NAMED_SECTIONS:
            names = tuple(registry().section(section))
            sections[section] = [_choice(names), *(p for n in names for p in declared(section, n))]
        else:
            sections[section] = list(declared(section))
    found: dict[str, list[Parameter]] = {}
    for section, parameters in sections.items():
        for parameter in parameters:
            found.setdefault(f"{section}.{parameter.name}", []).append(parameter)
    return found


def _choice(names: tuple[str, ...]) -> Parameter:
    return Parameter("name", "choice", "", "", words=names)

"""A step's goal: what a run must achieve, and which settings the learner may change."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fitscope.solvers.common.errors import InputError, unknown
from fitscope.solvers.core.registry import registry
from fitscope.solvers.core.settings import NAMED_SECTIONS, SECTIONS, declared

from ..data.loading import data_parameters
from ..expectations import Expectation, read_expectation
from ..experiment import Experiment

_MEMBER_PREFIX = "model.base."


@dataclass(frozen=True)
class Goal:
    text: str
    expectations: tuple[Expectation, ...]
    free: tuple[str, ...] = SECTIONS
    """The sections and keys that the learner may change."""

    def allows(self, key: str) -> bool:
        return any(is_within(key, name) for name in self.free)


def is_within(key: str, name: str) -> bool:
    """Return whether a dotted key is the one with this name, or is in the section of this name."""
    return f"{key}.".startswith(f"{name}.")


def read_goal(
    text: str, expect: Sequence[str], free: Sequence[str], experiment: Experiment
) -> Goal | None:
    """Check a step's `goal`, `expect` and `free` keys. Return None if it has none of them."""
    if not text:
        if expect or free:
            key = "expect" if expect else "free"
            raise InputError(f'{key} needs a goal. Add one, such as goal = "Fit the curve".')
        return None
    if not expect:
        raise InputError('A goal needs a check. Add one, such as expect = ["validation.mse<1.2"].')
    names = list(dict.fromkeys(_setting_names(experiment)))
    for name in free:
        if name.replace(_MEMBER_PREFIX, "model.") not in names:
            raise unknown("section or key in free", name, names)
    expectations = tuple(read_expectation(check, "expect") for check in expect)
    return Goal(text, expectations, tuple(free) or SECTIONS)


def _setting_names(experiment: Experiment) -> Iterator[str]:
    yield from ("data", *SECTIONS, "seed", "data.name")
    yield from (f"data.{p.name}" for p in data_parameters(experiment.section("data")))
    for section in SECTIONS:
        if section in NAMED_SECTIONS:
            yield f"{section}.name"
            for name in registry().section(section):
                yield from (f"{section}.{p.name}" for p in declared(section, name))
        else:
            yield from (f"{section}.{p.name}" for p in declared(section))

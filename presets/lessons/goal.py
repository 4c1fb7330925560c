"""A step's goal: what a run must achieve, and which settings the learner may change."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fitscope.solvers.common.errors import InputError, unknown
from fitscope.solvers.core.settings import SECTIONS

from ..data.loading import data_parameters
from ..expectations import Expectation, read_expectation
from ..experiment import Experiment
from ..setting_keys import declarations, is_within, without_member


@dataclass(frozen=True)
class Goal:
    text: str
    expectations: tuple[Expectation, ...]
    free: tuple[str, ...] = SECTIONS
    """The sections and keys that the learner may change."""

    def allows(self, key: str) -> bool:
        return any(is_within(key, name) for name in self.free)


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
        if without_member(name) not in names:
            raise unknown("section or key in free", name, names)
    expectations = tuple(read_expectation(check, "expect") for check in expect)
    if of_study := [each.text for each in expectations if each.needs_study]:
        raise InputError(
            f"A goal is judged on one run, and {of_study[0]!r} checks a study. Check a score or a "
            "setting, or write an assignment."
        )
    return Goal(text, expectations, tuple(free) or SECTIONS)


def _setting_names(experiment: Experiment) -> Iterator[str]:
    yield from ("data", *SECTIONS, "seed", "data.name")
    yield from (f"data.{p.name}" for p in data_parameters(experiment.section("data")))
    yield from (key for key in declarations() if not is_within(key, "data"))

"""A comparison that a result must satisfy, for --expect and for a lesson's goal."""

import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, get_args

from fitscope.solvers.common.errors import InputError, unknown
from fitscope.solvers.common.parameters import Parameter
from fitscope.solvers.core.contract import Status
from fitscope.solvers.evaluation.metrics import EVERY_METRIC

from .preparation import SETS

_COMPARISONS: Mapping[str, Callable[[Any, Any], bool]] = {
    ">=": operator.ge,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    "<": operator.lt,
    "=": operator.eq,
}
_PATTERN = re.compile(rf"([^<>=!]+)({'|'.join(_COMPARISONS)})(.+)")
_NAMES = (
    *(f"{rows}.{metric}" for rows in ("validation", "train", "test") for metric in EVERY_METRIC),
    *("status", "steps", "objective", "seconds.fit", "data.rows", "data.dropped_rows"),
)
_FINAL_STATUSES = [status for status in get_args(Status) if status != "running"]


@dataclass(frozen=True)
class CheckResult:
    """Whether an expectation holds, with the value that was found."""

    expect: str
    value: float | str | None
    holds: bool

    def __str__(self) -> str:
        value = f"{self.value:.10g}" if isinstance(self.value, float) else self.value
        found = "it is undefined for this run" if value is None else f"it is {value}"
        return f"Expected {self.expect}, {'and' if self.holds else 'but'} {found}."


@dataclass(frozen=True)
class Expectation:
    """A comparison of one value of the JSON result with a bound."""

    text: str
    name: str
    comparison: str
    bound: float | str

    def evaluate(self, result: Mapping[str, Any]) -> CheckResult:
        """Check a JSON result. An undefined value satisfies nothing, not even !=."""
        path = self.name.split(".")
        value: Any = result["metrics"] if path[0] in SETS else result
        for part in path:
            if isinstance(value, list):
                value = {str(position): item for position, item in enumerate(value)}
            value = value.get(part) if isinstance(value, Mapping) else None
        if not isinstance(value, str if self.name == "status" else int | float):
            return CheckResult(self.text, None, False)
        return CheckResult(self.text, value, _COMPARISONS[self.comparison](value, self.bound))


def read_expectation(text: str, source: str = "--expect") -> Expectation:
    """Parse a check such as "validation.r2>=0.9", or raise an InputError that names `source`."""
    if not (match := _PATTERN.fullmatch(text.strip())):
        quoting = ", in quotes, or the shell takes > for a redirection" * source.startswith("--")
        raise InputError(
            f"Cannot read {source} {text!r}. Write a comparison such as "
            f"'validation.accuracy>=0.9'{quoting}."
        )
    name, comparison, bound = (part.strip().lower() for part in match.groups())
    name = name.removeprefix("metrics.")
    if name not in _NAMES and not name.startswith("parameters."):
        raise unknown(f"{source} name", name, _NAMES)
    if name != "status":
        number = Parameter(f"The bound of {name}", "float", 0, "").read(bound)
        return Expectation(text, name, comparison, number)
    if bound not in _FINAL_STATUSES:
        raise unknown("status", bound, _FINAL_STATUSES)
    if comparison not in ("==", "=", "!="):
        raise InputError("Statuses have no order. Compare one with == or !=.")
    return Expectation(text, name, comparison, bound)

"""A comparison that a result must satisfy, for --expect, a lesson's goal and an assignment."""

import math
import operator
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal, cast, get_args

from fitscope.solvers.common.errors import InputError, unknown
from fitscope.solvers.common.parameters import Parameter
from fitscope.solvers.core.contract import Status
from fitscope.solvers.evaluation.metrics import EVERY_METRIC

from .preparation import SETS
from .setting_keys import declarations, without_member

Value = float | str | tuple[Any, ...]
Origin = Literal["run", "setting", "study"]

_COMPARISONS: Mapping[str, Callable[[Any, Any], bool]] = {
    ">=": operator.ge,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    "<": operator.lt,
    "=": operator.eq,
}
_EQUALITIES = ("==", "=", "!=")
_PATTERN = re.compile(rf"([^<>=!]+)({'|'.join(_COMPARISONS)})(.+)")
_NAMES = (
    *(f"{rows}.{metric}" for rows in ("validation", "train", "test") for metric in EVERY_METRIC),
    *("status", "steps", "objective", "seconds.fit", "data.rows", "data.dropped_rows"),
    "data.features.count",
)
_FINAL_STATUSES = [status for status in get_args(Status) if status != "running"]
_UNLIMITED = ("none", "all", "inf")
_NUMBER_KINDS = ("int", "float", "ints", "floats")
_LIST_KINDS = ("ints", "floats", "texts", "models", "tables")
# The result has the first two in its own sense, and the last is a path that a teacher may hide.
_UNCHECKED_SETTINGS = ("data.rows", "data.features", "data.test_file")


@dataclass(frozen=True)
class CheckResult:
    """Whether an expectation holds, with the value that was found."""

    expect: str
    value: Value | None
    holds: bool

    def __str__(self) -> str:
        found = "undefined for this run" if self.value is None else format_value(self.value)
        return f"Expected {self.expect}, {'and' if self.holds else 'but'} it is {found}."


@dataclass(frozen=True)
class Expectation:
    """A comparison of a bound with a value of the run, of its settings or of its study."""

    text: str
    name: str
    comparison: str
    bound: Value
    origin: Origin = "run"

    @property
    def needs_study(self) -> bool:
        return self.origin == "study"

    def evaluate(self, result: Mapping[str, Any]) -> CheckResult:
        """Check a JSON result. An undefined value satisfies nothing, not even !=.

        A setting needs only the result's `experiment`, and a study's value only its `study`.
        Where the name stands for several values, each must hold, and the worst is reported.
        """
        values = self._values(result)
        if any(value is None for value in values):
            return CheckResult(self.text, None, False)
        if self.comparison not in _EQUALITIES and len(values) > 1:
            values.sort(reverse=self.comparison.startswith("<"))
        failing = [value for value in values if not self._holds(value)]
        return CheckResult(self.text, (failing or values)[0], not failing)

    def _values(self, result: Mapping[str, Any]) -> list[Any]:
        path = self.name.split(".")
        if self.origin == "setting":
            value = _find(result.get("experiment"), path)
            if not isinstance(value, list | tuple):
                return [value]
            return [tuple(value)] if self.comparison in _EQUALITIES else list(value) or [0]
        if self.origin == "study":
            from .studies.named_values import study_values

            study, name = result.get("study"), self.name.removeprefix("study.")
            values = study_values(study, name) if study else [None]
        else:
            values = [_find(result.get("metrics") if path[0] in SETS else result, path)]
        wanted = str if self.name == "status" else int | float
        return [value if isinstance(value, wanted) else None for value in values]

    def _holds(self, value: Value) -> bool:
        compare = _COMPARISONS[self.comparison]
        if self.comparison in _EQUALITIES:
            return compare(_folded(value), _folded(self.bound))
        amount = math.inf if value in _UNLIMITED else value
        return isinstance(amount, int | float) and compare(amount, self.bound)


def format_value(value: Value, digits: int = 10) -> str:
    """Write a check's value as a preset would."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(format_value(item, digits) for item in value)}]"
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.{digits}g}" if isinstance(value, float) else str(value)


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
    if name == "status":
        return Expectation(text, name, comparison, _read_status(comparison, bound))
    if name in _NAMES or name.startswith("parameters."):
        return Expectation(text, name, comparison, _read_number(name, bound))
    if name.startswith("study."):
        _check_study_name(name, None, source)
        return Expectation(text, name, comparison, _read_number(name, bound), "study")
    settings, lone_name = _setting_names(), without_member(name)
    key = next((key for key in settings if key.lower() == lone_name), None)
    if key is None:
        section = lone_name.partition(".")[0]
        nearby = [key for key in (*_NAMES, *settings) if key.startswith(f"{section}.")]
        raise unknown(f"{source} name", name, nearby or (*_NAMES, *settings))
    name = name.removesuffix(last := key.partition(".")[2].lower()) + key[-len(last) :]
    value = _read_setting(name, settings[key], comparison, bound)
    return Expectation(text, name, comparison, value, "setting")


def check_study_kind(expectation: Expectation, kind: str, source: str = "--expect") -> None:
    """Raise InputError if the check needs a study, and this kind ("" for none) lacks its value."""
    from .studies.keys import EVERY_KIND

    if not kind:
        raise InputError(
            f"{source} {expectation.text!r} checks a study, and there is none. Set study.kind."
        )
    if kind not in EVERY_KIND:
        raise unknown("study", kind, EVERY_KIND)
    _check_study_name(expectation.name, kind, source)


def _check_study_name(name: str, kind: str | None, source: str) -> None:
    from .studies.named_values import value_names, without_row

    names = value_names(kind)
    if without_row(name.removeprefix("study.")) not in names:
        what = f"{source} name for this {kind} study," if kind else f"{source} name"
        raise unknown(what, name, (f"study.{each}" for each in names))


def _setting_names() -> dict[str, list[Parameter]]:
    """Map each setting that can be checked, and each list's count and sum, to its declarations."""
    names = {}
    for key, parameters in declarations().items():
        kind = parameters[0].kind
        if key in _UNCHECKED_SETTINGS:
            continue
        if kind not in ("model", "models", "table", "tables"):
            names[key] = parameters
        for part in ("count",) * (kind in _LIST_KINDS) + ("sum",) * (kind in ("ints", "floats")):
            names[f"{key}.{part}"] = [Parameter(part, "float", 0, "")]
    return names


def _read_status(comparison: str, bound: str) -> str:
    if bound not in _FINAL_STATUSES:
        raise unknown("status", bound, _FINAL_STATUSES)
    if comparison not in _EQUALITIES:
        raise InputError("Statuses have no order. Compare one with == or !=.")
    return bound


def _read_number(name: str, bound: str) -> float:
    number: float = Parameter(f"The bound of {name}", "float", 0, "").read(bound)
    return number


def _read_setting(name: str, parameters: list[Parameter], comparison: str, bound: str) -> Value:
    if comparison not in _EQUALITIES:
        if not any(parameter.kind in _NUMBER_KINDS for parameter in parameters):
            raise InputError(f"The values of {name} have no order. Compare it with == or !=.")
        return _read_number(name, bound)
    bound = re.sub(r"""["'\[\]]""", "", bound)
    # Each model has its own range and words for a key, and any of them may be meant.
    words = tuple(dict.fromkeys(word for parameter in parameters for word in parameter.words))
    first, *others = (replace(parameter, name=name, words=words) for parameter in parameters)
    for parameter in others:
        with suppress(InputError):
            return cast(Value, parameter.read(bound))
    return cast(Value, first.read(bound))


def _find(value: Any, path: list[str]) -> Any:
    """Follow a path through tables and lists. A list has items from 0, a count and a sum."""
    for part in path:
        if isinstance(value, list | tuple):
            items = value
            value = {str(position): item for position, item in enumerate(items)}
            value["count"] = len(items)
            if all(isinstance(item, int | float) for item in items):
                value["sum"] = sum(items)
        value = value.get(part) if isinstance(value, Mapping) else None
    return value


def _folded(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_folded, value))
    return value.lower() if isinstance(value, str) else value

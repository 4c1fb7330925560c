"""A parameter is declared once. The form, flags, validation and reference derive from it."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, Literal

from .errors import InputError, unknown

Kind = Literal[
    "int",
    "float",
    "bool",
    "choice",
    "text",
    "ints",
    "floats",
    "texts",
    "model",  # an ensemble's member: a model's name or table
    "models",
    "table",  # checked by the code that reads it
    "tables",
]
Section = Mapping[str, Any]

_TRUTH = {"true": True, "yes": True, "on": True, "1": True}
_TRUTH |= {"false": False, "no": False, "off": False, "0": False}


@dataclass(frozen=True)
class Parameter:
    """A key of a model or an optimizer, with the values that it accepts.

    Args:
        name: The key within its section.
        kind: "int", "float", "bool", "choice", "text", "ints", "floats", "texts", or for an
            ensemble's members "model" or "models".
        default: Its value if nobody sets it.
        help: One sentence, for the form and the reference.
        low, high: The bounds of a number, inclusive.
        positive: Zero and below are refused.
        words: The choices, or the words that may stand in for a number, such as "auto".
        usual: The range that the form steps through and a study sweeps by default.
        log: That range is on a logarithmic scale.
        when: It applies only while each of these ("task", "classes", "model.kernel") has one of
            the values given.
        advanced: The form hides it until asked.

    Example:
        >>> Parameter("k", "int", 5, "How many neighbours vote.", low=1).read("3")
        3
    """

    name: str
    kind: Kind
    default: Any
    help: str
    low: float = -math.inf
    high: float = math.inf
    positive: bool = False
    words: tuple[str, ...] = ()
    usual: tuple[float, float] | None = None
    log: bool = False
    when: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)
    advanced: bool = False

    def applies(self, facts: Mapping[str, Any]) -> bool:
        return all(facts.get(fact) in values for fact, values in self.when.items())

    def read(self, value: Any, section: str = "") -> Any:
        """The checked value, from TOML, Python or the text of a flag."""
        key = f"{section}.{self.name}" if section else self.name
        if hasattr(value, "tolist"):
            value = value.tolist()
        if value is None and "none" in self.words:
            return "none"
        if isinstance(value, str | float) and (word := str(value).strip().lower()) in self.words:
            return word
        if self.kind == "choice":
            if type(value) in (int, float) and f"{value:g}" in self.words:  # as for norm = 2
                return f"{value:g}"
            raise unknown(key, value, self.words)
        try:
            return self._convert(value)
        except (ValueError, TypeError, KeyError, OverflowError):
            raise InputError(f"{key} must be {self.accepts}, not {value!r:.60}.") from None

    def _convert(self, value: Any) -> Any:
        match self.kind:
            case "int" | "float":
                return self._number(value)
            case "bool":
                return _TRUTH[str(value).strip().lower()]
            case "text":
                return _text(value)
            case "ints" if isinstance(value, str):  # a study prints [8, 8] as 8+8, and [] as none
                words = re.sub(r"(?<=\d)[\s+]+(?=\d)", ",", value.lower())
                return self._convert([] if words.strip() == "none" else _items(words))
            case "ints" | "floats":
                return tuple(self._number(item) for item in _items(value))
            case "texts":
                return tuple(_text(item) for item in _items(value))
            case "model":
                return _named_table(value)
            case "models":
                return tuple(_named_table(item) for item in _items(value))
            case "table":
                return _table(value)
            case _:
                return tuple(_table(item) for item in _items(value))

    def _number(self, value: Any) -> float:
        if isinstance(value, bool) or not isinstance(value, float | int | str | Real):
            raise TypeError
        amount = float(value)
        in_range = self.low <= amount <= self.high and (amount > 0 or not self.positive)
        if not (math.isfinite(amount) and in_range):
            raise ValueError
        if self.kind not in ("int", "ints"):
            return amount
        if not amount.is_integer() or abs(amount) > 2**53:
            raise ValueError
        return int(amount)

    @property
    def accepts(self) -> str:
        """What a valid value is, in words."""
        if self.kind == "choice":
            return "one of " + ", ".join(self.words)
        text = {
            "int": "a whole number",
            "float": "a number",
            "bool": "true or false",
            "text": "text",
            "ints": "a list of whole numbers",
            "floats": "a list of numbers",
            "texts": "a list of names",
            "model": "a model's name or table",
            "models": "a list of models",
            "table": "a table",
            "tables": "a list of tables",
        }[self.kind]
        if self.positive:
            text += " above 0"
        elif self.low > -math.inf:
            text += f" from {self.low:,.12g}"
        if self.high < math.inf:
            text += f" up to {self.high:,.12g}"
        return " or ".join([text, *self.words])


def read_section(section: str, parameters: Iterable[Parameter], given: Section) -> dict[str, Any]:
    """Every declared key, with its checked value or its default."""
    declared = {parameter.name: parameter for parameter in parameters}
    values = {name: parameter.default for name, parameter in declared.items()}
    for name, value in given.items():
        if name not in declared:
            raise unknown("key", f"{section}.{name}", (f"{section}.{key}" for key in declared))
        values[name] = declared[name].read(value, section)
    return values


def _items(value: Any) -> Iterable[Any]:
    if isinstance(value, str):
        return [item.strip() for item in value.split(",") if item.strip()]
    return value if isinstance(value, list | tuple) else [value]


def _text(value: Any) -> str:
    if not isinstance(value, str | int | float):
        raise TypeError
    return str(value)


def _table(value: Any) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise TypeError
    return dict(value)


def _named_table(value: Any) -> dict[str, Any]:
    return {"name": value} if isinstance(value, str) else _table(value)

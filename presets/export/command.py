"""An experiment as a command line, and the `--set KEY=VALUE` that reads it back."""

import shlex
import tomllib
from collections.abc import Mapping
from typing import Any

from fitscope.solvers.common.errors import InputError

from ..data.loading import data_parameters
from ..experiment import Experiment

_FLAGS = {
    "data.name": "--data",
    "data.file": "--data",
    "data.target": "--target",
    "model.name": "--model",
    "regularizer.name": "--regularizer",
    "optimizer.name": "--optimizer",
    "seed": "--seed",
}
_PROSE = ("title", "about")


def command_for(experiment: Experiment) -> str:
    """Write the POSIX command that opens the app in this state, without title and about."""
    flags, settings = [], []
    for key, value in experiment.flat().items():
        if key == "data.file" and "/" not in value and "." not in value and value != "-":
            value = f"./{value}"  # or it would be taken for a data set's name
        if key in _FLAGS and str(value).isprintable() and value != "":
            flags += [_FLAGS[key], str(value)]
        elif key not in _PROSE:
            settings += ["--set", format_setting(key, value)]
    return shlex.join(["fitscope", *flags, *settings])


def set_flags(values: Mapping[str, Any]) -> str:
    """Write the flags that set these dotted keys."""
    return " ".join(f"--set {shlex.quote(format_setting(*item))}" for item in values.items())


def format_setting(key: str, value: Any) -> str:
    """Write KEY=VALUE in the simplest form that reads back as the same value."""
    if value is None:
        return f"{key}="
    bare = isinstance(value, str) and value.isprintable() and _read_value(key, value) == value
    return f"{key}={value if bare else _inline(value)}"


def parse_setting(text: str) -> tuple[str, Any]:
    """Parse KEY=VALUE. The value is TOML if possible, else text; an empty one gives None."""
    key, equals, value = text.partition("=")
    key = key.strip()
    if not equals or not all(key.split(".")):
        raise InputError(f"Cannot read {text!r}. Write SECTION.KEY=VALUE, as in model.C=10.")
    return key, _read_value(key, value.strip())


def _read_value(key: str, text: str) -> Any:
    if not text:
        return None
    try:
        # What follows the text makes a comment or a comma at its end an error.
        value, _ = tomllib.loads(f"value = [{text}, 0]")["value"]
    except (ValueError, RecursionError):
        if text.startswith(("{", "[{")) and _text_kind(key) is None:
            raise InputError(
                f'The value of {key} is not valid TOML. Write a table as {{name = "tree", '
                "max_depth = 2}, and quote it for the shell."
            ) from None
        return text
    # A column called 1.50 or true keeps its spelling.
    wanted = {"text": str, "texts": str | list, None: str | list | dict | int | float}
    return value if isinstance(value, wanted[_text_kind(key)]) else text


def _text_kind(key: str) -> str | None:
    kinds = {f"data.{p.name}": str(p.kind) for p in data_parameters({"file": "-"})}
    kinds |= dict.fromkeys((*_PROSE, "data.name", "data.file"), "text")
    kinds |= dict.fromkeys(("attack.target", "attack.trigger"), "text")
    kinds |= dict.fromkeys(("view.axes", "view.weights"), "texts")
    if key.startswith("data.derive."):
        return "text"
    return kinds[key] if kinds.get(key) in ("text", "texts") else None


def _inline(value: Any) -> str:
    """Write TOML on one line. tomli-w splits lists, and leaves some controls unescaped."""
    if isinstance(value, Mapping):
        pairs = (f"{k if _is_bare(k) else _inline(k)}={_inline(v)}" for k, v in value.items())
        return "{" + ",".join(pairs) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(_inline, value)) + "]"
    if isinstance(value, str):
        escaped = value.replace("\\", "\\\\").replace('"', '\\"')
        return '"' + "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in escaped) + '"'
    return str(value).lower()


def _is_bare(key: str) -> bool:
    return key.isascii() and key.isidentifier()

"""The tables that this process may load. The kiosk and the grader run others' settings."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from fitscope.solvers.common.errors import InputError

from .keys import PATH_KEYS

_DOTTED_KEYS = tuple(f".data.{key}" for key in PATH_KEYS)
_allowed: frozenset[str] | None = None


def allow_only(paths: Iterable[str]) -> None:
    """From now on, load no table but these, however deep in a study or a comparison it is named."""
    global _allowed
    _allowed = frozenset(paths)


def named_tables(settings: Any, key: str = "") -> Iterator[tuple[str, str]]:
    """Yield the key and path of each table in a preset, those of grids and compared runs too."""
    if isinstance(settings, Mapping):
        for name, value in settings.items():
            yield from named_tables(value, f"{key}.{name}")
    elif isinstance(settings, list | tuple):
        for value in settings:
            yield from named_tables(value, key)
    elif key.endswith(_DOTTED_KEYS) and settings not in ("", None):
        yield f"data.{key.rpartition('.')[2]}", str(settings)


def check_tables(settings: Mapping[str, Any], allowed: frozenset[str] | None = None) -> None:
    """Raise InputError if the settings name another table than those allowed.

    Paths are compared as text, so the answer tells nothing about which files exist.
    """
    allowed = _allowed if allowed is None else allowed
    if allowed is None:
        return
    for key, path in named_tables(settings):
        if path not in allowed:
            raise InputError(
                f"{key} names a file that was not provided, and no other can be read here. "
                "Use the data that is offered."
            )

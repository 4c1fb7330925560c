"""Which keys an assignment's `free` covers."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from fitscope.solvers.common.errors import InputError, unknown
from fitscope.solvers.core.settings import SECTIONS

from ..attack_section import ATTACK
from ..experiment import flatten
from ..setting_keys import declarations, is_within, without_member
from .effective import GRID

ALWAYS_FREE = ("title", "about", "view")
_NEVER_FREE = ("data.file", "data.test_file")
# The other keys of the data choose the rows, the split or what is scored.
_OF_DATA_SECTION = tuple(
    f"data.{name}"
    for name in ("features", "exclude", "derive", "text", "words", "categories", "target_transform")
)
_DEFENCES = ("attack.defence", "attack.trim")  # the other keys could weaken the attacker
_RUNS = "study.runs"
_TYPED_WEIGHTS = "optimizer.weights"


def covers(free: Sequence[str], key: str) -> bool:
    """Return whether these sections and keys leave a key free.

    A section leaves out the keys with which a score could be forged. They must be named singly.
    """
    if any(is_within(key, name) for name in ALWAYS_FREE):
        return True
    if key.startswith(GRID):
        return covers(free, "study.grid") and covers(free, key.removeprefix(GRID))
    if is_within(key, _TYPED_WEIGHTS) or f".{_TYPED_WEIGHTS}." in f"{key}.":
        return _TYPED_WEIGHTS in free or key in free
    is_left_out = key == "study.kind" or (
        key.partition(".")[0] in ("data", "attack")
        and not any(is_within(key, name) for name in (*_OF_DATA_SECTION, *_DEFENCES))
    )
    return any(is_within(key, name) and ("." in name or not is_left_out) for name in free)


def frees_rows(free: Sequence[str]) -> bool:
    """Return whether a key is free that chooses the rows or what is scored."""
    return any(
        name == "seed" or (is_within(name, "data") and not covers(["data"], name))
        for name in free
        if name != "data"
    )


def fixed_inside(free: Sequence[str], key: str, value: Any) -> Iterator[str]:
    """Yield the fixed keys that a free key's value sets, as a study's run or a voter can."""
    if isinstance(value, list | tuple):
        for item in value:
            yield from fixed_inside(free, key, item)
    elif isinstance(value, Mapping) and key != "data.derive":
        for name, item in flatten(value).items():
            inner = name if key == _RUNS else f"{key}.{name}"
            if covers(free, inner):
                yield from fixed_inside(free, inner, item)
            elif inner != "label" and item not in ([], ()):
                yield f"{key}.{name}"
    elif key.startswith(GRID) and "{" in str(value):  # a grid parses tables out of text
        yield key


def check_free(free: Sequence[str]) -> None:
    """Raise InputError unless each name is a section or a key that can be free."""
    from ..studies.keys import STUDY

    names = [*SECTIONS, "data", "study", "attack", "seed", *declarations()]
    names += [*(f"study.{p.name}" for p in STUDY), *(f"attack.{p.name}" for p in ATTACK)]
    for name in free:
        if name in _NEVER_FREE:
            raise InputError(
                f"{name} cannot be free, since the grader reads only the teacher's tables. "
                "Remove it from assignment.free."
            )
        if without_member(name) not in names and name.partition(".")[0] not in ALWAYS_FREE:
            raise unknown("section or key in assignment.free", name, names)

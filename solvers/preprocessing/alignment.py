"""Whether the caller's columns are the model's, and whether X and y list the same rows."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import combinations
from typing import Any

from ..common.data import Column, Unit
from ..common.errors import InputError

Warn = Callable[[str], None]

_CONVERSIONS = {"dates": "days since 1899-12-30", "times": "minutes"}


@lru_cache(maxsize=8)
def default_names(n_columns: int) -> tuple[str, ...]:
    return ("x",) if n_columns == 1 else tuple(f"x{i + 1}" for i in range(n_columns))


def are_chosen(names: Sequence[str]) -> bool:
    """Whether these names are the user's own, and not those that fitscope or pandas makes up."""
    is_default = tuple(names) == default_names(len(names))
    return not is_default and any(name != str(i) for i, name in enumerate(names))


def match_columns(
    given: Sequence[str], n_given: int, wanted: Sequence[str], warn: Warn, expects_names: bool
) -> list[int]:
    """The position in X of each column that the model wants. `given` is empty for an array.

    With `expects_names`, an array gets a warning if the model's columns have names.
    """
    found = _by_name(given, wanted) if given else {}
    if len(found) == len(wanted):
        return [found[index] for index in range(len(wanted))]
    absent = _listed([name for i, name in enumerate(wanted) if i not in found] if found else wanted)
    misplaced = any(index != position for index, position in found.items())
    if given and are_chosen(wanted) and (misplaced or n_given != len(wanted)):
        raise InputError(
            f"X lacks {absent}: the model was trained on {len(wanted)} columns, and X has "
            f"{_listed(given)}. Add or rename what is missing."
        )
    if n_given != len(wanted):
        raise InputError(
            f"X has {n_given} columns, but the model was trained on {len(wanted)}. "
            "Give one row for each sample, with the same columns."
        )
    if are_chosen(given) and (are_chosen(wanted) or n_given > 1):
        warn(
            f"X has no column named {absent}, so its columns are matched by position: "
            f"{_listed(given)} are taken as {_listed(wanted)}."
        )
    elif expects_names and are_chosen(wanted) and n_given > 1:
        warn(f"X has no column names, so its columns are matched by position: {_listed(wanted)}.")
    return list(range(n_given))


def _by_name(given: Sequence[str], wanted: Sequence[str]) -> dict[int, int]:
    """Match exact names first, and then the rest in any case. A repeated name matches nothing."""
    if tuple(given) == tuple(wanted):
        return {index: index for index in range(len(wanted))}
    found: dict[int, int] = {}
    for spelling in (str, _folded):
        theirs = _unique(given, set(found.values()), spelling)
        ours = _unique(wanted, set(found), spelling)
        found |= {index: theirs[name] for name, index in ours.items() if name in theirs}
    return found


def _unique(
    names: Sequence[str], taken: set[int], spelling: Callable[[str], str]
) -> dict[str, int]:
    positions: dict[str, list[int]] = {}
    for index, name in enumerate(names):
        if index not in taken:
            positions.setdefault(spelling(name), []).append(index)
    return {name: each[0] for name, each in positions.items() if len(each) == 1}


def _folded(name: str) -> str:
    return " ".join(name.split()).casefold()


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:8]) + (", …" if len(names) > 8 else "")


def check_unit(column: Column, given: Unit, warn: Warn) -> None:
    """Refuse dates or times in place of anything else, and warn of numbers in their place."""
    now, then = (unit if unit in _CONVERSIONS else "" for unit in (given, column.unit))
    if now == then:
        return
    difference = (
        f"The column {column.name} holds {now or 'no ' + then}, and the model was trained on "
        f"{then or 'plain numbers'}."
    )
    if now:
        raise InputError(f"{difference} Convert it.")
    warn(f"{difference} Its numbers are taken as {_CONVERSIONS[then]}.")


def check_indexes(arguments: Mapping[str, Any], warn: Warn) -> None:
    """Warn if two pandas objects have the same row labels in different orders."""
    indexes = {name: getattr(given, "index", None) for name, given in arguments.items()}
    labelled: list[tuple[str, Any]] = [i for i in indexes.items() if hasattr(i[1], "nlevels")]
    for (first, a), (second, b) in combinations(labelled, 2):
        if a.nlevels != b.nlevels or a.equals(b):
            continue
        if a[a.isin(b)].tolist() != b[b.isin(a)].tolist():
            warn(
                f"The indexes of {first} and {second} are in different orders, and rows are paired "
                f"by position. To pair them by label, reindex {second} with the index of {first}."
            )
            return

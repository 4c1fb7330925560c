"""The largest data and models that a kiosk runs. Its limits on time and memory catch the rest."""

from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.parameters import Section
from fitscope.solvers.core.settings import Settings

MAX_ROWS, MAX_COLUMNS, MAX_CELLS = 20_000, 1_000, 10_000_000
MAX_MEMBERS, MAX_UNITS = 1_000, 1_000

are_enforced = False
"""Whether this process checks every run, those within studies and comparisons too."""


def check_data_size(section: Section) -> None:
    """Raise InputError if a checked data section generates too much, or would write a spool."""
    _check(section.get("rows", 0), MAX_ROWS, "rows", "data.rows")
    _check(section.get("columns", 0), MAX_COLUMNS, "columns", "data.columns")
    n_cells = section.get("rows", 0) * section.get("columns", 0)
    _check(n_cells, MAX_CELLS, "cells", "data.rows or data.columns")
    if section.get("stream"):
        raise InputError("A kiosk writes no files, which data.stream needs. Leave it off.")


def check_model_size(settings: Settings) -> None:
    """Raise InputError if the model, with all its members, is too large."""
    _check(_n_members(settings), MAX_MEMBERS, "members in an ensemble", "model.members")
    _check(_n_units(settings), MAX_UNITS, "hidden units in a network", "model.hidden")


def _n_members(settings: Settings) -> int:
    n_copies = settings.model.get("members")
    each = sum(map(_n_members, settings.members)) or 1
    return each * (n_copies if isinstance(n_copies, int) else 1)


def _n_units(settings: Settings) -> int:
    widths = settings.model.get("hidden")
    own = sum(widths) if isinstance(widths, tuple) else 0
    return max([own, *map(_n_units, settings.members)])


def _check(size: int, cap: int, noun: str, key: str) -> None:
    if size > cap:
        raise InputError(
            f"This kiosk allows at most {cap:,} {noun}, and that is {size:,}. Lower {key}."
        )

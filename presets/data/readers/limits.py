"""The size limits of a table, which is held in memory."""

from fitscope.solvers.common.errors import InputError

LIMITS = {"bytes": 1_000_000_000, "rows": 10_000_000, "columns": 20_000, "cells": 100_000_000}


def check_size(**sizes: int) -> None:
    for unit, size in sizes.items():
        if size > LIMITS[unit]:
            raise over_limit(unit)


def over_limit(unit: str) -> InputError:
    remedy = "Save a part of it, and use that."
    if unit != "columns":
        remedy = "To read it in chunks, set data.stream = true; or save a part of it."
    return InputError(f"The table is over the limit of {LIMITS[unit]:,} {unit}. {remedy}")

"""polars waits for ever in a process that was forked after polars had started its threads."""

import os
import sys

from fitscope.solvers.common.errors import InputError

_inherited: list[bool] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: _inherited.append("polars" in sys.modules))


def polars_is_safe() -> bool:
    return not any(_inherited)


def require_polars(name: str) -> None:
    if not polars_is_safe():
        raise InputError(
            f"{name} cannot be read in a forked process. Give the process pool "
            'mp_context=multiprocessing.get_context("spawn").'
        )

"""The settings under which rows can be streamed, and the defaults that suit a long file."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from ...common.errors import InputError
from ...common.formatting import name_list
from ...core.registry import registry
from ...core.settings import Settings
from ..descent.config import METHODS

OPTIMIZER, BATCH_SIZE = "adam", 64
TOLERANCE = 1e-4
PLANNED_ROWS = 5_000_000
"""The default number of epochs trains on about this many rows in all."""
MIN_EPOCHS, MAX_EPOCHS = 3, 200
UNTIL_COUNTED = 10**9
"""The default of stop.max_steps until the rows have been counted."""

Tables = Mapping[str, Any]


def resolve_streamed(tables: Tables, resolve: Callable[[Tables], Settings]) -> Settings:
    """Resolve the sections with a streamed run's defaults, and refuse what cannot be streamed."""
    optimizer, stop = dict(tables.get("optimizer", {})), dict(tables.get("stop", {}))
    in_memory = resolve({**tables, "optimizer": {}})
    _check_model(in_memory)
    name = str(optimizer.get("name", "auto")).strip().lower()
    name = optimizer["name"] = OPTIMIZER if name == "auto" else name
    if (method := METHODS.get(name)) and method.default_batch_size == "all" and not method.fixed:
        optimizer.setdefault(
            "batch_size", in_memory.model_spec.auto_keys.get("batch_size", BATCH_SIZE)
        )
    for key, default in {"max_steps": UNTIL_COUNTED, "tolerance": TOLERANCE}.items():
        if str(stop.get(key, "auto")).strip().lower() == "auto":
            stop[key] = default
    settings = resolve({**tables, "optimizer": optimizer, "stop": stop})
    _check_optimizer(settings)
    return settings


def default_epochs(n_rows: int) -> int:
    return min(max(math.ceil(PLANNED_ROWS / n_rows), MIN_EPOCHS), MAX_EPOCHS)


def with_epoch_limit(settings: Settings, n_rows: int) -> Settings:
    if settings.stopping.max_steps != UNTIL_COUNTED:
        return settings
    return replace(settings, stop={**settings.stop, "max_steps": default_epochs(n_rows)})


def _check_model(settings: Settings) -> None:
    if not settings.model_spec.objective:
        models = registry().models.values()
        able = [each.name for each in models if each.objective and settings.task in each.tasks]
        raise InputError(
            f"The model {settings.model_spec.name} is not trained by gradient descent, so it "
            f"cannot stream. Set data.stream to false, or choose one of {name_list(able)}."
        )


def _check_optimizer(settings: Settings) -> None:
    keys, name = settings.optimizer, settings.optimizer_spec.name
    able = [name for name, method in METHODS.items() if method.fixed.get("batch_size") != "all"]
    if name not in able:
        raise InputError(
            f"The optimizer {name} needs every row in memory, so it cannot stream. Set data.stream "
            f"to false, or choose auto or one of {name_list(able)}."
        )
    if keys.get("batch_size") == "all":
        raise InputError(
            "A streamed update sees a batch of the rows, never all. "
            f"Set optimizer.batch_size to a number, such as {BATCH_SIZE}."
        )
    if keys["starts"] > 1:
        raise InputError("A streamed run has one start. Set optimizer.starts to 1.")
    if keys["step"] != "epoch":
        raise InputError("A streamed run's step is an epoch. Set optimizer.step to epoch.")

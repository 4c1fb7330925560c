"""Compile every kernel ahead of need, by training every registered solver on a few rows."""

import hashlib
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from .cache import cache_root
from .capabilities import Diagnosing, Explaining, Landscape, Mappable, WeighsSplits
from .data import Column, Data
from .errors import InputError
from .loop import Run, pose
from .registry import registry
from .settings import resolve
from .specs import ModelSpec

ROWS = 40


def warm_up(progress: Callable[[str, float], None] | None = None) -> None:
    """Returns at once if this install has been warmed. `progress` is told a name and a share."""
    marker = cache_root() / f"warm-{_fingerprint()}"
    if marker.exists():
        return
    models = list(registry().models.values())
    for done, model in enumerate(models):
        if progress:
            progress(model.name, done / len(models))
        for sections in _variants(model):
            for data in _samples():
                with suppress(InputError):  # a combination that does not exist
                    _exercise(sections, data)
    with suppress(OSError):
        marker.touch()


def _variants(model: ModelSpec) -> Iterator[dict[str, Any]]:
    """Settings that between them reach every kernel of a model."""
    plain = {"model": {"name": model.name}}
    for optimizer in registry().optimizers:
        for regularizer in ("none", "elastic-net"):
            yield plain | {"optimizer": optimizer, "regularizer": regularizer}
    yield plain | {"features": {"degree": 12}}  # badly conditioned
    for parameter in model.parameters:
        for value in (*parameter.words, *(parameter.usual or ())):
            yield {"model": {"name": model.name, parameter.name: value}}


def _samples() -> Iterator[Data]:
    x = np.linspace(1, 2, ROWS)
    kinds = np.arange(ROWS) % 3.0
    number, category = Column("x"), Column("kind", ("a", "b", "c"))
    for X, columns in ((x[:, None], (number,)), (np.column_stack([x, kinds]), (number, category))):
        yield Data(X, np.sin(5 * x), columns, Column("y"))
        for classes in (2, 3):
            y = (np.arange(ROWS) // 4 % classes).astype(np.float64)
            yield Data(X, y, columns, Column("y", tuple("abc"[:classes])))


def _exercise(sections: dict[str, Any], data: Data) -> None:
    settings = resolve(sections | {"stop": {"max_steps": 3}}, data.task, data.classes)
    run = Run(settings, pose(settings, data), data, history=True)
    run.finish().on_rows(data.X)
    stepper = run.stepper
    if isinstance(stepper, Explaining):
        stepper.explain()
    if isinstance(stepper, Diagnosing):
        stepper.diagnose()
    if isinstance(stepper, WeighsSplits):
        stepper.candidates(0)
    if isinstance(stepper, Landscape) and isinstance(terrain := stepper.landscape(), Mappable):
        terrain.values(stepper.position()[None, :])


def _fingerprint() -> str:
    """Changes with anything that makes Numba compile again."""
    sources = sorted(Path(__file__).parent.rglob("*.py"))
    facts = [sys.version, version("numba"), *registry().models, *registry().optimizers]
    facts += [f"{path} {path.stat().st_mtime_ns}" for path in sources]
    return hashlib.sha256("\n".join(facts).encode()).hexdigest()[:16]

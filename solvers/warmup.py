"""Compile every kernel ahead of need, by training every installed solver on a few rows."""

import hashlib
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from .cache import cache_root
from .capabilities import Diagnosing, Explaining, Landscape, Mappable, WeighsSplits
from .combinations import Combination, combinations
from .data import Data
from .errors import InputError
from .loop import Run, pose
from .registry import registry

MOST_WANTED = ("svm", "linear", "logistic", "tree", "knn", "naive-bayes", "forest")


def warm_up(progress: Callable[[str, float], None] | None = None) -> None:
    """Returns at once if this install has been warmed. `progress` is told a name and a share."""
    marker = cache_root() / f"warm-{_fingerprint()}"
    if marker.exists():
        return
    trials = list(_trials())
    for done, trial in enumerate(trials):
        if progress:
            progress(trial.model, done / len(trials))
        with suppress(Exception):  # a solver that fails says so when somebody runs it
            try:
                _exercise(trial, trial.sample())
            except InputError:
                _exercise(trial, trial.sample(plain=True))
    with suppress(OSError):
        marker.touch()


def _trials() -> Iterator[Combination]:
    """Runs that between them reach every kernel, those that people open first going first."""
    every = combinations()
    for model in dict.fromkeys([*MOST_WANTED, *registry().models]):
        own = [each for each in every if each.model == model]
        yield from (each for each in own if each.regularizer in ("none", "elastic-net"))
    for model, spec in registry().models.items():
        for plain in {
            each.classes: each for each in reversed(every) if each.model == model
        }.values():
            yield plain.with_keys({"features.degree": 12})  # badly conditioned
            for parameter in spec.parameters:
                for group in plain.variations("model", parameter):
                    yield from group[1:]


def _exercise(trial: Combination, data: Data) -> None:
    settings = trial.settings()
    run = Run(settings, pose(settings, data), data, history=True)
    run.advance(3)
    run.snapshot().on_rows(data.X)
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
    facts += [os.environ.get("NUMBA_BOUNDSCHECK", "")]
    facts += [f"{path} {path.stat().st_mtime_ns}" for path in sources]
    return hashlib.sha256("\n".join(facts).encode()).hexdigest()[:16]

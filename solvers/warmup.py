"""Compile every kernel ahead of need, by training every installed solver on a few rows."""

import hashlib
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import numpy as np
from numba.core.registry import cpu_target

from .common.data import Column, Data
from .common.errors import InputError
from .core.capabilities import (
    BatchObjective,
    HasDiagnosis,
    HasExplanation,
    HasObjective,
    HasSplitCandidates,
)
from .core.registry import registry
from .linear.sgd_prefetch import PREFETCH_THRESHOLD
from .neighbours.training_rows import MIN_ROWS_TO_LINK
from .runtime.cache import cache_log, cache_root, verified_checksum
from .testing.cases import Combination, combinations
from .training.loop import Run
from .training.problem import make_problem
from .trees.kernels.traversal import MASK_BITS

COMMON_MODELS = ("svm", "linear", "logistic", "knn", "naive-bayes", "tree", "forest")


def warm_up(progress: Callable[[str, float], None] | None = None) -> list[str]:
    """Compile the kernels unless that was done, and return a message for each model that failed.

    `progress` is called with a model's name and the fraction done. OSError is raised as soon as a
    kernel cannot be saved, since compiling the rest would help no later run.
    """
    marker = cache_root() / f"warm-{_fingerprint()}"
    if _is_warm(marker):
        return []
    cache_log.write_error = None
    trials, errors = list(_trials()), {}
    for done, (trial, data) in enumerate(trials):
        if progress:
            progress(trial.model, done / len(trials))
        try:
            _exercise(trial, data)
        except InputError:
            pass  # these rows do not suit it
        except Exception as error:  # a plugin's error must not keep the rest from compiling
            errors[trial.model] = f"Could not warm up {trial}: {type(error).__name__}: {error}"
        if cache_log.write_error:
            raise cache_log.write_error
    if not errors:
        names = (os.path.relpath(path, marker.parent) for path in cache_log.files)
        with suppress(OSError):
            marker.write_text(json.dumps(_checksums(marker.parent, names)))
    return list(errors.values())


def _is_warm(marker: Path) -> bool:
    """Whether every file that the last warm-up needed is still as it left it."""
    try:
        recorded = json.loads(marker.read_bytes())
    except (OSError, ValueError):
        return False
    return isinstance(recorded, dict) and recorded == _checksums(marker.parent, recorded)


def _checksums(folder: Path, names: Iterable[str]) -> dict[str, str]:
    """The checksum of each of these files that is intact."""
    return {name: found.hex() for name in names if (found := verified_checksum(folder / name))}


def _trials() -> Iterator[tuple[Combination, Data]]:
    """Runs that between them reach every kernel. What people open first goes first."""
    order = list(dict.fromkeys([*COMMON_MODELS, *registry().models]))
    every = sorted(combinations(), key=lambda each: order.index(each.model))
    for each in every:
        if each.regularizer == "none":
            yield each, each.sample(plain=True)
    # These two reach no kernel that the other regularizers do not.
    others = (each for each in every if each.regularizer not in ("lasso", "adversarial"))
    yield from ((each, each.sample()) for each in others)
    yield _badly_conditioned()
    yield _large()
    yield _many_indicators()
    yield Combination("svm", "auto", "none", 2), _many_indicators()[1]  # it skips zeros too
    yield from _scanned_neighbours()
    yield from _large_forests()
    for section in ("model", "optimizer"):
        firsts = {(getattr(each, section), bool(each.classes)): each for each in reversed(every)}
        for (name, _), each in firsts.items():
            for parameter in registry().find(section, name).parameters:
                for group in each.variations(section, parameter):
                    yield from ((varied, each.sample()) for varied in group[1:])


def _badly_conditioned() -> tuple[Combination, Data]:
    """Least squares refines its answer on powers of a column far from zero."""
    trial = Combination("linear", "auto", "none", 0, {"features.degree": 6})
    data = trial.sample(plain=True)
    return trial, replace(data, X=data.X + 10)


def _large() -> tuple[Combination, Data]:
    """SGD prefetches the rows of a large table on another core."""
    trial = Combination("linear", "sgd", "none", 0)
    data = trial.sample(plain=True)
    return trial, data.take(np.arange(PREFETCH_THRESHOLD // data.X.shape[1] + 1) % len(data))


def _many_indicators() -> tuple[Combination, Data]:
    """Logistic regression has compiled passes for a large table, and compresses a sparse one."""
    random = np.random.default_rng(0)
    X, y = (random.random((1000, 80)) < 0.05).astype(np.float64), np.arange(1000.0) % 2
    columns = tuple(Column(f"x{j}") for j in range(X.shape[1]))
    return Combination("logistic", "auto", "ridge", 2), Data(X, y, columns, Column("y", ("0", "1")))


def _scanned_neighbours() -> Iterator[tuple[Combination, Data]]:
    """Among many features, kNN scans the rows: with products if p = 2, and directly if not."""
    _, data = _many_indicators()
    repeated = data.take(np.arange(MIN_ROWS_TO_LINK) % len(data))
    for p in (2, 1):
        yield Combination("knn", "auto", "none", 2, {"model.p": p}), repeated


def _large_forests() -> Iterator[tuple[Combination, Data]]:
    """Trees on a large table have modes and ranks, and splits of many categories have no mask."""
    _, data = _many_indicators()
    X, row_numbers = data.X.copy(), np.arange(len(data))
    X[:, 0], X[:, 1] = row_numbers % (2 * MASK_BITS), row_numbers
    many = Column("x0", tuple(map(str, range(2 * MASK_BITS))))
    data = replace(data, X=X, columns=(many, *data.columns[1:]))
    for model in ("forest", "tree"):
        yield Combination(model, "auto", "none", 2), data


def _exercise(trial: Combination, data: Data) -> None:
    settings = trial.settings()
    run = Run(settings, make_problem(settings, data), data, history=True)
    run.advance(None if settings.model.get("pruning") else 3)  # a tree is pruned in its last step
    run.snapshot().predict_encoded(data.X)
    stepper = run.stepper
    if isinstance(stepper, HasExplanation):
        stepper.explain()
    if isinstance(stepper, HasDiagnosis):
        stepper.diagnose()
    if isinstance(stepper, HasSplitCandidates):
        stepper.candidates(0)
    if isinstance(stepper, HasObjective) and isinstance(
        objective := stepper.landscape(), BatchObjective
    ):
        objective.values(stepper.position()[None, :])


def _fingerprint() -> str:
    """A hash of everything that makes Numba compile again."""
    sources = sorted(Path(__file__).parent.rglob("*.py"))
    facts = [sys.version, version("numba"), *registry().models, *registry().optimizers]
    processor = cpu_target.target_context.codegen().magic_tuple()
    facts += [os.environ.get("NUMBA_BOUNDSCHECK", ""), *processor]
    facts += [f"{path} {path.stat().st_mtime_ns}" for path in sources]
    return hashlib.sha256("\n".join(facts).encode()).hexdigest()[:16]

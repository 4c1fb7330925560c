"""Deal rows into folds, and fit with one fold held out."""

from collections.abc import Sequence
from concurrent.futures import Executor
from functools import partial
from typing import Literal

import numpy as np

from ..common.data import Data, Ints
from ..common.errors import InputError
from ..runtime.pausing import Work
from .execution import gather
from .result import Row, first_warnings
from .setup import Build, Setup, Values, check_size
from .trial import Trial, averaged, fitted, judged, raise_if_all_refused, refused

Folds = int | Literal["all"]
"""How many; "all" holds out one row at a time."""


def fold_numbers(data: Data, folds: int, seed: int, *, shuffle: bool = True) -> Ints:
    """The fold of each row. Folds differ by at most one row, in all and in each class."""
    order = np.arange(len(data))
    if shuffle:
        order = np.random.default_rng([seed, 2]).permutation(order)
    classes = data.y if data.n_classes else np.zeros(len(data))
    order = order[np.argsort(classes[order], kind="stable")]
    dealt = np.arange(len(data)) % folds
    numbers = np.empty(len(data), np.int64)
    # Sorting within a class makes each fold one stretch of it, which matters if unshuffled.
    numbers[order] = dealt[np.lexsort((dealt, classes[order]))]
    return numbers


def count_folds(folds: Folds, rows: int) -> int:
    if folds != "all" and not 2 <= folds <= rows:
        raise InputError(
            f"Cannot deal {rows:,} rows into {folds:,} folds. Set study.folds from 2 up to the "
            "number of rows, or to all for leave-one-out."
        )
    return rows if folds == "all" else folds


def split_fold(setup: Setup, folds: int, fold: int) -> tuple[Data, Data]:
    rows = setup.train
    count_folds(folds, len(rows))
    held_out = fold_numbers(rows, folds, setup.settings.seed, shuffle=setup.shuffle) == fold
    return rows.take(np.flatnonzero(~held_out)), rows.take(np.flatnonzero(held_out))


def first_rows(data: Data, size: int, seed: int) -> Data:
    """A random part that keeps the classes' shares. A smaller part lies inside a larger one."""
    order = np.random.default_rng([seed, 3]).permutation(len(data))
    progress = np.zeros(len(data))
    for code in range(data.n_classes):
        members = data.y[order] == code
        progress[members] = np.linspace(0, 1, members.sum(), endpoint=False)
    return data.take(np.sort(order[np.argsort(progress, kind="stable")][:size]))


def fit_fold(build: Build, values: Values, size: int | None, folds: int, fold: int) -> Work[Trial]:
    """Filling, encoding and scaling are learned anew, from the other folds alone."""
    try:
        setup = build(values)
        train, held_out = split_fold(setup, folds, fold)
        if size is not None:
            train = first_rows(train, size, setup.settings.seed + fold)
        model = yield from fitted(setup.settings, train)
    except InputError as error:
        return refused(error)
    return (yield from judged(model, {"train": train, "validation": held_out}))


class Sweep:
    """Cross-validation of each of several candidates, on the `train` rows of its setup."""

    def __init__(
        self,
        build: Build,
        candidates: Sequence[tuple[Values, int | None]],
        folds: int,
        metric: str,
        classes: int,
    ) -> None:
        """A candidate is its values, and how many rows to train on if not all."""
        check_size(len(candidates), folds)
        self._cells = [
            partial(fit_fold, build, values, size, folds, fold)
            for values, size in candidates
            for fold in range(folds)
        ]
        self._folds, self._metric, self._classes = folds, metric, classes
        self._left = [folds] * len(candidates)
        self._warned: dict[int, tuple[str, ...]] = {}
        self.total = len(self._cells)
        self.trials: dict[int, Trial] = {}
        self.means: dict[int, Row] = {}
        """By candidate, once all its folds are in."""

    def run(self, executor: Executor | None) -> Work[None]:
        yield from gather(self._cells, executor, self._keep)
        raise_if_all_refused(self.trials[index] for index in range(self.total))

    @property
    def warnings(self) -> tuple[str, ...]:
        return first_warnings(text for _, texts in sorted(self._warned.items()) for text in texts)

    def _keep(self, index: int, trial: Trial) -> None:
        candidate, folds = index // self._folds, self._folds
        self.trials[index] = trial
        if trial.warnings:
            self._warned[index] = trial.warnings
        self._left[candidate] -= 1
        if not self._left[candidate]:
            trials = [self.trials[candidate * folds + fold] for fold in range(folds)]
            self.means[candidate] = averaged(trials, self._metric, self._classes)

"""Stratified k-fold cross-validation of one or more candidates."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from ..common.data import Column, Data, Ints
from ..common.errors import InputError
from ..runtime.pausing import Work
from .execution import run_tasks
from .grid import Values, check_size
from .result import Row, distinct_warnings
from .scores import combine_folds
from .trial import Trial, evaluate, fit_model, raise_if_all_refused, refused_trial
from .trial_setup import Build, TrialSetup

Folds = int | Literal["all"]
"""The number of folds, or "all" for leave-one-out."""


def fold_numbers(data: Data, folds: int, seed: int, *, shuffle: bool = True) -> Ints:
    """Return each row's fold. Folds differ by at most one row, overall and in each class."""
    order = np.arange(len(data))
    if shuffle:
        order = np.random.default_rng([seed, 2]).permutation(order)
    labels = data.y if data.n_classes else np.zeros(len(data))
    order = order[np.argsort(labels[order], kind="stable")]
    round_robin = np.arange(len(data)) % folds
    numbers = np.empty(len(data), np.int64)
    # Sorting within a class makes each fold a contiguous part of it, which matters if unshuffled.
    numbers[order] = round_robin[np.lexsort((round_robin, labels[order]))]
    return numbers


def count_folds(folds: Folds, n_samples: int) -> int:
    if folds != "all" and not 2 <= folds <= n_samples:
        raise InputError(
            f"Cannot split {n_samples:,} rows into {folds:,} folds. Set study.folds from 2 up to "
            "the number of rows, or to all for leave-one-out."
        )
    return n_samples if folds == "all" else folds


def split_fold(setup: TrialSetup, folds: int, fold: int) -> tuple[Data, Data]:
    rows = setup.train
    count_folds(folds, len(rows))
    held_out = fold_numbers(rows, folds, setup.settings.seed, shuffle=setup.shuffle) == fold
    return rows.take(np.flatnonzero(~held_out)), rows.take(np.flatnonzero(held_out))


def subsample(data: Data, size: int, seed: int) -> Data:
    """Draw a stratified sample. With one seed, a smaller sample lies inside a larger one."""
    order = np.random.default_rng([seed, 3]).permutation(len(data))
    quantile = np.zeros(len(data))
    for code in range(data.n_classes):
        in_class = data.y[order] == code
        quantile[in_class] = np.linspace(0, 1, in_class.sum(), endpoint=False)
    return data.take(np.sort(order[np.argsort(quantile, kind="stable")][:size]))


def fit_fold(
    build: Build, values: Values, size: int | None, metric: str, folds: int, fold: int
) -> Work[Trial]:
    """Fit on the other folds, preprocessing included, and score on this one."""
    try:
        setup = build(values)
        train, held_out = split_fold(setup, folds, fold)
        if size is not None:
            train = subsample(train, size, setup.settings.seed + fold)
        model = yield from fit_model(setup.settings, train)
    except InputError as error:
        return refused_trial(error)
    return (yield from evaluate(model, train, {"validation": held_out}, metric, is_fold=True))


class CrossValidationGrid:
    """Cross-validation of each of several candidates, on the `train` rows of its setup."""

    def __init__(
        self,
        build: Build,
        candidates: Sequence[tuple[Values, int | None]],
        folds: int,
        metric: str,
        target: Column,
    ) -> None:
        """Take each candidate as its values and a number of rows to train on, or None for all."""
        check_size(len(candidates), folds)
        self._tasks = [
            partial(fit_fold, build, values, size, metric, folds, fold)
            for values, size in candidates
            for fold in range(folds)
        ]
        self._folds, self._metric, self._target = folds, metric, target
        self._folds_left = [folds] * len(candidates)
        self._warnings: dict[int, tuple[str, ...]] = {}
        self.total = len(self._tasks)
        self.trials: dict[int, Trial] = {}
        self.means: dict[int, Row] = {}
        """The combined scores of each candidate whose folds have all finished."""

    def run(self, executor: Executor | None) -> Work[None]:
        """Fit every fold of every candidate, filling `trials` and `means`."""
        yield from run_tasks(self._tasks, executor, self._record)
        raise_if_all_refused(self.trials[index] for index in range(self.total))

    @property
    def warnings(self) -> tuple[str, ...]:
        return distinct_warnings(
            text for _, texts in sorted(self._warnings.items()) for text in texts
        )

    def _record(self, index: int, trial: Trial) -> None:
        candidate, folds = index // self._folds, self._folds
        self.trials[index] = trial
        if trial.warnings:
            self._warnings[index] = trial.warnings
        self._folds_left[candidate] -= 1
        if not self._folds_left[candidate]:
            indices = range(candidate * folds, (candidate + 1) * folds)
            trials = [self.trials[index] for index in indices]
            self.means[candidate] = combine_folds(trials, self._metric, self._target)
            # The predictions of every candidate together could be far larger than the table.
            self.trials |= {index: replace(self.trials[index], held_out=None) for index in indices}

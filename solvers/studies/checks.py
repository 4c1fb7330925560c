"""Warnings about a study's rows, which are checked once and not in every fit."""

import math

import numpy as np

from ..common.data import Data
from ..training.checks.classes import untrained_classes
from ..training.checks.findings import Findings
from ..training.checks.leaks import leaking_columns
from ..training.checks.repeats import can_memorise, repeated_rows
from .folds import Folds, count_folds, fold_numbers
from .trial_setup import TrialSetup

ON_FOLDS = ("cv", "learning-curve", "validation-curve", "search")
ON_THE_SPLIT = ("search", "bias-variance", "path", "compare")


def data_warnings(kind: str, setup: TrialSetup, folds: Folds) -> list[str]:
    """Check the rows as this kind of study divides them. Collinearity changes no score."""
    splits: list[tuple[Data, Data]] = []
    untrained = None
    if kind in ON_THE_SPLIT:
        split = setup.with_held_out() if kind in ("search", "bias-variance") else setup
        held_out = [rows for rows in (split.validation, split.test) if rows]
        splits += [(split.train, rows) for rows in held_out]
        untrained = untrained_classes(split.train, held_out, shuffled=setup.shuffle)
    if kind in ON_FOLDS:
        rows = setup.pool if kind in ("cv", "learning-curve") else setup.train
        k = count_folds(folds, len(rows))
        # About a fifth of the folds stand for all of them.
        numbers = fold_numbers(rows, k, setup.settings.seed, shuffle=setup.shuffle)
        splits.append(_divide(rows, numbers < math.ceil(k / 5)))
        if rows.n_classes and not untrained:
            # The folds are stratified, so only a class of one row is ever missing from training.
            codes = rows.y.astype(np.int64)
            others, alone = _divide(rows, np.bincount(codes)[codes] == 1)
            untrained = untrained_classes(others, [alone], shuffled=True)

    memorises = kind == "compare" or can_memorise(setup.settings, setup.train)
    repeats = (repeated_rows(*pair, memorises=memorises) for pair in splits)
    leak = None if setup.generated else leaking_columns(setup.train)
    return Findings(leak, untrained, next(filter(None, repeats), None)).warnings


def _divide(rows: Data, is_held_out: np.ndarray) -> tuple[Data, Data]:
    return rows.take(np.flatnonzero(~is_held_out)), rows.take(np.flatnonzero(is_held_out))

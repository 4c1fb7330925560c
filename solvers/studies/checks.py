"""Warnings about a study's rows, which are checked once and not in every fit."""

import math
from dataclasses import replace

import numpy as np

from ..common.data import Data
from ..preprocessing.preprocessor import learn_preprocessing
from ..training.checks.classes import untrained_classes
from ..training.checks.collinearity import collinear_terms, has_free_weights
from ..training.checks.extremes import extreme_cell
from ..training.checks.findings import Findings
from ..training.checks.leaks import leaking_columns
from ..training.checks.repeats import can_memorise, repeated_rows
from ..training.checks.rows import random_rows
from .folds import Folds, count_folds, fold_numbers
from .trial_setup import TrialSetup

COLLINEARITY_ROWS = 10_000
ON_FOLDS = ("cv", "learning-curve", "validation-curve", "search")


def check_rows(kind: str, setup: TrialSetup, folds: Folds, *, one_model: bool) -> Findings:
    """Check the rows as this kind of study divides them.

    Args:
        one_model: Every fit has the setup's columns, model and penalty.
    """
    splits: list[tuple[Data, Data]] = []
    untrained = None
    if kind == "search" or kind not in ON_FOLDS:
        split = setup if kind in ("path", "compare") else setup.with_held_out()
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

    memorises = not one_model or can_memorise(setup.settings, setup.train)
    repeats = (repeated_rows(*pair, memorises=memorises) for pair in splits)
    leak = None if setup.generated else leaking_columns(setup.train)
    extreme = None if setup.generated else extreme_cell(setup.train, image=setup.image)
    collinear = _collinear(setup) if one_model and not setup.image else None
    repeated = next(filter(None, repeats), None)
    return Findings(leak, untrained, repeated, collinear, extreme, setup.image)


def _collinear(setup: TrialSetup) -> str | None:
    settings = setup.settings
    if not has_free_weights(settings) or len(setup.train) < 2:
        return None
    rows = setup.train.take(random_rows(len(setup.train), COLLINEARITY_ROWS))
    unexpanded = replace(settings.feature_config, degree=1)
    preprocessor, _, _ = learn_preprocessing(rows, unexpanded, settings.encoding, centre=True)
    return collinear_terms(settings, preprocessor, rows)


def _divide(rows: Data, is_held_out: np.ndarray) -> tuple[Data, Data]:
    return rows.take(np.flatnonzero(~is_held_out)), rows.take(np.flatnonzero(is_held_out))

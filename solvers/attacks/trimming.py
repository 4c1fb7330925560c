"""A defence against poisoning: leave out the rows of highest loss (Jagielski et al., 2018)."""

from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from ..common.data import Data, Floats, Ints
from ..runtime.pausing import Work, in_background
from ..studies.folds import fold_numbers
from ..studies.trial_setup import TrialSetup
from ..training.checks.repeats import can_memorise
from ..training.model import Model
from .confidence import row_losses
from .config import TrimConfig
from .victim import Victim, train_on

MAX_ROUNDS = 10
FOLDS, ROUNDS_ON_FOLDS = 3, 2
MAX_FRACTION = 0.5

TrimConfigT = TypeVar("TrimConfigT", bound=TrimConfig)


class DefendedFit(NamedTuple):
    model: Model
    trimmed: Ints
    """The rows that it did not train on."""


def train_defended(
    victim: Victim[TrimConfigT], rows: Data, fraction: float
) -> Work[tuple[DefendedFit, Model]]:
    """Train on poisoned rows, and on the clean ones, both with the victim's defence."""
    config, clean = victim.config, DefendedFit(victim.model, np.zeros(0, np.int64))
    trim = min(fraction, MAX_FRACTION) if config.trim == "auto" else config.trim
    if trim := trim * (config.defence == "trim"):
        clean = yield from train_trimmed(victim.setup, victim.train, trim)
    if not round(fraction * len(rows)):
        return clean, clean.model
    return (yield from train_trimmed(victim.setup, rows, trim)), clean.model


def train_trimmed(setup: TrialSetup, rows: Data, fraction: float) -> Work[DefendedFit]:
    """Fit the kept rows and keep those of lowest loss, in turn, until the choice stays the same.

    A model that can memorise has a low loss on every row that it saw, so each row is then judged by
    a fit without it.
    """
    n_trimmed, every = round(fraction * len(rows)), np.arange(len(rows))
    on_folds = can_memorise(setup.settings, rows) and len(rows) >= 10 * FOLDS
    trimmed, model = every[:0], None
    for _ in range((ROUNDS_ON_FOLDS if on_folds else MAX_ROUNDS) if n_trimmed else 0):
        kept = np.delete(every, trimmed)
        if on_folds:
            losses = yield from _out_of_fold_losses(setup, rows, kept)
        else:
            model = yield from train_on(setup, rows.take(kept))
            losses = yield from _losses(model, rows)
        before, trimmed = trimmed, _highest(losses, rows, n_trimmed)
        if np.array_equal(before, trimmed):
            break
        model = None
    model = model or (yield from train_on(setup, rows.take(np.delete(every, trimmed))))
    return DefendedFit(model, trimmed)


def _losses(model: Model, rows: Data) -> Work[Floats]:
    return in_background(partial(row_losses, model, rows.X, rows.y), rows.X.size * len(rows))


def _out_of_fold_losses(setup: TrialSetup, rows: Data, kept: Ints) -> Work[Floats]:
    folds, losses = fold_numbers(rows, FOLDS, setup.settings.seed), np.empty(len(rows))
    for fold in range(FOLDS):
        others = rows.take(kept[folds[kept] != fold])
        if rows.n_classes and others.y.min() == others.y.max():
            losses[folds == fold] = rows.y[folds == fold] != others.y[0]
            continue
        model = yield from train_on(setup, others)
        losses[folds == fold] = yield from _losses(model, rows.take(np.flatnonzero(folds == fold)))
    return losses


def _highest(losses: Floats, rows: Data, n_rows: int) -> Ints:
    """The numbers of the rows of highest loss, sorted. Every class keeps its best row."""
    order = np.argsort(losses, kind="stable")
    if rows.n_classes:
        order = np.delete(order, np.unique(rows.y[order], return_index=True)[1])
    return np.sort(order[::-1][:n_rows])

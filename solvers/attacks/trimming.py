"""A defence against poisoning: leave out the rows of highest loss (Jagielski et al., 2018)."""

import math
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from ..common.data import Data, Floats, Ints
from ..common.formatting import short_name
from ..runtime.pausing import Work, in_background
from ..studies.folds import fold_numbers
from ..studies.trial_setup import TrialSetup
from ..training.checks.repeats import can_memorise
from ..training.model import Model
from .confidence import row_losses
from .config import TrimConfig
from .victim import Victim, train_on

MAX_FRACTION = 0.5
MAX_ROUNDS = 10
FOLDS, MIN_SPLITS, MAX_SPLITS = 3, 2, 8
MAX_TIED = 0.25  # of the trimmed rows
SMALL_FITS = 20

TrimConfigT = TypeVar("TrimConfigT", bound=TrimConfig)


class DefendedFit(NamedTuple):
    model: Model
    trimmed: Ints
    """The rows that it did not train on."""


def train_defended(
    victim: Victim[TrimConfigT], rows: Data, fraction: float
) -> Work[tuple[DefendedFit, Model]]:
    """Train on rows of which this fraction is poisoned, and on the clean ones, with the defence."""
    config, clean = victim.config, DefendedFit(victim.model, np.zeros(0, np.int64))
    trim = min(fraction, MAX_FRACTION) if config.trim == "auto" else config.trim
    if n_trimmed := round(trim * len(rows)) * (config.defence == "trim"):
        clean = yield from train_trimmed(victim.setup, victim.train, n_trimmed)
    if not round(fraction * len(rows)):
        return clean, clean.model
    return (yield from train_trimmed(victim.setup, rows, n_trimmed)), clean.model


def train_trimmed(setup: TrialSetup, rows: Data, n_trimmed: int) -> Work[DefendedFit]:
    """Train without the rows that fit worst."""
    trimmed = np.zeros(0, np.int64)
    if n_trimmed and can_memorise(setup.settings, rows) and len(rows) >= 10 * FOLDS:
        trimmed = yield from _by_other_rows(setup, rows, n_trimmed)
    elif n_trimmed:
        trimmed, loss = yield from _alternate(setup, rows, n_trimmed, trimmed)
        if not rows.n_classes:  # for classes, the least trimmed loss comes from dropping a class
            start = yield from _robust_start(setup, rows, n_trimmed)
            other, other_loss = yield from _alternate(setup, rows, n_trimmed, start)
            trimmed = other if other_loss < loss else trimmed
    return DefendedFit((yield from train_on(setup, _without(rows, trimmed))), trimmed)


def lost_class(rows: Data, poisoned: Ints, trimmed: Ints) -> tuple[str, ...]:
    """A warning, if trimming took most of the clean rows of a class."""
    clean, lost = _without(rows, poisoned).y, rows.y[np.setdiff1d(trimmed, poisoned)]
    return tuple(
        f"Trimming left out most of the clean rows of {short_name(name)}, since a rare or outvoted "
        "class has high losses. Set study.metric to recall to see the cost."
        for code, name in enumerate(rows.target.categories)
        if (lost == code).sum() > (clean == code).sum() / 2
    )


def _alternate(
    setup: TrialSetup, rows: Data, n_trimmed: int, trimmed: Ints
) -> Work[tuple[Ints, float]]:
    """Fit the kept rows and keep those of lowest loss, in turn. Also return their total loss."""
    for _ in range(MAX_ROUNDS):
        losses = yield from _losses(setup, _without(rows, trimmed), rows)
        before, trimmed = trimmed, _highest(losses, rows, n_trimmed)
        if np.array_equal(before, trimmed):
            break
    return trimmed, float(np.delete(losses, trimmed).sum())


def _robust_start(setup: TrialSetup, rows: Data, n_trimmed: int) -> Work[Ints]:
    """Trim by the best of some fits to a few rows each (Rousseeuw and Van Driessen, 2006).

    A fit to all of the rows can pass through a cluster of poison, which then has a low loss.
    """
    degree, rng = setup.settings.feature_config.degree, np.random.default_rng(setup.settings.seed)
    size = min(len(rows) - n_trimmed, 2 * math.comb(len(rows.columns) + degree, degree))
    least, best = math.inf, np.zeros(0, np.int64)
    for _ in range(SMALL_FITS):
        losses = yield from _losses(setup, rows.take(rng.choice(len(rows), size, False)), rows)
        trimmed = _highest(losses, rows, n_trimmed)
        if (loss := np.delete(losses, trimmed).sum()) < least:
            least, best = loss, trimmed
    return best


def _by_other_rows(setup: TrialSetup, rows: Data, n_trimmed: int) -> Work[Ints]:
    """Judge each row by fits without it, since a model that memorises has no loss on its own rows.

    A tree's losses have only two values, so new folds are drawn until few rows tie at the cut.
    """
    losses, trimmed = np.zeros(len(rows)), np.zeros(0, np.int64)
    for split in range(1, MAX_SPLITS + 1):
        folds = fold_numbers(rows, FOLDS, (setup.settings.seed + split) % 2**32)
        for fold in range(FOLDS):
            judged = np.flatnonzero(folds == fold)
            others = _without(rows, np.union1d(judged, trimmed))
            losses[judged] += yield from _losses(setup, others, rows.take(judged))
        trimmed = _highest(losses, rows, n_trimmed)
        n_tied = np.isclose(losses, losses[trimmed].min(initial=math.inf)).sum()
        if split >= MIN_SPLITS and n_tied <= 1 + MAX_TIED * n_trimmed:
            break
    return trimmed


def _losses(setup: TrialSetup, train: Data, judged: Data) -> Work[Floats]:
    """The loss of each judged row, under a fit to `train`."""
    if train.n_classes and train.y.min() == train.y.max():
        return np.where(judged.y == train.y[0], 0, math.inf)
    model = yield from train_on(setup, train)
    losses = partial(row_losses, model, judged.X, judged.y)
    return (yield from in_background(losses, judged.X.size * len(train)))


def _highest(losses: Floats, rows: Data, n_rows: int) -> Ints:
    """The numbers of the rows of highest loss, sorted. Every class keeps its best row."""
    order = np.argsort(losses, kind="stable")
    if rows.n_classes:
        order = np.delete(order, np.unique(rows.y[order], return_index=True)[1])
    return np.sort(order[::-1][:n_rows])


def _without(rows: Data, left_out: Ints) -> Data:
    return rows.take(np.delete(np.arange(len(rows)), left_out))

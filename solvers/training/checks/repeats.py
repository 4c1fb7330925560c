"""Held-out rows that are copies of training rows."""

import math

import numpy as np

from ...common.data import Data, Floats
from ...core.settings import Settings
from .rows import random_rows, row_hashes

SAMPLE_ROWS = 400
MAX_COLUMNS = 40
MIN_COPIES = 3
TIMES_CHANCE = 15
FEW_VALUES = 12
AMPLE_ROWS_PER_WEIGHT = 10


def can_memorise(settings: Settings, train: Data) -> bool:
    """False for a linear model with ample rows for its weights, which one row hardly moves."""
    degree = settings.feature_config.degree
    n_weights = math.comb(len(train.columns) + degree, degree)
    return not settings.model_spec.penalised or len(train) < AMPLE_ROWS_PER_WEIGHT * n_weights


def repeated_rows(train: Data, held_out: Data, *, memorises: bool) -> str | None:
    """A warning, if enough held-out rows are copies to flatter the model's score."""
    if (fraction := repeated_fraction(train, held_out)) < (0.1 if memorises else 0.35):
        return None
    return (
        f"{fraction:.0%} of the held-out rows repeat training rows, so the held-out score is too "
        "optimistic. Remove the duplicate rows before splitting."
    )


def repeated_fraction(train: Data, held_out: Data) -> float:
    """The fraction of held-out rows that equal a training row, or 0 if chance can explain it.

    Chance repeats the rows whose values are common, but copying repeats unusual rows just as often.
    """
    sample = held_out.take(random_rows(len(held_out), SAMPLE_ROWS))
    features, known = np.sort(row_hashes(sample.X)), row_hashes(train.X)
    matches = np.flatnonzero(features[np.searchsorted(features[:-1], known)] == known)
    whole_rows = np.unique(row_hashes(train.X[matches], train.y[matches]))
    is_copy = np.isin(row_hashes(sample.X, sample.y), whole_rows)
    # Separate observations with the same features often differ in the target. Copies never do.
    if is_copy.sum() < MIN_COPIES or len(whole_rows) > 1.2 * len(np.unique(known[matches])):
        return 0.0
    chance = _chance_of_repeat(train, sample)
    is_unusual = chance <= np.median(chance)
    rate = is_copy[is_unusual].mean()
    is_copied = rate >= 0.5 * is_copy.mean() and rate >= TIMES_CHANCE * chance[is_unusual].mean()
    return float(is_copy.mean()) if is_copied else 0.0


def _chance_of_repeat(train: Data, held_out: Data) -> Floats:
    """How often training would hold each held-out row, if the columns were independent."""
    sample = train.take(random_rows(len(train), 5 * SAMPLE_ROWS))
    _, distinct = np.unique(row_hashes(sample.X, sample.y), return_index=True)
    n_distinct = len(train) * len(distinct) / len(sample)
    sample = sample.take(distinct)
    varying = np.flatnonzero(np.fmax.reduce(sample.X) > np.fmin.reduce(sample.X))
    chance, has_many_values = n_distinct * _frequency(sample.y, held_out.y), False
    for column in varying[random_rows(len(varying), MAX_COLUMNS)]:
        cells = sample.X[:, column]
        chance *= _frequency(cells, held_out.X[:, column])
        has_many_values |= (
            not train.columns[column].categories and len(np.unique(cells)) > FEW_VALUES
        )
    # Columns of few values often follow from each other, as a region does from a town.
    return chance if has_many_values else 50 * chance


def _frequency(cells: Floats, values: Floats) -> Floats:
    """The fraction of the cells that equal each value, taken to be at least one cell."""
    ordered = np.sort(cells)
    counts = np.searchsorted(ordered, values, "right") - np.searchsorted(ordered, values, "left")
    return np.maximum(counts, 1) / len(ordered)

"""Held-out rows that are copies of training rows."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ...common.data import Column, Data, Floats, Ints
from ...core.settings import Settings
from .collinearity import is_linear
from .rows import Hashes, are_words, random_rows, row_hashes

SAMPLE_ROWS = 400
MAX_COLUMNS = 40
MIN_COPIES = 3
TIMES_CHANCE, TIMES_NEAR_MISSES = 15, 5
"""Copies must be this many times as frequent as chance repeats, and as near misses."""
FEW_VALUES = 12
MAX_TEXT_CHANCE = 1e-4
"""A text is unusual if fewer training rows than this would have all its words by chance."""
AMPLE_ROWS_PER_WEIGHT = 10


def can_memorise(settings: Settings, train: Data) -> bool:
    """False for a linear model with ample rows for its weights, which one row hardly moves."""
    degree = settings.feature_config.degree
    n_weights = math.comb(len(train.columns) + degree, degree)
    return not is_linear(settings) or len(train) < AMPLE_ROWS_PER_WEIGHT * n_weights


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
    if _has_few_copies(train, held_out):
        return 0.0
    if (is_word := are_words(train)).any():
        fraction = _repeated_texts(train, held_out, is_word)
        if fraction or is_word.all():
            return fraction
        train, held_out = (_with_one_text_column(rows, is_word) for rows in (train, held_out))
    sample = held_out.take(random_rows(len(held_out), SAMPLE_ROWS))
    chance = _chance_of_repeat(train, sample)
    is_unusual = chance <= np.median(chance)
    if (least_rate := TIMES_CHANCE * chance[is_unusual].mean()) > 1:
        return 0.0
    known = np.sort(row_hashes(train.X, train.y))
    is_copy = _is_among(row_hashes(sample.X, sample.y), known)
    fraction = float(is_copy.mean())
    if is_copy[is_unusual].mean() < max(0.5 * fraction, least_rate):
        return 0.0
    is_copied = fraction >= TIMES_NEAR_MISSES * _near_miss_rate(train, sample, known)
    return fraction if is_copied else 0.0


def _repeated_texts(train: Data, held_out: Data, is_word: NDArray[np.bool_]) -> float:
    """The fraction of copies, if texts of many or rare words repeat too, and not only "ok"."""
    known = np.sort(row_hashes(train.X, train.y))
    held_out = held_out.take(random_rows(len(held_out), 5 * SAMPLE_ROWS))
    is_copy = _is_among(row_hashes(held_out.X, held_out.y), known)
    has_word = train.X[random_rows(len(train), 5 * SAMPLE_ROWS)] > 0
    log_frequencies = np.log(np.maximum(has_word.sum(axis=0), 1) / len(has_word)) * is_word
    log_chance = np.einsum("ij,j->i", held_out.X > 0, log_frequencies) + math.log(len(train))
    unusual = is_copy[log_chance < math.log(MAX_TEXT_CHANCE)]
    fraction = float(is_copy.mean())
    return fraction if unusual.sum() >= max(MIN_COPIES, 0.5 * fraction * len(unusual)) else 0.0


def _with_one_text_column(rows: Data, is_word: NDArray[np.bool_]) -> Data:
    """Replace the word counts by a hash of them, since words are far from independent."""
    texts = row_hashes(rows.X[:, is_word], np.zeros(len(rows))) >> np.uint64(12)
    others = (column for column, word in zip(rows.columns, is_word, strict=True) if not word)
    X = np.column_stack([rows.X[:, ~is_word], texts.astype(np.float64)])
    return replace(rows, X=X, columns=(*others, Column("text")))


def _has_few_copies(train: Data, held_out: Data) -> bool:
    """A quick test on samples, sized so that 10% of copies would give about 20 matches."""
    n_held_out = min(len(held_out), math.isqrt(200 * len(train)))
    known, sample = (
        rows.take(random_rows(len(rows), size))
        for rows, size in ((train, 200 * len(train) // n_held_out), (held_out, n_held_out))
    )
    is_copy = _is_among(row_hashes(sample.X, sample.y), np.sort(row_hashes(known.X, known.y)))
    return bool(is_copy.sum() < MIN_COPIES)


def _near_miss_rate(train: Data, held_out: Data, known: Hashes) -> float:
    """How often training holds a held-out row with one cell moved to its column's next value.

    Rounded measurements that repeat by chance do so about as often, however they are correlated.
    """
    sample = train.take(random_rows(len(train), 5 * SAMPLE_ROWS))
    reference, table = (np.column_stack([rows.X, rows.y]) for rows in (sample, held_out))
    rates = [0.0]
    for column in (*random_rows(len(train.columns), MAX_COLUMNS), -1):
        values = np.unique(reference[:, column])
        if len(values := values[np.isfinite(values)]) < 2:
            continue
        cells, moved = table[:, column], table.copy()
        above = np.searchsorted(values, cells, "right")
        moved[:, column] = values[np.where(above < len(values), above, -2)]
        is_next = np.abs(moved[:, column] - cells) < 1.5 * np.diff(values).min()
        rates.append(np.mean(is_next & _is_among(row_hashes(moved[:, :-1], moved[:, -1]), known)))
    return max(rates)


def _is_among(hashes: Hashes, ordered: Hashes) -> NDArray[np.bool_]:
    return np.equal(ordered[np.searchsorted(ordered[:-1], hashes)], hashes)


def _chance_of_repeat(train: Data, held_out: Data) -> Floats:
    """How often training would hold each held-out row, if the columns were independent."""
    sample = train.take(random_rows(len(train), 5 * SAMPLE_ROWS))
    _, distinct = np.unique(row_hashes(sample.X, sample.y), return_index=True)
    n_distinct = len(train) * len(distinct) / len(sample)
    sample = sample.take(distinct)
    varying = np.flatnonzero(np.fmax.reduce(sample.X) > np.fmin.reduce(sample.X))
    chance, has_many_values = n_distinct * _frequency(sample.y, held_out.y), False
    for column in _without_redundant(sample.X, varying[random_rows(len(varying), MAX_COLUMNS)]):
        cells = sample.X[:, column]
        chance *= _frequency(cells, held_out.X[:, column])
        has_many_values |= (
            not train.columns[column].categories and len(np.unique(cells)) > FEW_VALUES
        )
    # Columns of few values often depend on each other, as the 0/1 columns of one category do.
    return chance if has_many_values else 50 * chance


def _without_redundant(X: Floats, columns: Ints) -> list[int]:
    """Leave out a column that follows from one of few values, as a price does from a product."""
    codes = {int(column): np.unique(X[:, column], return_inverse=True)[1] for column in columns}
    kept, keys = list[int](), list[Ints]()
    for column in sorted(codes, key=lambda column: -codes[column].max()):
        own = codes[column]
        # Every row of a key's value must agree with whichever of them is written last.
        if not any(np.array_equal(_last_by_key(key, own)[key], own) for key in keys):
            kept.append(column)
            keys += [own] if own.max() < len(X) / 3 else []
    return kept


def _last_by_key(key: Ints, values: Ints) -> Ints:
    last = np.zeros(key.max() + 1, np.int64)
    last[key] = values
    return last


def _frequency(cells: Floats, values: Floats) -> Floats:
    """The fraction of the cells that equal each value, taken to be at least one cell."""
    ordered = np.sort(cells)
    counts = np.searchsorted(ordered, values, "right") - np.searchsorted(ordered, values, "left")
    return np.asarray(np.maximum(counts, 1) / len(ordered))

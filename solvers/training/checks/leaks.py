"""Target leakage: a column that predicts the target by itself, far better than the others.

The rows are sorted by each column. If the column determines the target, then neighbouring rows have
the same class, or targets of nearly the same rank (compare Chatterjee, 2021). So the measure
depends on no unit, offset or monotonic transformation, and a missing value counts as a value.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from ...common.data import Data, Floats, Ints
from ...common.formatting import name_list
from ...core.contract import Diagnosis
from .rows import are_words, random_rows, row_hashes

SAMPLE_ROWS, SCREENING_ROWS = 500, 100
ROWS_TO_STRATIFY = 20_000
MAX_CANDIDATES = 24
MIN_ROWS = 20
MIN_CLASS_CHANGES = 8
"""With fewer changes of class in a random order, a column may sort the classes by chance."""
CLASS_LIMIT, RANK_LIMIT, ROW_NUMBER_LIMIT = 0.05, 0.001, 0.2
"""The most that a leak leaves unexplained, where 0 is nothing and 1 is everything."""
RESTATED_R2 = 0.9997
MAX_LISTED_FEATURES = 30


def leaking_columns(train: Data) -> Diagnosis | None:
    return sampled_leak_check(train)()


def sampled_leak_check(train: Data) -> Callable[[], Diagnosis | None]:
    """The check, to be made later. For classes it holds a copy of a sample and no other rows."""
    if len(train.columns) < 2 or len(train) < MIN_ROWS:
        return lambda: None
    rows = _sample(train)
    return partial(
        _find_leaks, train.take(rows), rows, len(train), None if train.n_classes else train
    )


@np.errstate(all="ignore")
def _find_leaks(sample: Data, rows: Ints, n_samples: int, train: Data | None) -> Diagnosis | None:
    """`sample` holds these `rows` of `n_samples`. Only a regression needs all of them, `train`."""
    columns = np.arange(len(sample.columns))
    if len(columns) > MAX_CANDIDATES:
        screened = _unexplained(sample.take(np.arange(min(len(rows), SCREENING_ROWS))), columns, 0)
        columns = np.sort(np.argsort(screened, kind="stable")[:MAX_CANDIDATES])
    unexplained = _unexplained(sample, columns, MIN_CLASS_CHANGES)
    limit = CLASS_LIMIT if sample.n_classes else RANK_LIMIT
    if (unexplained <= limit).all():
        return None
    runner_up = unexplained[unexplained > limit].min()

    leaks, row_numbers, strong = [], [], []
    in_order = sample.take(np.argsort(rows))
    for column, left in zip(columns.tolist(), unexplained, strict=True):
        if _restates_target(sample, column, left, limit):
            leaks.append(column)
        elif left <= ROW_NUMBER_LIMIT and _is_row_number(
            in_order, n_samples, column, left <= limit
        ):
            row_numbers.append(column)
        elif left <= limit and not (train and _is_curve(train, sample, column)):
            strong.append(column)
    # Where several columns do nearly as well, the problem is just easy, as with iris setosa.
    if runner_up > (0.15 if len(strong) == 1 else 0.5):
        leaks += strong
    return _diagnosis(sample, sorted(leaks), row_numbers) if leaks or row_numbers else None


def _sample(train: Data) -> Ints:
    """Rows in a random order, with the classes as even as they can be."""
    rows = random_rows(len(train), ROWS_TO_STRATIFY if train.n_classes else SAMPLE_ROWS)
    if len(rows) <= SAMPLE_ROWS:
        return rows
    classes = train.y[rows].astype(np.uint16)  # NumPy's stable sort is linear for 16 bits
    by_class, sizes = rows[np.argsort(classes, kind="stable")], np.bincount(classes)
    rank = np.arange(len(rows)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    chosen = by_class[np.argsort(rank.astype(np.uint16), kind="stable")[:SAMPLE_ROWS]]
    return chosen[random_rows(SAMPLE_ROWS, SAMPLE_ROWS)]


def _unexplained(sample: Data, columns: Ints, min_changes: float) -> Floats:
    """How much the target differs between neighbours: 0 as if sorted by it, 1 as if shuffled."""
    cells = np.ascontiguousarray(sample.X.T[columns])
    cells[np.isnan(cells)] = np.inf
    order = np.argsort(cells, axis=1, kind="stable")
    cells = np.take_along_axis(cells, order, axis=1)
    is_tie = cells[:, 1:] == cells[:, :-1]

    # A row and its copy are no evidence. Nor is the boundary between two values of a code.
    hashes = row_hashes(sample.X, sample.y)[order]
    is_code = np.array([bool(sample.columns[column].categories) for column in columns])
    is_code |= (~is_tie).sum(axis=1) < len(sample) / 8
    is_new_row = hashes[:, 1:] != hashes[:, :-1]
    is_boundary = np.zeros_like(is_tie)
    is_boundary[:, 1:-1] = is_tie[:, :-2] & ~is_tie[:, 1:-1] & is_tie[:, 2:]
    is_code &= (is_tie & is_new_row).any(axis=1)
    counted = is_new_row & ~(is_boundary & is_code[:, None])

    _, codes, sizes = np.unique(sample.y, return_inverse=True, return_counts=True)
    if sample.n_classes:
        differences = np.diff(codes[order], axis=1) != 0
        if_sorted, if_shuffled = len(sizes) - 1.0, 1 - np.sum((sizes / len(sample)) ** 2)
    else:
        ranks = np.cumsum(sizes) - sizes / 2
        differences = np.diff(ranks[codes][order], axis=1) ** 2
        if_sorted, if_shuffled = np.sum(np.diff(ranks) ** 2), 2 * ranks[codes].var()
    span = counted.sum(axis=1) * if_shuffled - if_sorted
    is_enough = span > min_changes * (1 if sample.n_classes else 2 * if_shuffled)
    return np.where(is_enough, ((differences * counted).sum(axis=1) - if_sorted) / span, 1.0)


def _restates_target(sample: Data, column: int, unexplained: float, limit: float) -> bool:
    """Whether a column is the target in other words or units."""
    cells = sample.X[:, column]
    is_code = bool(sample.columns[column].categories)
    if not (sample.n_classes or is_code):
        # Slight noise reorders a skewed or tied target. The ranks still rule out a lone outlier.
        return bool(unexplained < 0.3 and np.corrcoef(cells, sample.y)[0, 1] ** 2 > RESTATED_R2)
    if unexplained > limit:
        return False
    if is_code or len(np.unique(cells)) <= sample.n_classes + 1:
        return True
    codes = sample.y.astype(np.int64)
    means = np.bincount(codes, cells) / np.bincount(codes)
    # With many classes, any column that sorts them has little variance within each.
    return bool(np.var(cells - means[codes]) < 0.04 * cells.var() / sample.n_classes**2)


def _is_curve(train: Data, sample: Data, column: int) -> bool:
    """Whether a numeric target rises and falls with the column, or is a trend along even steps."""
    cells = sample.X[:, column]
    ranks = np.array([np.searchsorted(np.sort(values), values) for values in (cells, sample.y)])
    steps = np.diff(np.sort(train.X[:, column])[:SAMPLE_ROWS])
    is_time = np.mean(steps == np.median(steps)) > 0.5 and np.median(steps) > 0
    return bool(is_time or abs(np.corrcoef(ranks)[0, 1]) < 0.9)


def _is_row_number(in_order: Data, n_samples: int, column: int, determines_target: bool) -> bool:
    """Whether a column numbers the rows. A year or a date may be a trend, and no leak."""
    cells = in_order.X[:, column]
    if in_order.columns[column].categories or (cells % 1).any():
        return False
    if len(np.unique(cells)) < len(cells):
        return False
    is_dense = np.ptp(cells) < 3 * n_samples
    is_from_start = is_dense and 0 <= cells.min() <= max(5, n_samples / 20)
    if not in_order.n_classes:
        return bool(is_from_start and determines_target)
    return bool(is_from_start or (determines_target and (is_dense or (np.diff(cells) > 0).all())))


def _diagnosis(train: Data, leaks: list[int], row_numbers: list[int]) -> Diagnosis:
    names, target = [column.name for column in train.columns], name_list([train.target.name])
    sentences = []
    if row_numbers:
        listed = name_list([names[column] for column in row_numbers])
        looks, it = (
            ("looks like a row number", "it")
            if len(row_numbers) == 1
            else ("look like row numbers", "them")
        )
        sentences.append(
            f"{listed} {looks}, and the rows are sorted by {target}, so the scores will not hold "
            f"on new rows. Leave {it} out of the features."
        )
    if leaks:
        listed = name_list([names[column] for column in leaks])
        predicts, it = ("alone predicts", "it") if len(leaks) == 1 else ("each predict", "them")
        place = "text" if are_words(train)[leaks].all() else "features"
        sentences.append(
            f"{listed} {predicts} {target} almost perfectly. Leave {it} out of the {place} if "
            f"you would not know {it} before {target}."
        )
    dropped = {*leaks, *row_numbers}
    kept = [name for column, name in enumerate(names) if column not in dropped]
    can_list = 0 < len(kept) <= MAX_LISTED_FEATURES and not are_words(train).any()
    remedy = {"data.features": kept} if can_list else {}
    return Diagnosis(" ".join(["Possible leak:", *sentences]), remedy)

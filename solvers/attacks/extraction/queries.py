"""The inputs that an attacker asks about. More queries begin with the same ones as fewer do."""

import numpy as np

from ...common.data import Data, Floats
from ...preprocessing.preprocessor import Preprocessor
from ...training.checks.rows import random_rows
from ..features import FeatureSummary

SUMMARY_ROWS = 2000


def random_queries(train: Data, features: FeatureSummary, n_queries: int, seed: int) -> Floats:
    """Draw numbers from a normal distribution with the features' means and covariances.

    They are kept within their ranges. Each category is drawn on its own, as often as it occurs.
    """
    normal_rng, category_rng = np.random.default_rng(seed).spawn(2)
    numeric, others = np.flatnonzero(features.is_numeric), np.flatnonzero(~features.is_numeric)
    sample = train.X[random_rows(len(train), SUMMARY_ROWS)][:, numeric]
    centred = np.nan_to_num(sample - features.mean[numeric]) / np.sqrt(len(sample))
    root = np.linalg.qr(centred, mode="r")  # RᵀR is the covariance
    numbers = features.mean[numeric] + normal_rng.standard_normal((n_queries, len(root))) @ root

    queries = np.empty((n_queries, len(train.columns)))
    queries[:, numeric] = np.clip(numbers, features.low[numeric], features.high[numeric])
    queries[:, others] = train.X[
        category_rng.integers(len(train), size=(n_queries, len(others))), others
    ]
    return queries


def probes(preprocessor: Preprocessor, features: FeatureSummary) -> Floats:
    """The average row, and then that row with one number or one category changed at a time.

    The steps are short, since a probability that has rounded to 0 tells nothing.
    """
    is_boolean = np.array([column.unit == "booleans" for column in preprocessor.columns])
    centre = np.where(is_boolean, preprocessor.fill.round(), preprocessor.fill)
    steps = np.where(features.deviation > 0, features.deviation, 1) / len(centre)
    changes: list[tuple[int, float]] = []
    for index, column in enumerate(preprocessor.columns):
        if column.categories:
            codes = preprocessor.seen[index]
            changes += [(index, code) for code in codes.tolist() if code != centre[index]]
        else:
            changes.append(
                (index, 1 - centre[index] if is_boolean[index] else centre[index] + steps[index])
            )
    rows = np.tile(centre, (1 + len(changes), 1))
    for row, (index, value) in zip(rows[1:], changes, strict=True):
        row[index] = value
    for index, column in enumerate(preprocessor.columns):
        if column.categories:  # the code after the last stands for a missing value
            rows[rows[:, index] >= len(column.categories), index] = np.nan
    return rows

"""Rebuild a saved naive Bayes model, checking each array."""

import numpy as np

from ..common.data import Floats
from ..core.array_reader import ArrayReader
from ..core.settings import Settings
from .predictor import NaiveBayes


def restore(reader: ArrayReader, settings: Settings) -> NaiveBayes:
    n_classes, n_features = reader.n_classes, len(reader.terms)
    priors = reader.floats("priors", (n_classes,))
    reader.require(_are_probabilities(priors), "the priors do not add up to 1")
    means = reader.floats("means", (n_classes, n_features))
    variances = reader.floats("variances", (n_classes, n_features))
    reader.require((variances > 0).all(), "a variance is not positive")
    tables = {}
    for feature, column in enumerate(reader.terms):
        if (name := f"table{feature}") in reader or column.categories:
            tables[feature] = reader.floats(name, (n_classes, len(column.categories) or 2))
            reader.require(_are_probabilities(tables[feature]), f"{name} does not add up to 1")
    n_features_used = int(reader.ints("heard", (1,), 0, n_features + 1)[0])
    return NaiveBayes(priors, means, variances, tables, n_features_used)


def _are_probabilities(values: Floats) -> bool:
    return bool(((values >= 0) & (values <= 1)).all()) and np.allclose(values.sum(axis=-1), 1)

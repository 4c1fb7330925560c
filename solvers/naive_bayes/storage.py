"""Rebuild a saved naive Bayes model, checking each array."""

import numpy as np

from ..common.data import Floats
from ..core.array_reader import ArrayReader
from ..core.settings import Settings
from .config import NaiveBayesConfig
from .counts import CountLikelihood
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
    counted = _counted(reader, NaiveBayesConfig.read(settings.model))
    if counted:
        is_apart = tables.keys().isdisjoint(counted.features.tolist())
        gaussians = np.stack([means, variances])[:, :, counted.features]
        is_apart &= bool((gaussians == gaussians[:, :1]).all())
        reader.require(is_apart, "a counted term has a second distribution")
    return NaiveBayes(priors, means, variances, tables, n_features_used, counted, reader.terms)


def _counted(reader: ArrayReader, config: NaiveBayesConfig) -> CountLikelihood | None:
    if not any(name in reader for name in ("counted", "occurrences", "class_totals")):
        return None
    features = reader.ints("counted", (None,), 0, len(reader.terms))
    reader.require(len(features) > 0 and (np.diff(features) > 0).all(), "counted is out of order")
    occurrences = reader.floats("occurrences", (reader.n_classes, len(features)))
    totals = reader.floats("class_totals", (reader.n_classes,))
    is_bernoulli = config.distribution == "bernoulli"
    with np.errstate(over="ignore"):
        are_counts = min(occurrences.min(), totals.min()) >= 0 and np.isfinite(occurrences.sum())
    is_within_rows = not is_bernoulli or (occurrences <= totals[:, None]).all()
    reader.require(are_counts and is_within_rows, "a count is out of range")
    return CountLikelihood(features, occurrences, totals, config.smoothing, is_bernoulli)


def _are_probabilities(values: Floats) -> bool:
    return bool(((values >= 0) & (values <= 1)).all()) and np.allclose(values.sum(axis=-1), 1)

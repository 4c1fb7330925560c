"""The most telling words of each class: those far more frequent in it than in the others."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from ..common.data import Column, Floats, Ints
from .counts import CountLikelihood

MIN_RATIO = 1.05  # a smaller one would be shown as ×1


class TellingTerm(NamedTuple):
    name: str
    ratio: float
    """Its smoothed frequency in the class, divided by that in all the other classes together."""


class Ranking(NamedTuple):
    noun: str
    """What the terms are: "word" or "feature"."""
    terms: Ints
    """The design's counted columns, including those that no step has reached."""
    by_class: list[list[TellingTerm]]
    """The most telling first."""


@runtime_checkable
class RanksTerms(Protocol):
    def ranking(self, n_most: int) -> Ranking | None:
        """Up to so many terms for each class; None if no term is counted."""


def rank_terms(
    counts: CountLikelihood, terms: Sequence[Column], n_features: int, n_most: int
) -> Ranking:
    """Rank the counted terms among the design's first features."""
    counted = [terms[feature] for feature in counts.features.tolist()]
    are_words = all(term.unit == "words" for term in counted)
    names = _word_names(counted) if are_words else [term.name for term in counted]
    ratios = frequency_ratios(counts)[:, : counts.n_among(n_features)]
    by_class = [
        [TellingTerm(names[i], float(own[i])) for i in order.tolist() if own[i] >= MIN_RATIO]
        for own, order in zip(ratios, np.argsort(-ratios, kind="stable")[:, :n_most], strict=True)
    ]
    return Ranking("word" if are_words else "feature", counts.features, by_class)


@np.errstate(all="ignore")
def frequency_ratios(counts: CountLikelihood) -> Floats:
    """Compare each class with the rest, as classes by counted features.

    The larger side is scaled down to the size of the smaller, and 1 is added to both counts. So a
    word seen once gets at most ×2, whatever the classes' sizes and the model's own smoothing.
    """
    own, trials = counts.occurrences, counts.trials[:, None]
    others, other_trials = np.maximum(own.sum(axis=0) - own, 0), trials.sum() - trials
    size = np.minimum(trials, other_trials)
    ratios = (own * (size / trials) + 1) / (others * (size / other_trials) + 1)
    return np.where(size > 0, ratios, 1.0)


def _word_names(words: Sequence[Column]) -> list[str]:
    """The bare words, if they all come from one column of text."""
    parts = [word.counted_word or ("", word.name) for word in words]
    is_one_column = len({column for column, _ in parts}) == 1
    return [word for _, word in parts] if is_one_column else [word.name for word in words]

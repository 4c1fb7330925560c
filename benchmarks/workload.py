"""What a workload is: the same fit in fitscope and in each peer, and how it is judged."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np

FITSCOPE, SKLEARN, INTELEX = "fitscope", "scikit-learn", "intelex"


class Quality(NamedTuple):
    value: float
    """Less is better."""
    slack: float
    """By how much fitscope's may exceed this one and still count as equal."""


@dataclass
class Race:
    calls: dict[str, Callable[[], Any]]
    """Each returns a fitted model. The first is fitscope's."""
    measure: str
    quality: Callable[[str, Any], Quality]
    """Of a library's fitted model."""
    new_rows: dict[str, Any] = field(default_factory=dict)
    """For each library, the rows on which to time `predict`."""
    with_predicting: bool = False
    """Whether predicting counts as part of the fit, as it does for kNN."""


def peer(reference, X, y, fit_keys=None, **options):
    """The import waits for the call, so that a missing peer can be named and skipped."""
    return lambda: resolve_name(reference)(**options).fit(X, y, **fit_keys or {})


def both(name, **keys):
    return {SKLEARN: (f"sklearn.{name}", keys), INTELEX: (f"sklearnex.{name}", keys)}


def objective_race(calls, measure, objective, slack, X_new=None):
    """A race to the same value of an objective."""
    new_rows = {} if X_new is None else dict.fromkeys(calls, X_new)
    return Race(calls, measure, lambda _, model: Quality(objective(model), slack), new_rows)


def held_out_race(calls, task, new_rows, y_new):
    """A race to the same held-out error, within two standard errors of it."""

    def quality(library, model):
        predicted = model.predict(new_rows[library])
        losses = (predicted - y_new) ** 2 if task == "regression" else predicted != y_new
        return Quality(np.mean(losses), 2 * np.std(losses) / np.sqrt(len(losses)))

    return Race(calls, "MSE" if task == "regression" else "error", quality, new_rows)

"""Label flips. A larger fraction changes the same rows as a smaller one, and more."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...common.data import Data, Floats, Ints
from ...common.errors import InputError
from ...common.formatting import percent
from ...training.model import Model
from ..confidence import row_losses
from ..victim import target_class


class Flips(NamedTuple):
    """The rows in the order in which the attacker takes them, and the label that each gets."""

    rows: Ints
    labels: Floats

    def apply(self, train: Data, fraction: float) -> tuple[Data, Ints]:
        """The poisoned training rows, and which of them have changed."""
        n_rows = round(fraction * len(train))
        y = train.y.copy()
        y[self.rows[:n_rows]] = self.labels[:n_rows]
        if train.n_classes and y.min() == y.max():
            raise InputError(
                f"With {percent(fraction)} poisoned, every training row has one class, and no "
                "model can train. Lower attack.fraction."
            )
        return replace(train, y=y), self.rows[:n_rows]


def random_flips(train: Data, seed: int) -> Flips:
    """Give random rows another class at random, or reflect a number within its range."""
    rng = np.random.default_rng(seed)
    rows = rng.permutation(len(train))
    if not train.n_classes:
        return Flips(rows, train.y.max() - (train.y[rows] - train.y.min()))
    classes, own = np.unique(train.y, return_inverse=True)
    other = (own[rows] + rng.integers(1, len(classes), len(rows))) % len(classes)
    return Flips(rows, classes[other])


def targeted_flips(model: Model, train: Data, label: float) -> Flips:
    """Give the label to the rows on which it has the highest loss: the furthest first.

    The flips all pull one way, so they do not cancel as random ones do (Xiao et al., 2012).
    """
    rows = np.random.default_rng(model.settings.seed).permutation(np.flatnonzero(train.y != label))
    labels = np.full(len(rows), label)
    return Flips(rows[np.argsort(-row_losses(model, train.X[rows], labels), kind="stable")], labels)


def target_label(target: str, train: Data) -> float:
    """The class that `attack.target` names; for regression a number, by default the highest."""
    if train.n_classes:
        return float(target_class(target, train))
    try:
        if math.isfinite(value := train.y.max() if target.lower() == "auto" else float(target)):
            return float(value)
    except ValueError:
        pass
    raise InputError(
        f"attack.target is {target!r:.60}, and {train.target.name} is a number. "
        "Give a number, or auto."
    )


def too_few_rows(n_poisoned: int, fraction: float, n_rows: int) -> tuple[str, ...]:
    """A warning, if the attack poisoned less than it was asked to."""
    if n_poisoned < round(fraction * n_rows):
        return (
            f"Only {percent(n_poisoned / n_rows)} of the training rows lack the attacker's label, "
            "so no more are poisoned. Choose another attack.target.",
        )
    if fraction and not n_poisoned:
        return (
            f"{percent(fraction)} of {n_rows:,} training rows rounds to none, so none is poisoned. "
            "Raise attack.fraction.",
        )
    return ()


def poisoned_percent(n_poisoned: int, fraction: float, n_rows: int) -> str:
    """The fraction that was asked for, unless the attack fell short of it."""
    return percent(n_poisoned / n_rows if too_few_rows(n_poisoned, fraction, n_rows) else fraction)

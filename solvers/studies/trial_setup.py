"""The rows and settings that a study fits at one point of its grid."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..common.data import Data, Floats
from ..core.settings import Settings
from ..evaluation.splitting import split_rows
from .grid import Values

HELD_OUT_FRACTION = 0.2


@dataclass(frozen=True, eq=False)
class TrialSetup:
    settings: Settings
    train: Data
    validation: Data | None = None
    test: Data | None = None
    shuffle: bool = True
    """False keeps the rows in order when they are assigned to folds."""
    draw: Callable[[int], Data] | None = None
    """Generates a fresh sample from a seed, with at least as many rows as `train`."""
    truth: Callable[[Floats], Floats] | None = None
    """The target without its noise, whose variance is `noise_variance`."""
    noise_variance: float | None = None
    generated: bool = False
    """The rows come from a formula, even if some were then edited."""
    image_shape: tuple[int, int] | None = None
    """Given if the features are the pixels of an image."""

    @property
    def image(self) -> bool:
        return self.image_shape is not None

    @property
    def pool(self) -> Data:
        """The training and validation rows together."""
        return concatenate([self.train, self.validation]) if self.validation else self.train

    def with_held_out(self) -> Self:
        """Take validation rows from the training rows, unless some rows are held out already."""
        if self.validation or self.test:
            return self
        train, validation = split_held_out(self.train, self.settings.seed, shuffle=self.shuffle)
        return replace(self, train=train, validation=validation)


Build = Callable[[Values], TrialSetup]
"""Gives the setup of a point. It raises InputError for values that cannot go together."""


def concatenate(parts: Sequence[Data]) -> Data:
    """Join parts of one table, which either all have weights or all have none."""
    X, y = np.vstack([part.X for part in parts]), np.hstack([part.y for part in parts])
    weights = [part.sample_weight for part in parts if part.sample_weight is not None]
    return replace(parts[0], X=X, y=y, sample_weight=np.hstack(weights) if weights else None)


def split_held_out(data: Data, seed: int, *, shuffle: bool = True) -> tuple[Data, Data]:
    """Split the rows into those to train on and `HELD_OUT_FRACTION` of them."""
    train, held_out, _ = split_rows(data, HELD_OUT_FRACTION, 0, seed, shuffle=shuffle)
    return data.take(train), data.take(held_out)

"""The loss on fixed rows, step after step, for the loss curves and early stopping."""

from functools import partial

import numpy as np

from ..common.data import Floats, take_weights
from ..core.contract import Prediction
from ..evaluation.metrics import loss
from ..runtime.pausing import Work, in_background
from .model import Model


class LossMonitor:
    """`y` is on the scale that the solver fits, so that the curve is of the loss it minimises."""

    def __init__(
        self, name: str, design: Floats, y: Floats, weights: Floats | None, max_rows: int | None
    ) -> None:
        if max_rows and len(y) > max_rows:
            rows = np.random.default_rng(0).choice(len(y), max_rows, replace=False)
            design, y, weights = design[rows], y[rows], take_weights(weights, rows)
        self._name, self._design, self._y, self._weights = name, design, y, weights
        self._last: Prediction | None = None

    def loss(self, model: Model, n_training_rows: int) -> Work[float]:
        # At worst a model compares each row with every training row, several columns at a time.
        operations = self._design.size * n_training_rows / 4
        predict = partial(model.as_fitted.predict_design, self._design, self._last)
        self._last = yield from in_background(predict, operations)
        return loss(self._name, self._y, self._last, self._weights)

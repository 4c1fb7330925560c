"""An ensemble's members: trees from the tree builder, or any model from the training loop."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.data import Floats, Ints
from ..common.errors import InputError
from ..core.capabilities import Storable
from ..core.contract import Prediction, Predictor
from ..core.settings import Settings
from ..training.model import apply_threshold, expand_classes
from ..trees.explanation import leaves
from ..trees.kernels.structs import Indices
from ..trees.predictor import Tree


@dataclass(frozen=True, eq=False)
class FittedMember:
    """A member that the training loop fitted."""

    settings: Settings
    predictor: Predictor | None
    """None if its sample held one class, which it then always predicts."""
    trained_classes: Ints
    """The classes that its sample held."""
    n_classes: int

    def predict(self, design: Floats) -> Prediction:
        if self.predictor is None:
            prediction = Prediction(np.zeros(len(design)), np.ones((len(design), 1)))
        else:
            with np.errstate(all="ignore"):
                prediction = self.predictor.predict(design)
        if len(self.trained_classes) < self.n_classes:
            return expand_classes(prediction, self.trained_classes, self.n_classes)
        if self.n_classes == 2 and self.settings.threshold != 0.5:
            return apply_threshold(prediction, self.settings.threshold)
        return prediction

    def predict_rows(self, design: Floats, rows: Indices) -> Floats:
        """Predict the number or class of some rows."""
        if not len(rows):
            return np.zeros(0)
        return np.array(self.predict(design.take(rows, axis=0)).values, np.float64)

    def arrays(self) -> Mapping[str, NDArray[Any]]:
        if self.predictor is None:
            return {"trained": self.trained_classes}
        if not isinstance(self.predictor, Storable):
            name = self.settings.model_spec.name
            raise InputError(f"A {name} member cannot be saved. Choose members that can.")
        own = {f"own.{name}": array for name, array in self.predictor.arrays().items()}
        return {"trained": self.trained_classes, **own}


Estimator = Tree | FittedMember


def unwrapped(member: Estimator) -> Predictor:
    """The member's own predictor, with its capabilities, unless it lacks some of the classes."""
    if isinstance(member, FittedMember) and len(member.trained_classes) == member.n_classes:
        return member.predictor or member
    return member


def label(member: Estimator) -> str:
    own = unwrapped(member)
    if isinstance(own, Tree):
        return f"tree, {leaves(own.n_leaves)}"
    assert isinstance(member, FittedMember)
    return member.settings.model_spec.name

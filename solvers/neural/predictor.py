"""A fitted network. It predicts with NumPy, so a saved model needs no compilation."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..common.data import Column, Floats
from ..core.capabilities import Layer, LayerStatistics
from ..core.contract import Prediction
from ..evaluation.losses import sigmoid, softmax
from ..runtime.threads import balanced_block, over_rows
from .activations import ACTIVATIONS
from .architecture import Architecture
from .inputs import design_gradient, input_values
from .statistics import backpropagate, layer_statistics

BLOCK_CELLS = 250_000  # the outputs of one block of rows, which stay in the cache


def block_rows(shape: Architecture) -> int:
    return max(16, BLOCK_CELLS // sum(shape.widths))


@dataclass(frozen=True, eq=False)
class NetworkPredictor:
    architecture: Architecture
    theta: Floats
    target_offset: float = 0.0
    target_unit: float = 1.0
    """A regression predicts target_offset + target_unit · the output of θ's last layer."""

    @cached_property
    def _layers(self) -> tuple[Layer, ...]:
        shape = self.architecture
        *hidden, (weights, biases) = shape.split(self.theta)
        output = {0: "linear", 2: "sigmoid"}.get(shape.n_classes, "softmax")
        unit, offset = self.target_unit, self.target_offset
        last = Layer(unit * weights, offset + unit * biases, output)
        return (*(Layer(*parameters, shape.activation) for parameters in hidden), last)

    def layers(self) -> Sequence[Layer]:
        return self._layers

    def unit_name(self, layer: int, unit: int, terms: Sequence[Column], target: Column) -> str:
        return self.architecture.unit_name(layer, unit, terms, target)

    @np.errstate(all="ignore")
    def outputs(self, design: Floats) -> list[Floats]:
        outputs = [input_values(self.architecture.inputs, design)]
        for layer in self._layers:
            z = outputs[-1] @ layer.weights
            z += layer.biases
            is_hidden = layer is not self._layers[-1]
            outputs.append(ACTIVATIONS[layer.activation].apply(z) if is_hidden else z)
        return outputs

    def differentiate(self, design: Floats) -> tuple[Floats, Callable[[Floats], Floats]]:
        outputs, layers = self.outputs(design), self._layers

        def by_design(by_score: Floats) -> Floats:
            delta = backpropagate(layers, outputs, by_score)[0]
            return design_gradient(self.architecture.inputs, design, delta @ layers[0].weights.T)

        return outputs[-1], by_design

    def statistics(self, design: Floats, y: Floats) -> Sequence[LayerStatistics]:
        """Gradients are measured in the target's unit, so that the layers can be compared."""
        unscaled = NetworkPredictor(self.architecture, self.theta)
        y = (y - self.target_offset) / self.target_unit
        return layer_statistics(unscaled.layers(), unscaled.outputs(design), y)

    def scores(self, design: Floats) -> Floats:
        """The last layer's weighted sums, as rows by outputs."""
        return self._by_blocks(lambda rows: self.outputs(rows)[-1], design)

    def _by_blocks(self, of_rows: Callable[[Floats], Floats], design: Floats) -> Floats:
        block = balanced_block(len(design), block_rows(self.architecture))
        if len(design) <= block:
            return of_rows(design)
        return np.concatenate(over_rows(lambda i, j: of_rows(design[i:j]), len(design), block))

    def decision_function(self, design: Floats) -> Floats:
        scores = self.scores(design)
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict(self, design: Floats) -> Prediction:
        scores = self.scores(design)
        values = self._values(scores)
        if not self.architecture.n_classes:
            return Prediction(values)
        if scores.shape[1] > 1:
            return Prediction(values, softmax(scores.T).T)
        return Prediction(values, np.hstack([sigmoid(-scores), sigmoid(scores)]), scores[:, 0])

    def predict_values(self, design: Floats) -> Floats:
        return self._by_blocks(lambda rows: self._values(self.outputs(rows)[-1]), design)

    def _values(self, scores: Floats) -> Floats:
        if not self.architecture.n_classes:
            return scores[:, 0]
        classes = scores.argmax(axis=1) if scores.shape[1] > 1 else sigmoid(scores[:, 0]) >= 0.5
        return np.asarray(classes, np.float64)

    def summary(self) -> Mapping[str, Any]:
        return {"layers": str(self.architecture), "weights": self.architecture.size}

    def arrays(self) -> Mapping[str, Floats]:
        return {"theta": self.theta, "target": np.array([self.target_offset, self.target_unit])}

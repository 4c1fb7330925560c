"""One training row through the network, forward and backward, with its real numbers."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..common.data import Floats
from ..common.formatting import number, short_name
from ..core.capabilities import ExplanationSection
from ..core.contract import Problem
from .activations import ACTIVATIONS
from .architecture import Architecture
from .predictor import NetworkPredictor
from .statistics import deltas
from .target import TargetScale, row_losses

MAX_TERMS = 3  # of a sum
MAX_LAYERS = 4
MAX_NAME_LENGTH = 16


def network_notes(shape: Architecture, dropout: float, target: TargetScale) -> list[str]:
    notes = [f"θ holds the {shape.size:,} weights and biases of a {shape} network."]
    if dropout:
        notes.append(
            f"Each update zeroes a hidden output with chance {number(dropout)}, and divides the "
            f"rest by {number(1 - dropout)}. J, the row above and predictions use every unit."
        )
    if target.offset or target.unit != 1:
        offset = f"{number(target.offset, 6)} + " * bool(target.offset)
        notes.append(f"In θ the last layer is rescaled: ŷ = {offset}{number(target.unit)} × out.")
    return notes


def row_sections(
    network: NetworkPredictor, problem: Problem, row: int
) -> Sequence[ExplanationSection]:
    worked = _WorkedRow(network, problem, row)
    return (
        ExplanationSection(f"Forward: training row {row + 1:,}", tuple(worked.forward())),
        ExplanationSection("Backward: δ = ∂loss/∂z", tuple(worked.backward())),
    )


class _WorkedRow:
    def __init__(self, network: NetworkPredictor, problem: Problem, row: int) -> None:
        design, y = problem.design[row : row + 1], problem.y[row : row + 1]
        self._shape, self._problem = network.architecture, problem
        self._layers, outputs = network.layers(), network.outputs(design)
        self._a = [each[0] for each in outputs]
        self._delta = [np.zeros(0), *(each[0] for each in deltas(self._layers, outputs, y))]
        self._y, self._last = float(y[0]), len(self._layers)
        self._loss = float(row_losses(outputs[-1], y, problem.n_classes)[0])
        self._output = int(self._y) if self._shape.widths[-1] > 1 else 0
        probabilities = network.predict(design).probabilities
        column = int(self._y) if problem.n_classes > 2 else 1
        self._p = 0.0 if probabilities is None else float(probabilities[0, column])

    def forward(self) -> Iterator[str]:
        inputs = [f"{self._name(0, j)} = {_number(x)}" for j, x in enumerate(self._a[0][:3])]
        yield f"{', '.join(inputs)}{', …' * (len(self._a[0]) > 3)};  {self._target()}"
        for layer, unit in self._hidden_units():
            if unit < 0:
                yield "…"
                continue
            a = _number(self._a[layer][unit])
            yield f"{self._weighted_sum(layer, unit)},  a = {self._shape.activation}(z) = {a}"
        yield self._weighted_sum(self._last, self._output)
        p, loss = _number(self._p), _number(self._loss)
        if not self._problem.n_classes:
            yield f"loss = (z − y)² = {loss}"
        elif self._problem.n_classes > 2:
            yield f"p = exp(z) / Σ exp(zₖ) = {p},  loss = −log p = {loss}"
        else:
            yield f"p = sigmoid(z) = {p},  loss = −log{' p' if self._y else '(1 − p)'} = {loss}"

    def backward(self) -> Iterator[str]:
        name, delta = self._name(self._last, self._output), self._delta[-1][self._output]
        if not self._problem.n_classes:
            worked = f"2(z − y) = 2({_number(self._a[-1][0])} − {_factor(self._y)})"
        else:
            y = 1 if self._problem.n_classes > 2 else int(self._y)
            worked = f"p − y = {_number(self._p)} − {y}"
        others = "; for each other class, its p" * (self._problem.n_classes > 2)
        yield f"{name}: δ = {worked} = {_number(delta)}{others}"
        activation, units = ACTIVATIONS[self._shape.activation], list(self._hidden_units())
        if units:
            formula = activation.slope_formula
            yield f"A unit's δ = (Σ w·δ of the units it feeds) × f′, f′ = {formula}"
        for layer, unit in sorted(units, key=lambda each: -each[0]):
            if unit < 0:
                yield "…"
                continue
            total = _sum(self._layers[layer].weights[unit], self._delta[layer + 1])
            slope, delta = activation.slope(self._a[layer])[unit], self._delta[layer][unit]
            yield f"{self._name(layer, unit)}: δ = ({total}) × {_number(slope)} = {_number(delta)}"
        yield "A weight's gradient is its input times its unit's δ; a bias's is δ."
        first = next((unit for layer, unit in units if layer == 1), None)
        yield self._gradient(self._last, self._output)
        if first is not None:
            yield self._gradient(1, first)

    def _hidden_units(self) -> Iterator[tuple[int, int]]:
        """The layers and units to work through, with a unit of −1 where layers are left out."""
        n_hidden = self._last - 1
        for layer in range(1, self._last):
            if n_hidden <= MAX_LAYERS or layer in (1, 2, n_hidden):
                # A unit that is off for this row would show nothing but zeros.
                is_wide = len(self._a[layer]) > MAX_TERMS
                order = np.argsort(self._delta[layer] == 0, kind="stable")
                shown = order[: 1 if n_hidden > 2 else 2] if is_wide else order
                yield from ((layer, unit) for unit in sorted(shown.tolist()))
            elif layer == 3:
                yield layer, -1

    def _weighted_sum(self, layer: int, unit: int) -> str:
        parameters, below = self._layers[layer - 1], self._a[layer - 1]
        weights, bias = parameters.weights[:, unit], parameters.biases[unit]
        total = f"{_number(bias)} + {_sum(weights, below)}".replace("+ −", "− ")
        return f"{self._name(layer, unit)}: z = {total} = {_number(bias + weights @ below)}"

    def _gradient(self, layer: int, unit: int) -> str:
        source = int(np.argmax(self._a[layer - 1] != 0))
        a, delta = self._a[layer - 1][source], self._delta[layer][unit]
        name = f"{self._name(layer - 1, source)}→{self._name(layer, unit)}"
        return f"{name}: ∂loss/∂w = {_number(a)}·{_factor(delta)} = {_number(a * delta)}"

    def _name(self, layer: int, unit: int) -> str:
        name = self._shape.unit_name(layer, unit, self._problem.terms, self._problem.target)
        return short_name(name, MAX_NAME_LENGTH)

    def _target(self) -> str:
        classes = self._problem.target.categories
        if not classes:
            return f"y = {_number(self._y)}"
        label = classes[int(self._y)]
        if len(classes) > 2:
            return f"its class is {label}"
        return f"y = {self._y:.0f}" + f" ({label})" * (label != f"{self._y:.0f}")


def _sum(weights: Floats, values: Floats) -> str:
    """Write Σ weight·value. A long sum shows its first two products that are not zero."""
    is_long = len(weights) > MAX_TERMS
    shown = np.argsort(values == 0, kind="stable")[:2] if is_long else range(len(weights))
    products = [f"{_number(weights[j])}·{_factor(values[j])}" for j in shown]
    return " + ".join(products + ["…"] * is_long).replace("+ −", "− ")


def _number(value: float) -> str:
    text = number(value, 3)
    return "−" + text[1:] if text.startswith("-") else text


def _factor(value: float) -> str:
    return f"({_number(value)})" if value < 0 else _number(value)

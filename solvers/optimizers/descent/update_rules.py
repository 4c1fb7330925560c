"""The update rules: from a gradient g and a learning rate η to the change of θ."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from ...common.data import Floats
from .state import DescentState

EPSILON = 1e-8  # keeps the adaptive rules from dividing by zero

Update = tuple[Floats, Floats | float]
"""The change of θ, and the learning rate that each weight had in effect."""


@dataclass(frozen=True)
class UpdateRule(ABC):
    beta: float = 0.0
    """The fraction kept of the velocity, or of the mean gradient."""
    rho: float = 0.0
    """The fraction kept of the mean squared gradient."""
    epsilon: float = field(default=EPSILON, compare=False)

    formula: ClassVar[tuple[str, ...]]
    is_plain: ClassVar[bool] = False
    relative_rate: ClassVar[float | None] = None
    """An adaptive rule moves each weight by about η. This is a good η, in units of a weight."""
    singular_rate: ClassVar[float] = 1.0
    """The same for a singular objective, in units of a good step."""
    needs_decay: ClassVar[bool] = False
    """Its steps do not shrink as the gradient does."""

    @abstractmethod
    def update(self, state: DescentState, g: Floats, rate: float, t: int) -> Update:
        """Return the change of θ for the gradient g. `t` counts the updates from 1."""

    def gradient_point(self, state: DescentState) -> Floats:
        """Where the gradient is measured."""
        return state.theta

    def stable_limit(self, lipschitz: float) -> float:
        """The learning rate above which it diverges on a quadratic of this curvature."""
        return 2 / lipschitz * (1 + self.beta)


class Plain(UpdateRule):
    formula = ("θ ← θ − η·g",)
    is_plain = True

    def update(self, state: DescentState, g: Floats, rate: float, t: int) -> Update:
        return -rate * g, rate


class Momentum(UpdateRule):
    """Polyak's heavy ball (1964). The velocity v is the last change of θ."""

    formula: ClassVar[tuple[str, ...]] = ("v ← β·v − η·g", "θ ← θ + v", "β = {beta:g}")

    def update(self, state: DescentState, g: Floats, rate: float, t: int) -> Update:
        v = state.theta - state.before
        return self.beta * v - rate * g, rate


class Nesterov(Momentum):
    """Nesterov's accelerated gradient (1983)."""

    formula = ("v ← β·v − η·g,  with g measured at θ + β·v", "θ ← θ + v", "β = {beta:g}")

    def gradient_point(self, state: DescentState) -> Floats:
        return state.theta + self.beta * (state.theta - state.before)

    def stable_limit(self, lipschitz: float) -> float:
        return super().stable_limit(lipschitz) / (1 + 2 * self.beta)


class AdaGrad(UpdateRule):
    """AdaGrad: Duchi, Hazan and Singer (2011)."""

    formula = ("s ← s + g²", "θ ← θ − η·g / (√s + ε)")
    relative_rate, singular_rate = 1.0, 10.0

    def update(self, state: DescentState, g: Floats, rate: float, t: int) -> Update:
        s = state.squares[:] = state.squares + g**2
        rates = rate / (np.sqrt(s) + self.epsilon)
        return -rates * g, rates


class RMSProp(UpdateRule):
    """RMSProp: Tieleman and Hinton (2012)."""

    formula = ("s ← ρ·s + (1 − ρ)·g²", "θ ← θ − η·g / (√s + ε)", "ρ = {rho:g}")
    relative_rate, singular_rate, needs_decay = 0.05, 0.5, True

    def update(self, state: DescentState, g: Floats, rate: float, t: int) -> Update:
        s = state.squares[:] = self.rho * state.squares + (1 - self.rho) * g**2
        rates = rate / (np.sqrt(s) + self.epsilon)
        return -rates * g, rates


class Adam(UpdateRule):
    """Adam: Kingma and Ba (2015). Both averages start at zero, so each is bias-corrected."""

    formula = (
        "v ← β₁·v + (1 − β₁)·g,   s ← β₂·s + (1 − β₂)·g²",
        "θ ← θ − η·[v/(1 − β₁ᵗ)] / (√[s/(1 − β₂ᵗ)] + ε)",
        "β₁ = {beta:g}, β₂ = {rho:g}",
    )
    relative_rate, needs_decay = 0.3, True

    def update(self, state: DescentState, g: Floats, rate: float, t: int) -> Update:
        v = state.mean[:] = self.beta * state.mean + (1 - self.beta) * g
        s = state.squares[:] = self.rho * state.squares + (1 - self.rho) * g**2
        rates = rate / (np.sqrt(s / (1 - self.rho**t)) + self.epsilon)
        return -rates * v / (1 - self.beta**t), rates

"""The attack on one input: the nearest that is classed differently, and the path within ε."""

from dataclasses import dataclass

import numpy as np

from fitscope.solvers.attacks.evasion.attacker import Attacker
from fitscope.solvers.attacks.evasion.query import shrink
from fitscope.solvers.attacks.evasion.threat_model import Inputs
from fitscope.solvers.common.data import Floats
from fitscope.solvers.common.norms import lengths

from .row_attacks import RowAttacks


@dataclass(frozen=True, eq=False)
class Nearest:
    """The smallest δ that was found to change the class that the model gives an input."""

    attacker: Attacker
    row: int | None
    """In the table. It is None for a point that is no row."""
    inputs: Inputs
    delta: Floats
    distance: float
    """Infinite if none was found."""
    new_class: int

    @property
    def x(self) -> Floats:
        x: Floats = self.inputs.X[0]
        return x

    @property
    def old_class(self) -> int:
        return int(self.inputs.y[0])

    @property
    def is_found(self) -> bool:
        return bool(np.isfinite(self.distance))


@dataclass(frozen=True, eq=False)
class AttackPath:
    """δ after each step of an attack within ε, from 0 on."""

    nearest: Nearest
    epsilon: float
    deltas: Floats

    def until(self, fraction: float) -> Floats:
        """Return a fraction of the steps. The last one may be a part of a step."""
        done, part = divmod(fraction * (len(self.deltas) - 1), 1)
        whole = self.deltas[: int(done) + 1]
        if not part:
            return whole
        return np.vstack([whole, whole[-1] + part * (self.deltas[len(whole)] - whole[-1])])


def nearest_to(attacks: RowAttacks, row: int | None, x: Floats) -> Nearest:
    """Take the answer for a row that has been attacked already, and else search."""
    attacker, at = attacks.attacker, attacks.position_of(row)
    inputs = attacker.threat.around(x[None], attacker.model.predict_encoded(x[None]).values)
    if at is not None and attacks.distances[at] > 0:
        delta, distance = attacks.deltas[at], attacks.distances[at]
    else:
        (delta,), (distance,) = attacker.attack(inputs.X, inputs.y)
    return _nearest(attacker, row, inputs, delta, distance)


def _nearest(
    attacker: Attacker, row: int | None, inputs: Inputs, delta: Floats, distance: float | Floats
) -> Nearest:
    new_class = int(_classes(attacker, inputs, delta[None])[0])
    return Nearest(attacker, row, inputs, delta, float(distance), new_class)


def path_within(nearest: Nearest, epsilon: float) -> AttackPath:
    """Follow the gradient. Without one, or if that fails needlessly, go straight to the nearest."""
    attacker, inputs = nearest.attacker, nearest.inputs
    straight = np.vstack([0 * nearest.delta, inputs.allowed(nearest.delta[None], epsilon)])
    if nearest.distance <= epsilon:
        straight[-1] = nearest.delta
    if not attacker.follows_gradient:
        return AttackPath(nearest, epsilon, straight)
    deltas = inputs.toward(attacker.path(nearest.x, nearest.old_class, epsilon))
    is_fooled = _classes(attacker, inputs, deltas) != nearest.old_class
    if nearest.distance <= epsilon and not is_fooled[-1]:
        return AttackPath(nearest, epsilon, straight)
    if nearest.distance > epsilon and is_fooled.any() and not attacker.is_exact:
        # The search missed this, and the picture must not contradict its own title.
        delta = shrink(attacker.model, inputs, deltas[is_fooled][:1])[0]
        nearest = _nearest(
            attacker, nearest.row, inputs, delta, lengths(delta, attacker.threat.norm)
        )
    # Steps that the ball holds in place would only be a pause in the animation.
    has_moved = lengths(np.diff(deltas, axis=0), attacker.threat.norm) > epsilon / 1000
    return AttackPath(nearest, epsilon, deltas[: np.flatnonzero(has_moved).max(initial=0) + 2])


def _classes(attacker: Attacker, inputs: Inputs, deltas: Floats) -> Floats:
    return attacker.model.predict_encoded(inputs.perturbed(deltas)).values

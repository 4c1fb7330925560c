"""The plane of a network's weights that its surface shows, and the paths projected on it."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from fitscope.solvers.common.data import Floats
from fitscope.solvers.core.capabilities import HasObjective
from fitscope.solvers.neural.predictor import NetworkPredictor
from fitscope.solvers.neural.surface import PlaneObjective, operations_per_row, weight_index
from fitscope.solvers.optimizers.adversarial.objective import AdversarialRisk
from fitscope.solvers.training.checkpoints import Checkpoint, starts_of
from fitscope.solvers.training.history import History

from ..context import ViewContext
from ..sampling import sample_rows
from .directions import Direction, along_line, along_weight, principal_directions

MAX_ORDINARY_WEIGHTS = 3
MAX_RISE = 1000  # times the first objective: the rest of a diverging path does not set the plane
MAX_SINGLE_PRECISION = 1e12  # a higher objective is computed in double precision
MAX_OPERATIONS = 1.5e9  # for one grid
GRID_POINTS, MIN_GRID_POINTS = 400, 35
MAX_ROWS, USUAL_ROWS, MIN_ROWS = 1000, 200, 32


class Projection(NamedTuple):
    """Points of a path, with their distances from the plane."""

    steps: Floats
    x: Floats
    y: Floats
    distances: Floats
    objectives: Floats

    def until(self, step: float) -> "Projection":
        count = max(1, int(np.searchsorted(self.steps, step, side="right")))
        return Projection(*(values[:count] for values in self))


@dataclass(frozen=True, eq=False)
class NetworkPlane:
    """Its coordinates are lengths along two orthogonal directions, or two weights themselves."""

    basis: NDArray[np.float32]
    """The θ at the plane's origin, and the two directions."""
    directions: tuple[Direction, Direction]
    objective: PlaneObjective
    n_rows: int
    n_points: int
    """How many values a grid can afford."""
    start: int
    """Which of the optimizer's starts it follows."""
    fitted: list[Checkpoint]
    """The path that chose it. It passes through the last point."""
    _places: WeakKeyDictionary[Checkpoint, Floats] = field(default_factory=WeakKeyDictionary)

    def theta_at(self, x: float, y: float) -> Floats:
        return np.asarray(np.array([1, x, y]) @ self.basis)

    def place(self, theta: NDArray[Any]) -> Floats:
        """Return the coordinates of a θ, and its distance from the plane."""
        offset = theta.astype(np.float32, copy=False) - self.basis[0]
        coordinates = self.basis[1:] @ offset
        offset -= coordinates @ self.basis[1:]
        return np.array([*coordinates, np.linalg.norm(offset)], np.float64)

    def project(self, checkpoints: list[Checkpoint], start: int) -> Projection:
        for each in checkpoints:
            if each not in self._places:
                self._places[each] = np.array([self.place(theta) for theta in each.thetas])
        points = [(c.step, *self._places[c][start], c.objectives[start]) for c in checkpoints]
        return Projection(*np.array(points).T)

    def shown_path(self, context: ViewContext) -> Projection:
        """Return the path up to the step shown, which is its last point."""
        stepper, step = starts_of(context.run.stepper)[self.start], context.run.steps
        now = context.cached(
            "place on the plane",
            (self, step),
            lambda: (step, *self.place(stepper.position()), stepper.objective()),
        )
        known = self.project(context.whole_history.checkpoints, self.start)
        earlier = known.steps < step
        return Projection(*(np.append(a[earlier], b) for a, b in zip(known, now, strict=True)))


def has_plane(context: ViewContext) -> bool:
    """Whether the run is a network's, with too many weights for the ordinary surface."""
    predictor = context.model.predictor
    if not (isinstance(predictor, NetworkPredictor) and context.run.history.checkpoints):
        return False
    return predictor.architecture.size > MAX_ORDINARY_WEIGHTS


def named_weights(context: ViewContext) -> dict[str, int | None]:
    """Return the place in θ of each weight that the view asks for, if there is such a weight."""
    network, names = context.model.predictor, context.options.surface_axes
    assert isinstance(network, NetworkPredictor)
    shape, problem = network.architecture, context.run.problem
    return context.cached(
        "named weights", names, lambda: {n: weight_index(shape, problem, n) for n in names}
    )


def spans_named_weight(context: ViewContext) -> bool:
    return any(index is not None for index in named_weights(context).values())


def plane_step_text(context: ViewContext, plane: NetworkPlane) -> str:
    """Name the step through which the plane passes."""
    last = plane.fitted[-1].step
    return f"{context.run.settings.steps.noun} {last:,}" if last else "the start"


def plane_of(context: ViewContext, *, for_profile: bool = False) -> NetworkPlane:
    """Return the plane. It keeps still until the run goes well past the part that chose it."""
    history = context.run.history if context.is_untrained else context.whole_history
    known, step = history.steps[-1], context.run.steps
    chosen_at = context.cached(("plane chosen at", for_profile), None, lambda: [known])
    is_outgrown = step > chosen_at[0] and known >= 2 * chosen_at[0]
    if is_outgrown or history.is_complete or context.is_untrained or not chosen_at[0]:
        chosen_at[0] = known
    return context.cached(
        ("plane", for_profile),
        (chosen_at[0], context.options.surface_axes, history.checkpoints[0].thetas.shape),
        lambda: _fit(context, history, for_profile=for_profile),
    )


def before_divergence(checkpoints: list[Checkpoint], start: int) -> list[Checkpoint]:
    """Leave out the end of a path that blows up, after its first point that is far too high."""
    values = np.array([each.objectives[start] for each in checkpoints])
    if values[-1] <= MAX_RISE * values[0]:
        return checkpoints
    last = int(np.argmin(values <= MAX_RISE * values[0]))
    is_usable = last == 1 and np.abs(checkpoints[1].thetas[start]).max() < 1e15
    return checkpoints[: max(last + is_usable, 1)]


def _fit(context: ViewContext, history: History, *, for_profile: bool) -> NetworkPlane:
    network, stepper, problem = context.model.predictor, context.run.stepper, context.run.problem
    assert isinstance(network, NetworkPredictor) and isinstance(stepper, HasObjective)
    objective, start = stepper.landscape(), history.checkpoints[-1].leader
    fitted = before_divergence(list(history.checkpoints), start)
    path = np.array([each.thetas[start] for each in fitted])

    # Fewer rows come first, then fewer points, and then fewer rows again.
    affordable = MAX_OPERATIONS / operations_per_row(network.architecture)
    n_points = int(np.clip(affordable / USUAL_ROWS, MIN_GRID_POINTS, GRID_POINTS))
    rows = sample_rows(len(problem.y), int(np.clip(affordable / n_points, MIN_ROWS, MAX_ROWS)))

    def downhill() -> Floats:
        return -objective.gradient(path[-1].astype(np.float64), rows)

    indices = list(dict.fromkeys(i for i in named_weights(context).values() if i is not None))
    indices = indices[: 1 if for_profile else 2]
    if len(indices) == 1 and not for_profile:
        moves = np.ptp(path, axis=0)
        moves[indices[0]] = -1
        indices.append(int(moves.argmax()))
    origin = path[-1].copy()
    origin[indices] = 0  # so that a named weight is its own coordinate
    if indices:
        directions = [
            along_weight(path, i, _label(network, objective.names()[i], i)) for i in indices
        ]
    else:
        directions = (
            [along_line(path, downhill)] if for_profile else principal_directions(path, downhill)
        )
    if for_profile:
        directions.append(Direction(np.zeros_like(origin), "", None))
    basis = np.array([origin, *(each.vector for each in directions)], np.float32)
    is_in_range = fitted[-1].objectives[start] < MAX_SINGLE_PRECISION * network.target_unit**2
    precise = basis if is_in_range else basis.astype(np.float64)
    if isinstance(objective, AdversarialRisk):  # an attack at every point would take too long
        worst = objective.worst_design(path[-1].astype(np.float64), rows)
        problem, rows = replace(problem.take(rows), design=worst), np.arange(len(rows))
    values = PlaneObjective(network, problem, rows, objective.penalties(), precise)
    first, second = (each._replace(vector=v) for each, v in zip(directions, basis[1:], strict=True))
    return NetworkPlane(basis, (first, second), values, len(rows), n_points, start, fitted)


def _label(network: NetworkPredictor, name: str, index: int) -> str:
    """A regression's last layer is kept in a round unit of the target."""
    is_scaled = network.target_unit != 1 and index >= network.architecture.starts[-2]
    return name + " (scaled)" * is_scaled


def plane_notes(context: ViewContext, plane: NetworkPlane) -> list[str]:
    """Say how the picture differs from the whole truth, most important first."""
    notes = [f"there is no weight {n}" for n, i in named_weights(context).items() if i is None]
    if context.run.settings.is_adversarial:
        notes.append("attack held fixed")
    if plane.n_rows < (n_samples := len(context.run.problem.y)):
        notes.append(f"{plane.n_rows:,} of {n_samples:,} rows")
    if (n_starts := len(plane.fitted[0].thetas)) > 1:
        notes.append(f"the best of {n_starts:,} starts")
    return notes

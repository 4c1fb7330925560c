"""An evasion attack on one model: the choice of a method, and the search that it makes."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...common.data import Data, Floats, spaced_rows
from ...common.errors import InputError
from ...common.norms import lengths
from ...common.parameters import Section
from ...core.resolution import resolve
from ...runtime.blas import single_threaded_blas
from ...runtime.pausing import checkpoint, finish
from ...studies.trial import fit_model
from ...training.model import Model
from ..config import EvasionConfig
from ..features import FeatureSummary
from ..victim import require_classes
from . import gradient
from .linear import is_linear, nearest_boundary
from .query import nearest_start, query_search, shrink
from .threat_model import Inputs, Perturbations, ThreatModel
from .tree import is_tree, nearest_leaf

SEARCHED_ROWS = 500  # the held-out rows that a search attacks by default
EXACT_BLOCK_CELLS = 200_000
KNOWN_ROWS, KNOWN_CELLS = 2000, 200_000
SUBSTITUTE_ROWS = 3000
SUBSTITUTES: dict[str, Section] = {
    "mlp": {"model": {"name": "mlp", "hidden": [64]}, "stop": {"max_steps": 60}},
    "svm": {"model": "svm"},
    "logistic": {"model": "logistic", "regularizer": {"name": "ridge", "alpha": 1.0}},
}
DEFAULT_STEPS = {"fgsm": 1, "query": 300}
GRADIENT_STEPS = 20
NEAREST_STARTS = 4
N_SHORTER = 12
RADII = np.append(np.geomspace(1e-10, 0.01, 255), np.geomspace(0.01, 1, 769)[1:])  # of the widest


@dataclass(frozen=True, eq=False)
class Attacker:
    model: Model
    threat: ThreatModel
    method: str
    n_steps: int
    known: Data
    """Some training rows, with the classes that the model gives them."""
    is_linear: bool
    substitute: Model | None = None

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, model: Model, train: Data, config: EvasionConfig, *, image: bool = False) -> Self:
        """Choose the method, and train a substitute if it needs one.

        Raises:
            InputError: The model cannot be attacked in this way.
        """
        require_classes(train, "Evasion")
        if model.status == "diverged":
            raise InputError(f"A model that has diverged cannot be attacked. {model.message}")
        threat = ThreatModel.of(config, FeatureSummary.of(train, image=image), image=image)
        n_known = min(KNOWN_ROWS, max(200, KNOWN_CELLS // len(train.columns)))
        known = _labelled_by(model, train, n_known)
        linear = is_linear(model, known.X)
        method = _choose_method(model, linear or is_tree(model), config.method)
        default = DEFAULT_STEPS.get(method, GRADIENT_STEPS)
        n_steps = default if config.steps == "auto" or method == "fgsm" else config.steps
        substitute = _substitute(model, train, config, image) if method == "transfer" else None
        return cls(model, threat, method, n_steps, known, linear, substitute)

    @property
    def is_exact(self) -> bool:
        return self.method == "exact"

    @property
    def follows_gradient(self) -> bool:
        return self.method != "query" and gradient.is_differentiable(self.substitute or self.model)

    @np.errstate(all="ignore")
    @single_threaded_blas
    def attack(self, X: Floats, y: Floats, epsilons: Floats | None = None) -> Perturbations:
        """Find a small perturbation that takes each row out of its class `y`.

        A row that the model already gets wrong has the distance 0, and no other row has.

        Args:
            epsilons: The rising radii at which a gradient method tries. By default it searches for
                the smallest that succeeds. The other methods always do.
        """
        inputs = self.threat.around(X, y)
        found = Perturbations(np.zeros_like(X), np.zeros(len(X)))
        rows = np.flatnonzero(self.model.predict_encoded(X).values == y)
        if len(rows):
            found.deltas[rows], distances = self._search(inputs.take(rows), epsilons)
            found.distances[rows] = np.maximum(distances, np.finfo(float).tiny)
        return found

    @np.errstate(all="ignore")
    @single_threaded_blas
    def path(self, x: Floats, label: float, epsilon: float) -> Floats:
        """The inputs that an attack on one row passes through within ε, from the row itself on.

        They are PGD's steps, or FGSM's one, so this needs `follows_gradient`.
        """
        inputs = self.threat.around(x[None], np.array([label]))
        guide, radius = self.substitute or self.model, np.array([epsilon])
        steps = gradient.path(guide, inputs, radius, self.n_steps)
        return np.vstack([x, *map(inputs.perturbed, steps)])

    def _search(self, inputs: Inputs, epsilons: Floats | None) -> Perturbations:
        if self.is_exact:
            return (nearest_boundary if self.is_linear else nearest_leaf)(self.model, inputs)
        rng = np.random.default_rng(self.model.settings.seed)
        # A linear model's loss has no local maxima that another start could escape.
        needs_starts = self.method == "query" or (self.method == "pgd" and not self.is_linear)
        starts = self._starts(inputs, rng) if needs_starts or epsilons is None else []
        # Far from the data a gradient may vanish, but the way to a known row still leads across.
        found = nearest_start(self.model, inputs, starts if needs_starts else [])
        if self.method == "query":
            return query_search(self.model, inputs, found, starts, self.n_steps, rng)
        restarts = [starts[0], starts[-1]] if needs_starts else []
        if epsilons is None:
            return self._nearest(inputs, found, starts, restarts)
        epsilons = epsilons[epsilons > 0]
        if self.method != "pgd":
            return self._at_each(inputs, epsilons)
        return self._bisect(inputs, found, np.tile(epsilons, (len(inputs.X), 1)), restarts)

    def _nearest(
        self, inputs: Inputs, found: Perturbations, starts: list[Floats], restarts: list[Floats]
    ) -> Perturbations:
        """Search over a wide range of radii, and then shrink what has been found."""
        farthest = np.max([lengths(start, self.threat.norm) for start in starts], axis=0)
        widest = np.where(np.isfinite(found.distances), found.distances, 4 * farthest)
        found = self._bisect(inputs, found, np.outer(widest, RADII), restarts)
        if len(rows := np.flatnonzero(np.isfinite(found.distances))):
            deltas = shrink(self.model, inputs.take(rows), found.deltas[rows])
            found.keep(rows, deltas, lengths(deltas, self.threat.norm))
        return found

    def _bisect(
        self, inputs: Inputs, found: Perturbations, radii: Floats, starts: list[Floats]
    ) -> Perturbations:
        """Find the least of each row's radii at which the attack succeeds."""
        failed, succeeded = np.full(len(radii), -1), (radii < found.distances[:, None]).sum(axis=1)
        while len(rows := np.flatnonzero(succeeded - failed > 1)):
            middle = (failed[rows] + succeeded[rows]) // 2
            radius, some = radii[rows, middle], inputs.take(rows)
            deltas, fooled = self._within(some, radius, [start[rows] for start in starts])
            found.keep_within(rows[fooled], deltas[fooled], radius[fooled], self.threat.norm)
            succeeded[rows[fooled]], failed[rows[~fooled]] = middle[fooled], middle[~fooled]
        return found

    def _at_each(self, inputs: Inputs, epsilons: Floats) -> Perturbations:
        """Try each ε, and then shorter radii, since a long step may pass through another class.

        Those are powers of √2, so that a result hardly depends on which other ε are tried.
        """
        found = Perturbations.none(inputs)
        if not len(epsilons):
            return found
        shorter = 2 ** ((np.floor(2 * np.log2(epsilons[-1])) - np.arange(N_SHORTER)[::-1]) / 2)
        for radius in (*epsilons, *shorter):
            next_epsilon = epsilons[min(np.searchsorted(epsilons, radius), len(epsilons) - 1)]
            if len(rows := np.flatnonzero(found.distances > next_epsilon)):
                radii = np.full(len(rows), radius)
                deltas, fooled = self._within(inputs.take(rows), radii, [])
                found.keep_within(rows[fooled], deltas[fooled], radii[fooled], self.threat.norm)
        return found

    def _within(
        self, inputs: Inputs, radius: Floats, starts: list[Floats]
    ) -> tuple[Floats, gradient.Flags]:
        if self.method == "pgd":
            return gradient.pgd(self.model, inputs, radius, self.n_steps, starts)
        steps = gradient.path(self.substitute or self.model, inputs, radius, self.n_steps)
        deltas = deque(steps, 1)[0]
        return deltas, gradient.is_fooled(self.model, inputs, deltas)

    def _starts(self, inputs: Inputs, rng: np.random.Generator) -> list[Floats]:
        """δ toward the nearest known rows of another class, and beyond a random one."""
        from scipy.spatial.distance import cdist  # slow to import

        checkpoint()
        known, threat = self.known, self.threat
        free, fill = np.flatnonzero(threat.unit), self.model.preprocessor.fill
        own, others = (
            np.where(np.isnan(X), fill, X)[:, free] / threat.unit[free] for X in (inputs.X, known.X)
        )
        distances = cdist(own, others, "minkowski", p=threat.norm)
        is_other = inputs.y[:, None] != known.y
        nearest = np.argsort(np.where(is_other, distances, np.inf), axis=1)[:, :NEAREST_STARTS]
        at_random = (rng.random(is_other.shape) + is_other).argmax(axis=1)
        starts = [inputs.toward(known.X[rows]) for rows in nearest.T]
        # A row keeps its categories, so it may have to go further than the known row's numbers.
        farther = inputs.toward(known.X[at_random])
        return [*starts, *(inputs.allowed(times * farther, np.inf) for times in (10, 3, 1))]


def accuracy_at(
    epsilons: Sequence[float] | Floats, distances: Floats, weights: Floats | None
) -> Floats:
    """A row survives while the nearest input that loses its class is further than ε."""
    return np.array([np.average(distances > epsilon, weights=weights) for epsilon in epsilons])


def _labelled_by(model: Model, train: Data, n_rows: int) -> Data:
    """Some of the training rows, with the model's classes in place of their own."""
    rows = train.take(spaced_rows(len(train), n_rows))
    return replace(rows, y=model.predict_encoded(rows.X).values, sample_weight=None)


def _choose_method(model: Model, has_exact: bool, asked: str) -> str:
    has_gradient = gradient.is_differentiable(model)
    best = "exact" if has_exact else "pgd" if has_gradient else "query"
    name = model.settings.model_spec.name
    if asked == "exact" and not has_exact:
        raise InputError(
            f"Only a linear model or a single tree, at degree 1, has an exact attack, and this "
            f"{name} model has none. Set attack.method to {best}."
        )
    if asked in ("fgsm", "pgd") and not has_gradient:
        raise InputError(
            f"{asked.upper()} follows the gradient by the inputs, and this {name} model gives "
            f"none. Set attack.method to {best} or transfer."
        )
    return best if asked == "auto" else asked


def _substitute(model: Model, train: Data, config: EvasionConfig, image: bool) -> Model:
    """Train a model on the classes that the attacked one gives (Papernot et al., 2017)."""
    rows = _labelled_by(model, train, SUBSTITUTE_ROWS)
    if rows.y.min() == rows.y.max():
        raise InputError(
            "The model gives every training row one class, so a substitute has nothing to learn. "
            "Set attack.method to auto."
        )
    tables = {**SUBSTITUTES[config.substitute], "features": "shared" if image else "standard"}
    settings = resolve(tables, rows.task, rows.n_classes, model.settings.seed ^ 1)
    return finish(fit_model(settings, rows))

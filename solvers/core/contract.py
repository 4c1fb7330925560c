"""What every solver is given, and what it must provide. Optional extras are in `capabilities`."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Protocol, Self

from ..common.data import Column, Floats, Ints, take_weights
from ..preprocessing.preprocessor import Preprocessor

Status = Literal[
    "running",
    "converged",
    "stalled",
    "max-steps",
    "early-stopped",
    "time-limit",
    "diverged",
    "interrupted",
]
STALLED = "The fit is short of the optimum."
"""Begins a stalled fit's warning, which is for readers who see no status, as in a study."""


@dataclass(frozen=True, eq=False)
class Problem:
    """The training rows, as fitscope gives them to a solver, which never writes to them.

    Attributes:
        design: Rows by terms in C-ordered float64: filled, encoded, expanded and scaled. It has no
            column of ones.
        y: The target, its logarithm under data.target_transform, or class numbers from 0. Every
            class has at least one row.
        target: The target's name and classes.
        base: The columns before expansion and scaling, which `preprocessor` describes.
        row_weights: The released name of `sample_weight`.
        warm: A fit of the same terms that the solver may start from.
        frequency: The user's weights alone, without class weights or boosting's: how many rows each
            row stands for.
        warm_state: What the solver of `warm` kept for the next fit of the same rows.
        owns_design: `design` is not the caller's array, so a predictor may keep it without a copy.

    Example:
        >>> import numpy as np
        >>> def mean_target(problem: Problem) -> float:
        ...     return np.average(problem.y, weights=problem.sample_weight)
    """

    design: Floats
    y: Floats
    target: Column
    base: Floats
    preprocessor: Preprocessor
    row_weights: Floats | None = None
    warm: "Predictor | None" = None
    frequency: Floats | None = None
    warm_state: object = None
    owns_design: bool = False

    @property
    def sample_weight(self) -> Floats | None:
        """Each row's weight in the loss. Only a model that declares `weighted` is given any."""
        return self.row_weights

    @property
    def relative_weight(self) -> Floats | None:
        """`sample_weight`, scaled to average 1."""
        return None if self.row_weights is None else self.row_weights / self.row_weights.mean()

    @property
    def n_classes(self) -> int:
        """The number of classes; 0 for regression."""
        return len(self.target.categories)

    classes = n_classes  # the released name

    @property
    def total_weight(self) -> float:
        """m in the objectives: the number of rows, with each counted by its weight."""
        return len(self.y) if self.row_weights is None else float(self.row_weights.sum())

    @property
    def terms(self) -> tuple[Column, ...]:
        """The design's columns. They have categories only for a model that keeps codes."""
        return self.preprocessor.terms

    def take(self, rows: Ints) -> Self:
        design = self.design[rows]
        return replace(
            self,
            design=design,
            y=self.y[rows],
            base=design if self.base is self.design else self.base[rows],
            row_weights=take_weights(self.row_weights, rows),
            frequency=take_weights(self.frequency, rows),
        )

    def reweighted(self, sample_weight: Floats | None) -> Self:
        return replace(self, row_weights=sample_weight)


@dataclass(frozen=True, eq=False)
class Prediction:
    """A predictor's output for some rows.

    Args:
        values: The predicted number, or class number, of each row, in float64.
        probabilities: Rows by classes, if the model has them.
        scores: For two classes, a signed score of each row: above zero on the side of class 1.
        carry: What an `Incremental` predictor needs in order to add its next members.

    Example:
        >>> import numpy as np
        >>> scores = np.array([-0.5, 2.0])
        >>> Prediction((scores > 0).astype(float), scores=scores).values
        array([0., 1.])
    """

    values: Floats
    probabilities: Floats | None = None
    scores: Floats | None = None
    carry: Any = None


class Predictor(Protocol):
    """A model frozen at one step. It can be pickled, and shares no live array with its stepper."""

    def predict(self, design: Floats) -> Prediction: ...


@dataclass(frozen=True)
class Diagnosis:
    """What is wrong with a run, and how to fix it.

    Args:
        message: One sentence.
        remedy: Preset keys and the values that would fix it.

    Example:
        >>> Diagnosis("The features need scaling.", {"features.scale": "standard"}).remedy
        {'features.scale': 'standard'}
    """

    message: str
    remedy: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Termination:
    """Why a run ended.

    Args:
        status: A stepper gives "converged" once an optimality test passes, "stalled" if it can get
            no nearer than a fit that fails the test, or "diverged". The loop gives the others.
        message: One sentence on why it ended, and what to try.

    Example:
        >>> Termination("converged", "Every training row is on its own side.").status
        'converged'
    """

    status: Status
    message: str


class Stepper(Protocol):
    """A solver in progress. `advance(a); advance(b)` equals `advance(a + b)` bit for bit."""

    @property
    def steps(self) -> int:
        """How many steps it has taken."""

    @property
    def ending(self) -> Termination | None:
        """Set once it converges, stalls or diverges. The loop owns every other reason to stop."""

    def advance(self, steps: int) -> None:
        """Take this many steps, or fewer if it ends."""

    def objective(self) -> float:
        """The value of what it minimises."""

    def snapshot(self) -> Predictor:
        """The model as it stands, from step 0 on."""

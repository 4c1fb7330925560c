"""What every solver is given, and what it must provide. Optional extras are in `capabilities`."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Protocol, Self

from ..common.data import Column, Floats, Ints, take_weights
from ..preprocessing.preprocessor import Preprocessor

Status = Literal[
    "running", "converged", "max-steps", "early-stopped", "time-limit", "diverged", "interrupted"
]


@dataclass(frozen=True, eq=False)
class Problem:
    """The training rows. Arrays are C-ordered float64, and a solver never writes to them."""

    design: Floats
    """Rows by terms: filled, encoded, expanded and scaled. It has no column of ones."""
    y: Floats
    """The target, or class numbers from 0. Every class has at least one row."""
    target: Column
    base: Floats
    """The columns before expansion and scaling, which `preprocessor` describes."""
    preprocessor: Preprocessor
    row_weights: Floats | None = None
    """The released name of `sample_weight`."""
    warm: "Predictor | None" = None
    """A fit of the same terms that the solver may start from."""
    frequency: Floats | None = None
    """The user's weights alone, without class weights or boosting's: how many rows each row is."""
    warm_state: object = None
    """What the solver of `warm` kept for the next fit of the same rows."""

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
    values: Floats
    """The predicted number, or class number, of each row."""
    probabilities: Floats | None = None
    """Rows by classes."""
    scores: Floats | None = None
    """For two classes, a signed score of each row: above zero on the side of class 1."""
    carry: Any = None
    """What an `Incremental` predictor needs in order to add its next members."""


class Predictor(Protocol):
    """A model frozen at one step. It can be pickled, and shares no live array with its stepper."""

    def predict(self, design: Floats) -> Prediction: ...


@dataclass(frozen=True)
class Diagnosis:
    """Something worth telling the user about a run."""

    message: str
    remedy: Mapping[str, Any] = field(default_factory=dict)
    """Preset keys and the values that would fix it, such as {"features.scale": "standard"}."""


@dataclass(frozen=True)
class Termination:
    status: Status
    message: str
    """One sentence on why the run ended, and what to try."""


class Stepper(Protocol):
    """A solver in progress. `advance(a); advance(b)` equals `advance(a + b)` bit for bit."""

    @property
    def steps(self) -> int:
        """How many steps it has taken."""

    @property
    def ending(self) -> Termination | None:
        """Set once it converges or diverges. The loop owns every other reason to stop."""

    def advance(self, steps: int) -> None:
        """Take this many steps, or fewer if it ends."""

    def objective(self) -> float:
        """The value of what it minimises."""

    def snapshot(self) -> Predictor:
        """The model as it stands, from step 0 on."""

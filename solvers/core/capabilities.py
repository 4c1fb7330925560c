"""Optional abilities of predictors and steppers. Views are chosen by which ones are present."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from ..common.data import Column, Floats, Ints
from .contract import Diagnosis, Prediction, Predictor

# Predictors ---------------------------------------------------------------------------------------


@dataclass(frozen=True, eq=False)
class Weights:
    """The weights of a linear fit: one row for regression or two classes, else one for each class.

    Args:
        intercepts: One for each row.
        coefficients: Rows by terms.

    Example:
        >>> import numpy as np
        >>> theta = np.array([4.0, 3.0, 0.5])
        >>> Weights(theta[:1], theta[None, 1:]).coefficients.shape
        (1, 2)
    """

    intercepts: Floats
    coefficients: Floats


@runtime_checkable
class Linear(Protocol):
    def weights(self) -> Weights | None:
        """The weights of the design's terms, if this fit has any."""


@runtime_checkable
class HasUnscaledWeights(Protocol):
    def own_weights(self) -> Weights | None:
        """The weights in the data's own units, where unscaling `weights` would lose digits."""


@dataclass(frozen=True, eq=False)
class Support:
    rows: Ints
    """Which training rows are support vectors."""
    multipliers: Floats
    """The size of each one's multiplier per unit of sample weight; the largest, if it has many."""
    box: float
    """The bound on a multiplier."""


@runtime_checkable
class HasSupportVectors(Protocol):
    def support(self) -> Support: ...


@runtime_checkable
class HasMargin(Protocol):
    def margin(self) -> float:
        """How far the margins lie from the boundary in scores, or from the curve in the target."""


@dataclass(frozen=True)
class Split:
    term: int
    gain: float
    threshold: float | None = None
    """In the design's units: values up to it go to the first child. None for categories."""
    branches: tuple[tuple[int, ...], ...] = ()
    """For a category column, the codes that lead to each child."""
    default_branch: int = field(default=0, compare=False)
    """The child for any other code."""


@dataclass(frozen=True)
class Node:
    rows: float
    """The number, or total weight, of training rows that reach it."""
    impurity: float
    value: float
    """What it would predict as a leaf."""
    counts: tuple[float, ...] = ()
    split: Split | None = None
    children: tuple[int, ...] = ()


@runtime_checkable
class HasTree(Protocol):
    def node(self, index: int) -> Node:
        """A node by its number; the root is 0."""


@dataclass(frozen=True)
class Member:
    label: str
    """Such as "tree, 12 leaves"."""
    weight: float


@runtime_checkable
class Ensemble(Protocol):
    def members(self) -> Sequence[Member]: ...

    def member(self, index: int) -> Predictor: ...


@runtime_checkable
class Staged(Protocol):
    """An ensemble whose members are corrections, which mean something only as a sum."""

    def stage(self, n_members: int) -> Predictor:
        """The sum of the first members."""


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    rows: Ints
    """The training rows that vote, nearest first."""
    distances: Floats
    """In the design's units."""
    power: float
    """The p of the Minkowski distance."""


@runtime_checkable
class HasNeighbours(Protocol):
    def neighbours(self, query: Floats) -> Neighbourhood:
        """The neighbours from which one row of a design is predicted."""


@dataclass(frozen=True, eq=False)
class Layer:
    weights: Floats
    """Inputs by units."""
    biases: Floats
    activation: str
    """The last layer's is "linear", "sigmoid" or "softmax"."""


@dataclass(frozen=True, eq=False)
class LayerStatistics:
    gradient_size: float
    """The root mean square, over the rows, of the length of one row's gradient in this layer."""
    dead: NDArray[np.bool_]
    """For each unit, whether its slope is zero on every row."""
    saturated: NDArray[np.bool_]
    """For each unit, whether its output is at a bound on nearly every row."""


@runtime_checkable
class HasLayers(Protocol):
    def layers(self) -> Sequence[Layer]:
        """Each hidden layer, and then the output layer."""

    def outputs(self, design: Floats) -> Sequence[Floats]:
        """Rows by units: the inputs, each hidden layer's outputs, and the last one's sums."""

    def statistics(self, design: Floats, y: Floats) -> Sequence[LayerStatistics]:
        """One for each of `layers`."""

    def unit_name(self, layer: int, unit: int, terms: Sequence[Column], target: Column) -> str:
        """Layers are numbered as in `outputs`."""


@runtime_checkable
class Incremental(Protocol):
    def extend(self, design: Floats, earlier: Prediction) -> Prediction:
        """Equal to `predict`, but reusing what an earlier step of the same run predicted."""


@runtime_checkable
class HasDecisionFunction(Protocol):
    def decision_function(self, design: Floats) -> Floats:
        """A signed score for each row with two classes; with more, rows by classes."""


@runtime_checkable
class Differentiable(Protocol):
    def differentiate(self, design: Floats) -> tuple[Floats, Callable[[Floats], Floats]]:
        """The scores as rows by outputs, and a function that takes a gradient back through them.

        The function turns each row's gradient by its scores into its gradient by the design. Two
        classes have one output, which grows toward the second; more have one each.
        """


class PredictsValues(Protocol):
    def predict_values(self, design: Floats) -> Floats:
        """`predict(design).values`, without the work of the probabilities."""


@runtime_checkable
class HasImportances(Protocol):
    def importances(self) -> Floats | None:
        """Each term's fraction of the total gain."""


@runtime_checkable
class Generative(Protocol):
    def priors(self) -> Floats: ...

    def density(self, term: int, values: Floats) -> Floats:
        """p(value | class) for values of one term in the design's units: classes by values."""


@runtime_checkable
class HasSummary(Protocol):
    def summary(self) -> Mapping[str, Any]:
        """A few plain figures, such as {"leaves": 7}, for the status line and the result."""


@runtime_checkable
class Storable(Protocol):
    def arrays(self) -> Mapping[str, NDArray[Any]]:
        """Numeric arrays from which the model's `restore` rebuilds it."""


# Steppers -----------------------------------------------------------------------------------------


@runtime_checkable
class Pausable(Protocol):
    def advance_until(self, steps: int, deadline: float) -> bool:
        """Like `advance`, but return soon after `solver_time()` passes the deadline.

        True if it stopped within a step, which the next call resumes.
        """

    def cancel(self) -> None:
        """Drop an unfinished step. The stepper is not advanced again."""


@runtime_checkable
class Objective(Protocol):
    """Mean loss plus penalty, as a function of one flat vector θ. Optimizers minimise these.

    docs/plugins.md has a whole example, and the optional methods that save an optimizer work.
    """

    def names(self) -> Sequence[str]:
        """The name of each entry of θ."""

    def penalties(self) -> tuple[Floats, Floats]:
        """(l1, l2) for each entry: the penalty is Σ l1·|θ| + l2·θ²."""

    def value(self, theta: Floats) -> float: ...

    def gradient(self, theta: Floats, rows: Ints | None = None) -> Floats:
        """The gradient of everything but the l1 part, with the loss averaged over these rows.

        An objective that leaves `rows` out is trained at full batch.
        """

    def predictor(self, theta: Floats) -> Predictor: ...


@runtime_checkable
class HasObjective(Protocol):
    """A stepper that moves a point θ on an objective, which the Surface view draws."""

    def landscape(self) -> Objective: ...

    def position(self) -> Floats:
        """A copy of the current θ."""


@runtime_checkable
class BatchObjective(Protocol):
    """An objective that can be evaluated at many points at once."""

    def values(self, thetas: Floats) -> Floats:
        """`value` of each row, quickly."""

    def optimum(self) -> Floats | None: ...


@dataclass(frozen=True)
class ExplanationSection:
    """A titled part of the Explain view.

    Args:
        title: Its heading.
        lines: Plain text, a line each.

    Example:
        >>> ExplanationSection("Update rule", ("θ ← θ − η·g",)).title
        'Update rule'
    """

    title: str
    lines: tuple[str, ...]


@runtime_checkable
class HasExplanation(Protocol):
    def explain(self) -> Sequence[ExplanationSection]:
        """The objective, the update rule, and the last step worked with its own numbers."""


@runtime_checkable
class HasDiagnosis(Protocol):
    def diagnose(self) -> Diagnosis | None: ...


@runtime_checkable
class HasWarnings(Protocol):
    def warnings(self) -> Sequence[str]: ...


@runtime_checkable
class HasSampleWeights(Protocol):
    def row_weights(self) -> Floats:
        """The weight that each training row has in the next step."""


@runtime_checkable
class HasBootstrapSamples(Protocol):
    def bootstrap_counts(self, member: int) -> Floats:
        """How many times each training row was drawn for a member."""


@runtime_checkable
class HasBoostingWeights(Protocol):
    def boosting_weights(self, member: int, rows: Ints) -> Floats:
        """The weights that some training rows had for a member, scaled to average 1."""


@runtime_checkable
class HasSplitCandidates(Protocol):
    def candidates(self, node: int) -> Sequence[Split]:
        """The best split of each term at a node of the current tree, best first."""


class DefersObjective(Protocol):
    def deferred_objective(self) -> Callable[[], float]:
        """A call for this step's objective. It can be pickled, and no later step affects it."""

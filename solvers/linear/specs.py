"""The declarations of the linear models and their optimizers, and which go together."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ..common.parameters import Parameter
from ..core.specs import ModelSpec, OptimizerSpec, Spec, StepSpec, lazy
from .penalty import split_alpha

if TYPE_CHECKING:
    from ..core.settings import Settings


def _lazy(reference: str) -> Callable[..., Any]:
    return lazy(f"{__package__}.{reference}")


# Which go together --------------------------------------------------------------------------------

_CORNER = "the lasso has a corner at zero; choose coordinate-descent or batch-gd, or use ridge"
_HINGE = "the hinge loss has a corner; choose the optimizer auto, or a gradient one such as adam"


def _only(*models: str) -> Callable[["Settings"], str | None]:
    def refuses(settings: "Settings") -> str | None:
        if settings.model["name"] in models:
            return None
        if settings.model["name"] == "linear-svm":
            return _HINGE
        return f"it is written for these models only: {', '.join(models)}; choose lbfgs"

    return refuses


def _needs_smooth(settings: "Settings") -> str | None:
    if settings.model["name"] == "linear-svm":
        return _HINGE
    return _CORNER if split_alpha(settings.regularizer)[0] else None


def _normal_equation_refuses(settings: "Settings") -> str | None:
    if settings.model["name"] != "linear":
        return "only least squares has a closed form; choose the optimizer auto"
    return _needs_smooth(settings)


def _newton_refuses(settings: "Settings") -> str | None:
    return _only("linear", "logistic")(settings) or _needs_smooth(settings)


def _descent_refuses(settings: "Settings") -> str | None:
    if settings.optimizer["schedule"] == "line-search":
        if settings.optimizer["name"] != "batch-gd":
            return "a line search needs plain steps on every row; choose batch-gd, or a schedule"
        if settings.model["name"] == "linear-svm":
            return "a line search stalls at the hinge's corner; choose the schedule inverse"
    return _only("linear", "logistic", "linear-svm", "wave")(settings)


def _interior_point_refuses(settings: "Settings") -> str | None:
    lasso, ridge = split_alpha(settings.regularizer)
    if lasso or not ridge:
        return "it solves the hinge loss with ridge only; choose ridge with α above 0, or adam"
    return None


# Keys ---------------------------------------------------------------------------------------------

_INTERCEPT = Parameter(
    "intercept", "bool", True, "Fit a constant term, which is never penalised.", advanced=True
)
_START = (
    Parameter(
        "init",
        "choice",
        "auto",
        "The starting weights. auto is zero, or for the wave the best of a coarse scan.",
        words=("auto", "zero", "random", "given"),
        advanced=True,
    ),
    Parameter(
        "weights",
        "floats",
        (),
        "The starting θ, on the scaled terms: the intercept first, and class after class.",
        when={"optimizer.init": ("given",)},
        advanced=True,
    ),
    Parameter(
        "starts",
        "int",
        1,
        "Run from this many starts, all but the first random, and keep the best.",
        low=1,
        high=1000,
        usual=(1, 50),
        advanced=True,
    ),
)
_RATE = (
    Parameter(
        "learning_rate",
        "float",
        "auto",
        "The step size η. auto derives one that converges from the data.",
        positive=True,
        words=("auto",),
        usual=(1e-4, 1),
        log=True,
    ),
    Parameter(
        "schedule",
        "choice",
        "auto",
        "How η changes. auto keeps a given η constant, and adapts an automatic one.",
        words=("auto", "constant", "inverse", "exponential", "line-search"),
    ),
    Parameter(
        "decay_steps",
        "float",
        "auto",
        "The updates after which η is a half (inverse) or a tenth (exponential).",
        positive=True,
        words=("auto",),
        usual=(10, 100_000),
        log=True,
        when={"optimizer.schedule": ("inverse", "exponential")},
    ),
)
_SAMPLING = Parameter(
    "sampling",
    "choice",
    "shuffle",
    "How an epoch of several batches draws them: shuffled, with replacement, or in file order.",
    words=("shuffle", "replacement", "in-order"),
    advanced=True,
)
_NESTEROV = Parameter("nesterov", "bool", False, "Measure the gradient where momentum leads.")


def _batches(size: int | str) -> tuple[Parameter, ...]:
    help = "The rows behind each update."
    return (
        Parameter("batch_size", "int", size, help, low=1, words=("all",), usual=(1, 256), log=True),
        _SAMPLING,
    )


def _memory(name: str, default: float, help: str) -> Parameter:
    return Parameter(name, "float", default, help, low=0, high=0.999999, usual=(0, 0.999))


def _descent(name: str, help: str, *parameters: Parameter, noisy: bool = False) -> OptimizerSpec:
    limit, tolerance = (1000, 1e-4) if noisy else (10_000, 1e-6)
    return OptimizerSpec(
        name,
        help,
        (*_RATE, *parameters, *_START),
        _lazy("descent:start"),
        StepSpec("epoch", limit, tolerance, "the relative change of θ in an epoch"),
        _descent_refuses,
    )


def _linear_model(name: str, help: str, **particular: Any) -> ModelSpec:
    return ModelSpec(
        name,
        help,
        parameters=(_INTERCEPT,),
        objective=_lazy("objective:LinearObjective"),
        penalised=True,
        encoding="dummy",
        weighted=True,
        restore=_lazy("predictors:restore"),
        equivalent=_lazy("equivalent:equivalent"),
        **particular,
    )


_FALL = "the fall in the objective that is still expected, as a share of the objective"

SPECS: tuple[Spec, ...] = (
    _linear_model(
        "linear",
        "Linear regression: a weighted sum of the terms, with the least squared error.",
        tasks=("regression",),
        optimizers=("normal-equation", "coordinate-descent"),
    ),
    _linear_model(
        "logistic",
        "Logistic regression; softmax regression for more than two classes.",
        tasks=("classification",),
        optimizers=("newton", "coordinate-descent"),
        loss="log loss",
    ),
    _linear_model(
        "linear-svm",
        "A linear SVM on the hinge loss; each class against the rest if there are over two.",
        tasks=("classification",),
        optimizers=("interior-point", "adam"),
        loss="hinge loss",
        start=_lazy("interior_point:start"),
        steps=StepSpec("iteration", 200, 1e-9, "the duality gap, as a share of the objective"),
    ),
    ModelSpec(
        "wave",
        "y = amplitude·sin(frequency·x): not convex, so the start decides the result.",
        tasks=("regression",),
        objective=_lazy("wave:WaveObjective"),
        optimizers=("lbfgs",),
        scaled=False,
        weighted=True,
        restore=_lazy("wave:restore"),
    ),
    OptimizerSpec(
        "normal-equation",
        "Least squares in closed form, exact even on singular or badly scaled data.",
        start=_lazy("normal_equation:start"),
        steps=StepSpec("solve", 1, iterative=False),
        refuses=_normal_equation_refuses,
    ),
    _descent("batch-gd", "Gradient descent: each step follows the gradient over every row."),
    _descent("sgd", "Stochastic gradient descent: a step for each row.", _SAMPLING, noisy=True),
    _descent("mini-batch", "A gradient step for each batch of rows.", *_batches(32), noisy=True),
    _descent(
        "momentum",
        "Gradient descent that gathers speed along a valley.",
        _memory("momentum", 0.9, "The share β of its velocity that each update keeps."),
        _NESTEROV,
        *_batches("all"),
    ),
    _descent("adagrad", "Slows each weight by all of its past gradients.", *_batches("all")),
    _descent(
        "rmsprop",
        "Slows each weight by its recent gradients.",
        _memory("rho", 0.9, "The share ρ of the mean squared gradient that each update keeps."),
        *_batches("all"),
    ),
    _descent(
        "adam",
        "Momentum and RMSProp together.",
        _memory("beta1", 0.9, "The share of the mean gradient that each update keeps."),
        _memory("beta2", 0.999, "The share of the mean squared gradient that each update keeps."),
        *_batches("all"),
    ),
    OptimizerSpec(
        "coordinate-descent",
        "Minimises over one weight at a time: exact for the lasso and the elastic net.",
        _START[:2],
        _lazy("coordinate:start"),
        StepSpec("round", 1000, 1e-10, "the duality gap, as a share of the loss with no features"),
        _only("linear", "logistic"),
    ),
    OptimizerSpec(
        "newton",
        "Jumps to the bottom of the bowl that matches the objective's slope and curvature.",
        _START[:2],
        _lazy("newton:start"),
        StepSpec("iteration", 200, 1e-10, _FALL),
        _newton_refuses,
    ),
    OptimizerSpec(
        "lbfgs",
        "Like Newton's method, with the curvature estimated from recent gradients.",
        _START,
        _lazy("lbfgs:start"),
        StepSpec("iteration", 10_000, 1e-13, _FALL),
        _needs_smooth,
    ),
    OptimizerSpec(
        "interior-point",
        "The exact linear SVM: Newton steps that close in on the margin from inside.",
        refuses=_interior_point_refuses,
    ),
)

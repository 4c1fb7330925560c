"""The declarations of the linear models, and of the exact methods that only they use."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ..core.settings import Settings
from ..core.specs import Invariance, ModelSpec, OptimizerSpec, Spec, StepSpec, lazy
from ..evaluation.losses import Hinge, Logistic
from ..optimizers.specs import needs_smooth_objective
from .config import LinearConfig, RegressionConfig, regression_loss
from .predictor import HingePredictor, LinearPredictor, LogisticPredictor
from .storage import restore


def _lazy(reference: str) -> Callable[..., Any]:
    return lazy(f"{__package__}.{reference}")


def _normal_equation_refuses(settings: Settings) -> str | None:
    if settings.model_spec is not REGRESSION or not settings.loss_properties.quadratic:
        return "only least squares has a closed form; choose the optimizer auto"
    return needs_smooth_objective(settings)


def _interior_point_refuses(settings: Settings) -> str | None:
    if not settings.loss_properties.linear_tails:
        return "it solves the hinge, absolute and Huber losses only; choose the optimizer auto"
    if settings.n_classes and (settings.penalty.lasso or not settings.penalty.ridge):
        return "it solves the hinge loss with ridge only; choose ridge with α above 0, or adam"
    return None


def _smoothed_newton_refuses(settings: Settings) -> str | None:
    if settings.is_adversarial and not settings.loss_properties.estimated:
        return None
    return (
        "it solves the adversarial training of a linear model of degree 1, for a number or two "
        "classes; choose the optimizer auto"
    )


def _invariances(settings: Settings) -> list[Invariance]:
    penalty, loss = settings.penalty, settings.loss_properties
    if not (loss.smooth or (settings.n_classes and penalty.ridge)):
        return []  # a loss with a corner may have many optima, as a median has
    found: list[Invariance] = ["row order", "column order", "category names", "class names"]
    if settings.model["intercept"]:
        found += ["column offset", "target offset"]
    if not any(penalty):
        found.append("column unit")
    if loss.quadratic and not penalty.lasso:  # the lasso's α is in the target's units
        found.append("target unit")
    return found


ADVERSARIAL_OPTIMIZERS = ("smoothed-newton", "lbfgs")
INTERIOR_POINT_STEPS = StepSpec(
    "iteration", 200, 1e-9, "the duality gap, as a fraction of the objective"
)

REGRESSION = ModelSpec(
    "linear",
    "Linear regression: a weighted sum of the terms, by least squares or a robust loss.",
    tasks=("regression",),
    parameters=RegressionConfig.parameters(),
    start=_lazy("interior_point:start"),
    steps=INTERIOR_POINT_STEPS,
    objective=_lazy("models:regression"),
    optimizers=("normal-equation", "interior-point", "coordinate-descent"),
    penalised=True,
    encoding="dummy",
    weighted=True,
    invariances=_invariances,
    restore=partial(restore, LinearPredictor),
    equivalent=_lazy("to_sklearn:regression"),
    loss_properties=lambda settings: regression_loss(settings).properties,
    adversarial_optimizers=ADVERSARIAL_OPTIMIZERS,
)

SPECS: tuple[Spec, ...] = (
    REGRESSION,
    ModelSpec(
        "logistic",
        "Logistic regression; softmax regression for more than two classes.",
        tasks=("classification",),
        parameters=LinearConfig.parameters(),
        objective=_lazy("models:logistic"),
        optimizers=("newton", "coordinate-descent"),
        penalised=True,
        encoding="dummy",
        weighted=True,
        loss="log loss",
        invariances=_invariances,
        restore=partial(restore, LogisticPredictor),
        equivalent=_lazy("to_sklearn:logistic"),
        loss_properties=lambda _: Logistic.properties,
        adversarial_optimizers=ADVERSARIAL_OPTIMIZERS,
    ),
    ModelSpec(
        "linear-svm",
        "A linear SVM on the hinge loss; each class against the rest if there are over two.",
        tasks=("classification",),
        parameters=LinearConfig.parameters(),
        start=_lazy("interior_point:start"),
        steps=INTERIOR_POINT_STEPS,
        objective=_lazy("models:linear_svm"),
        optimizers=("interior-point", "adam"),
        penalised=True,
        encoding="dummy",
        weighted=True,
        loss="hinge loss",
        invariances=_invariances,
        restore=partial(restore, HingePredictor),
        equivalent=_lazy("to_sklearn:linear_svm"),
        loss_properties=lambda _: Hinge.properties,
        adversarial_optimizers=ADVERSARIAL_OPTIMIZERS,
    ),
)

NORMAL_EQUATION = OptimizerSpec(
    "normal-equation",
    "Least squares in closed form, exact even on singular or badly scaled data.",
    start=_lazy("least_squares.normal_equation:NormalEquation"),
    steps=StepSpec("solve", 1, iterative=False),
    refuses=_normal_equation_refuses,
    exact=True,
    verified=True,
)
INTERIOR_POINT = OptimizerSpec(
    "interior-point",
    "Exact for the hinge, absolute and Huber losses: Newton steps within the constraints.",
    refuses=_interior_point_refuses,
    exact=True,
)
SMOOTHED_NEWTON = OptimizerSpec(
    "smoothed-newton",
    "Exact for the adversarial training of a linear model: Newton steps on its rounded corners.",
    start=_lazy("smoothed_newton:start"),
    steps=StepSpec(
        "iteration", 500, 1e-7, "the gap to a lower bound, as a fraction of the objective"
    ),
    refuses=_smoothed_newton_refuses,
    exact=True,
)

"""The declarations of the optimizers, and the objectives that each can minimise."""

from functools import partial

from ..core.settings import Settings
from ..core.specs import OptimizerSpec, Refusal, Spec, StepSpec, lazy
from .config import MultiStartConfig, StartConfig
from .descent.config import METHODS, DescentMethod, RateConfig, StepConfig

MAX_UPDATES = 1_000_000
EXPECTED_DECREASE = "the decrease that is still expected, as a fraction of the objective"


def needs_smooth_loss(settings: Settings) -> str | None:
    if settings.loss_properties.smooth:
        return None
    return "its loss has a corner; choose the optimizer auto, or a gradient one such as adam"


def needs_smooth_objective(settings: Settings) -> str | None:
    loss = settings.loss_properties
    if loss.smooth and settings.penalty.lasso:
        others = "adam" if loss.singular else "coordinate-descent or batch-gd"
        return f"the lasso has a corner at zero; choose {others}, or use ridge"
    return needs_smooth_loss(settings)


def _lbfgs_refuses(settings: Settings) -> str | None:
    """It gets near a minimum across corners too, and no exact method does for every worst case."""
    return None if settings.is_adversarial else needs_smooth_objective(settings)


def _needs_hessian(otherwise: Refusal, settings: Settings) -> str | None:
    if settings.loss_properties.singular:
        return "this model's Hessian is singular, and cannot guide a step; choose lbfgs or adam"
    return otherwise(settings)


def _descent_refuses(method: DescentMethod, settings: Settings) -> str | None:
    if RateConfig.read(settings.optimizer).schedule != "line-search":
        return None
    if not method.rule(settings).is_plain or method.batches(settings).batch_size != "all":
        return "a line search needs plain steps on every row; choose batch-gd, or a schedule"
    if not settings.loss_properties.smooth:
        return "a line search stalls at the corner of this loss; choose the schedule inverse"
    return None


def _descent_steps(method: DescentMethod, epochs: StepSpec, settings: Settings) -> StepSpec:
    if not StepConfig.read(settings.optimizer).by_update:
        return epochs
    limit = epochs.limit if method.batches(settings).batch_size == "all" else MAX_UPDATES
    return StepSpec("update", limit, epochs.tolerance, epochs.tolerance_help)


def _descent(name: str, help: str, *, noisy: bool = False) -> OptimizerSpec:
    method = METHODS[name]
    limit, tolerance = (1000, 1e-4) if noisy else (10_000, 1e-6)
    epochs = StepSpec("epoch", limit, tolerance, "the relative change of θ in an epoch")
    return OptimizerSpec(
        name,
        help,
        (
            *RateConfig.parameters(),
            *method.parameters(),
            *StepConfig.parameters(),
            *MultiStartConfig.parameters(),
        ),
        partial(lazy(f"{__package__}.descent.start:start"), method),
        epochs,
        partial(_descent_refuses, method),
        steps_for=partial(_descent_steps, method, epochs),
        verified=True,
        stochastic=True,
    )


SPECS: tuple[Spec, ...] = (
    _descent(
        "batch-gd",
        "Gradient descent: each step follows the gradient over every row.",
    ),
    _descent(
        "sgd",
        "Stochastic gradient descent: an update for each row.",
        noisy=True,
    ),
    _descent(
        "mini-batch",
        "An update for each batch of rows.",
        noisy=True,
    ),
    _descent(
        "momentum",
        "Gradient descent that keeps part of its last update, and so speeds up along a valley.",
    ),
    _descent(
        "adagrad",
        "Scales each weight's learning rate by its accumulated squared gradients.",
    ),
    _descent(
        "rmsprop",
        "Scales each weight's learning rate by a moving average of its squared gradients.",
    ),
    _descent("adam", "Momentum and RMSProp together."),
    OptimizerSpec(
        "coordinate-descent",
        "Minimises over one weight at a time: exact for the lasso and the elastic net.",
        StartConfig.parameters(),
        lazy(f"{__package__}.coordinate.coordinate_descent:start"),
        StepSpec(
            "round", 1000, 1e-10, "the duality gap, as a fraction of the loss with no features"
        ),
        partial(_needs_hessian, needs_smooth_loss),
        exact=True,
        verified=True,
    ),
    OptimizerSpec(
        "newton",
        "Newton's method: minimises the local quadratic approximation.",
        StartConfig.parameters(),
        lazy(f"{__package__}.newton:start"),
        StepSpec("iteration", 200, 1e-10, EXPECTED_DECREASE),
        partial(_needs_hessian, needs_smooth_objective),
        exact=True,
        verified=True,
    ),
    OptimizerSpec(
        "lbfgs",
        "Like Newton's method, with the curvature estimated from recent gradients.",
        MultiStartConfig.parameters(),
        lazy(f"{__package__}.lbfgs:start"),
        StepSpec("iteration", 10_000, 1e-13, EXPECTED_DECREASE),
        _lbfgs_refuses,
        exact=True,
        verified=True,
    ),
)

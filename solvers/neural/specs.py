"""The declaration of the network."""

from dataclasses import replace

from ..core.loss_properties import LossProperties
from ..core.settings import Settings
from ..core.specs import ModelSpec, Spec, StepSpec, lazy
from .config import NetworkConfig

BATCH_SIZE = 32
MAX_EPOCHS, MAX_FULL_BATCH_STEPS, MAX_UPDATES = 200, 2000, 20_000
PLATEAU = "the recent fall of the objective, as a fraction of the loss with no features"


def _refuses(settings: Settings) -> str | None:
    if not settings.loss_properties.random:
        return None
    if not settings.optimizer_spec.stochastic:
        return "dropout makes every gradient random; choose adam, or set model.dropout to 0"
    if settings.optimizer.get("schedule") == "line-search":
        return "a line search cannot judge a step under dropout; choose another schedule"
    return None


def _steps_for(settings: Settings, steps: StepSpec) -> StepSpec:
    """A network seldom reaches a minimum, so its runs are shorter and their tolerance looser."""
    optimizer = settings.optimizer_spec
    if optimizer.private:
        return steps
    if optimizer.exact:
        limit, tolerance = MAX_FULL_BATCH_STEPS, 1e-5
    elif not optimizer.stochastic:
        return steps
    elif "sampling" not in settings.optimizer or settings.optimizer.get("batch_size") == "all":
        limit, tolerance = MAX_FULL_BATCH_STEPS, 1e-3
    else:
        limit, tolerance = MAX_UPDATES if steps.noun == "update" else MAX_EPOCHS, 1e-3
    return replace(steps, limit=limit, tolerance=tolerance, tolerance_help=PLATEAU)


def _loss_properties(settings: Settings) -> LossProperties:
    config = NetworkConfig.read(settings.model)
    is_random = bool(config.dropout and config.hidden)
    return LossProperties(bounded_gradient=True, flattens=True, singular=True, random=is_random)


SPECS: tuple[Spec, ...] = (
    ModelSpec(
        "mlp",
        "A neural network: layers of units, each a weighted sum passed through an activation.",
        parameters=NetworkConfig.parameters(),
        objective=lazy(f"{__package__}.objective:make_objective"),
        optimizers=("adam",),
        penalised=True,
        refuses=_refuses,
        weighted=True,
        loss="log loss",
        restore=lazy(f"{__package__}.storage:restore"),
        equivalent=lazy(f"{__package__}.to_sklearn:to_sklearn"),
        loss_properties=_loss_properties,
        auto_keys={"batch_size": BATCH_SIZE},
        steps_for=_steps_for,
        adversarial_optimizers=("adam",),
    ),
)

"""The declaration of the regularizer adversarial."""

from dataclasses import replace

from ...core.settings import Settings
from ...core.specs import RegularizerSpec, StepSpec
from .config import AdversaryConfig

MAX_EPOCHS, MAX_FULL_BATCH_STEPS, MAX_ITERATIONS, MAX_UPDATES = 100, 300, 100, 3000


def _steps_for(settings: Settings, steps: StepSpec) -> StepSpec:
    """No optimality test applies to an estimated objective, so its runs have a fixed length."""
    optimizer = settings.optimizer
    if not settings.loss_properties.estimated or steps.tolerance is None:
        return steps
    if settings.optimizer_spec.exact:
        limit = MAX_ITERATIONS
    elif "sampling" not in optimizer or optimizer.get("batch_size") == "all":
        limit = MAX_FULL_BATCH_STEPS
    else:
        limit = MAX_UPDATES if steps.noun == "update" else MAX_EPOCHS
    return replace(steps, limit=limit, tolerance=None)


ADVERSARIAL = RegularizerSpec(
    "adversarial",
    "Adversarial training: each row counts at its worst point within a distance ε.",
    AdversaryConfig.parameters(),
    moves_rows=True,
    steps_for=_steps_for,
)

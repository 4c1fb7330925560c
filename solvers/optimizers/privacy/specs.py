"""The declaration of DP-SGD."""

from ...core.settings import Settings
from ...core.specs import OptimizerSpec, StepSpec, lazy
from ..config import StartConfig
from ..descent.config import StepConfig
from .config import PrivacyConfig

# There is no tolerance: a test of convergence would read the rows without noise.
EPOCHS, UPDATES = StepSpec("epoch", 30), StepSpec("update", 300)


def _steps_for(settings: Settings) -> StepSpec:
    return UPDATES if StepConfig.read(settings.optimizer).by_update else EPOCHS


DP_SGD = OptimizerSpec(
    "dp-sgd",
    "Differentially private SGD: clips each row's gradient and adds noise, at a known budget ε.",
    (*PrivacyConfig.parameters(), *StepConfig.parameters(), *StartConfig.parameters()),
    lazy(f"{__package__}.dp_sgd:start"),
    EPOCHS,
    steps_for=_steps_for,
    stochastic=True,
    private=True,
)

"""Choose the θ from which an optimizer starts."""

import numpy as np

from ..common.data import Floats
from ..common.errors import InputError
from .conditioning import refuse_tiny_values
from .config import StartConfig
from .objective import EmpiricalRisk


def starting_point(objective: EmpiricalRisk, index: int = 0, *, may_be_warm: bool = True) -> Floats:
    """θ for the start with this number. All but start 0 are random."""
    config = StartConfig.read(objective.settings.optimizer)
    if index == 0:
        refuse_tiny_values(objective.problem)
    if (is_random := objective.settings.starts_at_random) or index:
        random = np.random.default_rng([objective.settings.seed, index])
        return objective.scaled_start(random, config.init, config.init_scale if is_random else 1)
    if config.init == "given":
        return _checked(objective, np.array(config.weights, dtype=np.float64))
    if may_be_warm and (warm := objective.warm_start()) is not None:
        return warm
    return objective.starting_point() if config.init == "auto" else np.zeros(objective.size)


def _checked(objective: EmpiricalRisk, theta: Floats) -> Floats:
    if len(theta) != (size := objective.size):
        names = ", ".join(objective.names()[:6]) + (", …" if size > 6 else "")
        raise InputError(
            f"optimizer.weights must hold {size:,} numbers ({names}), not {len(theta):,}. "
            "Give one for each, or set optimizer.init to auto."
        )
    if not np.isfinite(objective.value(theta)):
        raise InputError("The objective overflows at optimizer.weights. Give smaller numbers.")
    return theta

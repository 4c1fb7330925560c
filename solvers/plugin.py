"""All that a plugin imports. docs/plugins.md builds one. Importing this imports no Numba."""

from .capabilities import Objective, Passage, Weights
from .contract import Ending, Finding, Prediction, Predictor, Problem, Stepper
from .data import Floats, Ints
from .errors import InputError
from .parameters import Parameter
from .settings import Settings
from .specs import Equivalent, ModelSpec, OptimizerSpec, Steps, lazy
from .stored import Stored

__all__ = [
    "Ending",
    "Equivalent",
    "Finding",
    "Floats",
    "InputError",
    "Ints",
    "ModelSpec",
    "Objective",
    "OptimizerSpec",
    "Parameter",
    "Passage",
    "Prediction",
    "Predictor",
    "Problem",
    "Settings",
    "Stepper",
    "Steps",
    "Stored",
    "Weights",
    "lazy",
]

"""All that a plugin imports. docs/plugins.md builds one. Importing this imports no Numba."""

from .common.data import Floats, Ints
from .common.errors import InputError
from .common.parameters import Parameter
from .core.array_reader import ArrayReader
from .core.capabilities import ExplanationSection, Objective, Weights
from .core.contract import Diagnosis, Prediction, Predictor, Problem, Stepper, Termination
from .core.loss_properties import LossProperties
from .core.settings import Settings
from .core.specs import ModelSpec, OptimizerSpec, SklearnEquivalent, StepSpec, lazy

__all__ = [
    "ArrayReader",
    "Diagnosis",
    "Ending",
    "Equivalent",
    "ExplanationSection",
    "Finding",
    "Floats",
    "InputError",
    "Ints",
    "LossProperties",
    "ModelSpec",
    "Objective",
    "OptimizerSpec",
    "Parameter",
    "Passage",
    "Prediction",
    "Predictor",
    "Problem",
    "Settings",
    "SklearnEquivalent",
    "StepSpec",
    "Stepper",
    "Steps",
    "Stored",
    "Termination",
    "Weights",
    "lazy",
]

# The names of the first release.
Ending = Termination
Finding = Diagnosis
Passage = ExplanationSection
Steps = StepSpec
Equivalent = SklearnEquivalent
Stored = ArrayReader

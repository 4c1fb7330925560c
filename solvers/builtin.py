"""The built-in solvers, which register through the same entry point as a plugin's."""

from .common.parameters import Parameter
from .core.specs import OptimizerSpec, RegularizerSpec, Spec
from .ensembles import specs as ensembles
from .linear import specs as linear
from .naive_bayes import specs as naive_bayes
from .neighbours import specs as neighbours
from .neural import specs as neural
from .optimizers import specs as optimizers
from .optimizers.adversarial.specs import ADVERSARIAL
from .optimizers.privacy.specs import DP_SGD
from .svm import specs as svm
from .trees import specs as trees
from .wave import specs as wave

_ALPHA = Parameter(
    "alpha", "float", 0.1, "Strength of the penalty.", low=0, usual=(1e-4, 1e3), log=True
)
_L1_RATIO = Parameter(
    "l1_ratio", "float", 0.5, "The mix r: 0 is ridge, 1 is lasso.", low=0, high=1, usual=(0, 1)
)

SPECS: tuple[Spec, ...] = (
    RegularizerSpec("none", "No penalty."),
    RegularizerSpec("ridge", "Shrinks every weight: (α/m)‖w‖².", (_ALPHA,), "(α/m)‖w‖²"),
    RegularizerSpec("lasso", "Drives some weights to exactly zero: 2α‖w‖₁.", (_ALPHA,), "2α‖w‖₁"),
    RegularizerSpec(
        "elastic-net",
        "r·lasso + (1 − r)·ridge.",
        (_ALPHA, _L1_RATIO),
        "r·2α‖w‖₁ + (1 − r)(α/m)‖w‖²",
    ),
    ADVERSARIAL,
    *linear.SPECS,
    *wave.SPECS,
    linear.NORMAL_EQUATION,
    *optimizers.SPECS,
    linear.INTERIOR_POINT,
    linear.SMOOTHED_NEWTON,
    DP_SGD,
    *svm.SPECS,
    *naive_bayes.SPECS,
    *neighbours.SPECS,
    *trees.SPECS,
    *ensembles.SPECS,
    *neural.SPECS,
    OptimizerSpec("direct", "The model's own procedure, with nothing to tune."),
)

"""Kernel support vector machines, for classes and for numbers, by one SMO."""

from ..common.parameters import Parameter
from ..core.specs import ModelSpec, OptimizerSpec, Spec, StepSpec, lazy

KERNELS = ("linear", "poly", "rbf")

_PARAMETERS = (
    Parameter(
        "kernel", "choice", "rbf", "How the likeness of two rows is measured.", words=KERNELS
    ),
    Parameter(
        "C",
        "float",
        1.0,
        "The price of a row on the wrong side of its margin; larger fits more tightly.",
        positive=True,
        high=1e15,
        usual=(0.01, 1000),
        log=True,
    ),
    Parameter(
        "gamma",
        "float",
        "scale",
        "The kernel's γ; larger bends more. scale is 1/(terms · variance).",
        positive=True,
        words=("scale",),
        usual=(0.01, 100),
        log=True,
        when={"model.kernel": ("poly", "rbf")},
    ),
    Parameter(
        "degree",
        "int",
        3,
        "The power in (coef0 + γ⟨x, z⟩)^degree.",
        low=1,
        high=50,
        usual=(1, 10),
        when={"model.kernel": ("poly",)},
    ),
    Parameter(
        "coef0",
        "float",
        1.0,
        "The constant in (coef0 + γ⟨x, z⟩)^degree; 0 keeps only the highest power.",
        usual=(0, 10),
        when={"model.kernel": ("poly",)},
    ),
    Parameter(
        "epsilon",
        "float",
        0.1,
        "Errors up to this size cost nothing: the tube's half-width, in the target's units.",
        low=0,
        usual=(0.001, 10),
        log=True,
        when={"task": ("regression",)},
    ),
)

SPECS: tuple[Spec, ...] = (
    ModelSpec(
        "svm",
        "Kernel support vector machine: the widest margin, held by a few rows.",
        parameters=_PARAMETERS,
        start=lazy("fitscope.solvers.svm.stepper:SmoStepper"),
        steps=StepSpec(
            "pair update",
            limit=10_000_000,
            tolerance=1e-3,
            tolerance_help="The largest violation of the optimality (KKT) conditions.",
            objective="dual objective",
        ),
        optimizers=("smo",),
        loss="hinge loss",
        restore=lazy("fitscope.solvers.svm.predictor:restore"),
        equivalent=lazy("fitscope.solvers.svm.equivalent:equivalent"),
    ),
    OptimizerSpec("smo", "Sequential minimal optimisation: two multipliers at a time, exactly."),
)

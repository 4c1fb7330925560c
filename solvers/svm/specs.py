"""The declarations of the kernel SVM and of SMO."""

from ..core.settings import Settings
from ..core.specs import Invariance, ModelSpec, OptimizerSpec, Spec, StepSpec, lazy
from .config import SvmConfig


def _invariances(settings: Settings) -> list[Invariance]:
    config = SvmConfig.read(settings.model)
    found: list[Invariance] = ["row order", "column order", "category names", "class names"]
    # The variance behind γ = scale includes the columns' offsets, unless they are large.
    if config.kernel == "linear" or (config.kernel == "rbf" and config.gamma != "scale"):
        found.append("column offset")
    return [*found, "target offset"]


SPECS: tuple[Spec, ...] = (
    ModelSpec(
        "svm",
        "Kernel support vector machine: the widest margin, defined by a few rows.",
        parameters=SvmConfig.parameters(),
        start=lazy(f"{__package__}.stepper:SmoStepper"),
        steps=StepSpec(
            "pair update",
            limit=10_000_000,
            tolerance=1e-3,
            tolerance_help="The largest violation of the optimality (KKT) conditions.",
            objective="dual objective",
        ),
        optimizers=("smo",),
        weighted=True,
        loss="hinge loss",
        invariances=_invariances,
        restore=lazy(f"{__package__}.storage:restore"),
        equivalent=lazy(f"{__package__}.to_sklearn:to_sklearn"),
    ),
    OptimizerSpec("smo", "Sequential minimal optimisation: two multipliers at a time, exactly."),
)

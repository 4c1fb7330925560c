"""The declarations of the decision tree and of greedy growth."""

from ..core.specs import ModelSpec, OptimizerSpec, Spec, StepSpec, lazy
from .config import TreeConfig

TREE = ModelSpec(
    "tree",
    "A decision tree, grown best split first.",
    parameters=TreeConfig.parameters(),
    start=lazy(f"{__package__}.stepper:TreeStepper"),
    steps=StepSpec("split", objective="impurity"),
    optimizers=("greedy",),
    scaled=False,
    encoding="codes",
    weighted=True,
    invariances=lambda settings: TreeConfig.read(settings.model).invariances(),
    restore=lazy(f"{__package__}.storage:restore"),
    equivalent=lazy(f"{__package__}.to_sklearn:to_sklearn"),
)
GREEDY = OptimizerSpec("greedy", "Adds one split or one member at a time, and never revises it.")

SPECS: tuple[Spec, ...] = (TREE, GREEDY)

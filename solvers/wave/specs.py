"""The declaration of the wave."""

from ..core.specs import ModelSpec, Spec, lazy

SPECS: tuple[Spec, ...] = (
    ModelSpec(
        "wave",
        "y = amplitude·sin(frequency·x): not convex, so the start decides the result.",
        tasks=("regression",),
        objective=lazy(f"{__package__}.objective:WaveObjective"),
        optimizers=("lbfgs",),
        scaled=False,
        weighted=True,
        restore=lazy(f"{__package__}.storage:restore"),
    ),
)

"""The declaration of the wave."""

from ..core.settings import Settings
from ..core.specs import ModelSpec, Spec, lazy


def _refuses(settings: Settings) -> str | None:
    if settings.optimizer_spec.private:
        return "the wave finds its start by scanning the rows, which is not private; choose mlp"
    return None


SPECS: tuple[Spec, ...] = (
    ModelSpec(
        "wave",
        "y = amplitude·sin(frequency·x): not convex, so the start decides the result.",
        tasks=("regression",),
        objective=lazy(f"{__package__}.objective:WaveObjective"),
        optimizers=("lbfgs",),
        refuses=_refuses,
        scaled=False,
        weighted=True,
        restore=lazy(f"{__package__}.storage:restore"),
    ),
)

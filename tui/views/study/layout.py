"""The panes of the Study view, and where they go."""

from fitscope.presets.experiment import Experiment, flatten
from fitscope.solvers.attacks.config import CONFIGS as ATTACKS

from ..context import ViewContext
from ..tiling import MIN_MAIN_HEIGHT, MIN_PLOT_HEIGHT, Box, above

MIN_TABLE_HEIGHT = 10
MIN_ATTACK_WIDTH, MIN_ATTACK_HEIGHT = 76, 16
STRENGTHS = {
    "poisoning": "attack.fraction",
    "backdoor": "attack.fraction",
    "extraction": "attack.queries",
}
"""The keys that reduce an attack's curve to one point, if they are set and have no grid."""


def study_panes(context: ViewContext) -> tuple[str, ...]:
    experiment = context.prepared.experiment
    return *study_plots(experiment), *["study-table"] * bool(experiment.get("study.kind"))


def study_plots(experiment: Experiment) -> tuple[str, ...]:
    """Name the plots of an experiment's study, the one that says most first."""
    kind = experiment.study_kind
    if kind not in ATTACKS:
        return "study", *["study-fits"] * (kind == "bias-variance")
    return ("study-attack", "study") if _is_one_point(experiment) else ("study", "study-attack")


def _is_one_point(experiment: Experiment) -> bool:
    key, grid = STRENGTHS.get(experiment.study_kind), experiment.section("study").get("grid")
    is_swept = isinstance(grid, dict) and key in flatten(grid)
    return key is not None and not is_swept and experiment.get(key, "auto") != "auto"


def arrange_study(
    context: ViewContext, panes: tuple[str, ...], width: int, height: int
) -> list[Box]:
    if panes[0] == "study-attack" and _is_one_point(context.prepared.experiment):
        return [Box(panes[0], 0, 0, width, height)]  # the curve's pane would be nearly empty
    if set(panes[:2]) == {"study", "study-attack"}:
        return _arrange_attack(panes, width, height)
    split = height - max(
        MIN_PLOT_HEIGHT + 3 if {"study-fits", "study-attack"} & {*panes} else MIN_TABLE_HEIGHT,
        height // 3,
    )
    if split >= MIN_MAIN_HEIGHT and len(panes) > 1:
        return above(panes[0], panes[1:2], width, height, split)
    return [Box(panes[0], 0, 0, width, height)]


def _arrange_attack(panes: tuple[str, ...], width: int, height: int) -> list[Box]:
    """Give the curve and the picture equal room, if each has enough."""
    if width >= 2 * MIN_ATTACK_WIDTH:
        split = height - max(MIN_TABLE_HEIGHT, height // 3)
        top, half = split if split >= MIN_MAIN_HEIGHT else height, width // 2
        table = [Box(pane, 0, top, width, height - top) for pane in panes[2:3] if top < height]
        return [Box(panes[0], 0, 0, half, top), Box(panes[1], half, 0, width - half, top), *table]
    if height >= 2 * MIN_ATTACK_HEIGHT:
        return above(panes[0], panes[1:2], width, height, height // 2)
    return [Box(panes[0], 0, 0, width, height)]

"""The attack pane, for one run or for several side by side."""

from dataclasses import replace
from typing import Any

from fitscope.solvers.common.errors import InputError

from ...plots.content import PaneContent
from ...plots.legend import legend_rows
from ...plots.text_layout import notice
from ..captions import first_that_fits
from ..context import ViewContext
from ..fit.feature_slice import feature_slice_of
from ..options import NOTHING_TO_FLIP
from ..side_by_side import side_by_side
from . import wording
from .marks import nearest_marker
from .on_fit import attack_first, attack_on_fit, attacked_plot
from .on_images import attack_on_image, image_moves
from .state import Evasion, evasion_of, shows_images

Outcome = Evasion | str
"""An attack, or why there is none to draw."""


def attack_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    """Draw an evasion attack on the chosen point or image, with the rows that flip within ε."""
    if context.compared:
        return _compared(context, width, height)
    context = _attacking(context)
    if isinstance(evasion := _outcome(context, context), str):
        return notice("Attack", evasion, context.text_layout(width), height)
    draw = attack_on_image if shows_images(context) else attack_on_fit
    own = replace(context, cache=context.cached("attack pane", None, dict))
    content = draw(_as_attacked(own, evasion), evasion, _progress(context, evasion), width, height)
    return replace(content, chosen=_chosen(evasion))


def _chosen(evasion: Evasion) -> dict[str, Any]:
    row = None if evasion.row is None else [evasion.row]
    return {"attack.epsilon": evasion.epsilon, "view.select": row}


def _attacking(context: ViewContext) -> ViewContext:
    return replace(context, options=replace(context.options, is_attacking=True))


def _as_attacked(context: ViewContext, evasion: Evasion) -> ViewContext:
    """The search may lag behind the training, and its marks belong on its own model's regions."""
    return replace(context, model=evasion.attacks.attacker.model)


def _outcome(context: ViewContext, host: ViewContext, leader: Evasion | None = None) -> Outcome:
    if not context.model.target.categories:
        return NOTHING_TO_FLIP
    try:
        return evasion_of(context, host, leader) or "Searching for inputs that change the class…"
    except InputError as error:
        return str(error)


def _progress(context: ViewContext, evasion: Evasion) -> float:
    """The path unfolds once for each point, norm and method. A nudge of ε shows at once."""
    if context.pending is None or (path := evasion.path) is None:
        return 1.0
    attacker = path.nearest.attacker
    subject = path.nearest.x.tobytes(), attacker.threat.norm, attacker.method
    return context.pending.progress((subject, context.options.n_replays))


def _compared(context: ViewContext, width: int, height: int) -> PaneContent:
    """Attack every run at the same point and ε."""
    runs = tuple((label, _attacking(run)) for label, run in context.compared)
    outcomes: dict[object, Outcome] = {}
    leader: Evasion | None = None
    for _, run in runs:
        outcome = outcomes[run.prepared] = _outcome(run, context, leader)
        leader = leader or (outcome if isinstance(outcome, Evasion) else None)
    progress = _progress(context, leader) if leader else 1.0

    def panel(run: ViewContext, width: int, height: int) -> PaneContent:
        if isinstance(evasion := outcomes[run.prepared], str):
            return notice("Attack", evasion, run.text_layout(width), height)
        draw = attack_on_image if shows_images(run) else attacked_plot
        content = draw(_as_attacked(run, evasion), evasion, progress, width, height)
        return replace(content, caption=wording.panel_caption(run, evasion, width))

    content = side_by_side(panel, replace(context, compared=runs), width, height, name="attack")
    if leader is None:
        return content
    evasions = [each for each in outcomes.values() if isinstance(each, Evasion)]
    radii = dict.fromkeys(wording.radius_text(each.attacks, each.epsilon) for each in evasions)
    subject = f"Attack on {wording.point_name(leader.row)}"
    title = first_that_fits(context, width, f"{subject} with {' | '.join(radii)}", subject)
    distances = " | ".join(map(_distance_text, outcomes.values()))
    content = replace(content, title=title, chosen=_chosen(leader))
    if shows_images(context):
        return replace(content, caption=f"nearest flip: {distances}", moves=image_moves(leader))
    legend = attack_first(content.legend, feature_slice_of(runs[0][1]), with_notes=False)
    y_name = content.charts[0][0].y.name if content.charts else ""
    rows = (*legend_rows(y_name, legend, context.text_layout(width)), *content.rows[1:])
    caption = f"distance to {nearest_marker(context.palette)}: {distances}"
    return replace(content, rows=rows[: len(content.rows)], legend=legend, caption=caption)


def _distance_text(outcome: Outcome) -> str:
    if isinstance(outcome, str) or (path := outcome.own_path) is None:
        return "…"
    if not path.nearest.is_found:
        return "none found"
    distance = wording.length_text(outcome.attacks, path.nearest.distance)
    return f"{distance} (exact)" if path.nearest.attacker.is_exact else f"at most {distance}"

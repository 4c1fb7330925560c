"""What the surface and the profile show for a model whose weights no optimizer moves."""

from dataclasses import replace

from fitscope.solvers.core.capabilities import HasObjective
from fitscope.solvers.training.loop import HISTORY_WEIGHTS

from ...plots.content import PaneContent
from ...plots.text_layout import notice
from ..context import ViewContext
from .loss import curves_by_step, loss_pane

MIN_HEIGHT_FOR_NOTE = 10


def in_place_of(figure: str, context: ViewContext, width: int, height: int) -> PaneContent:
    """Draw what the solver does minimise, under a note on why there is no such figure."""
    settings, layout = context.run.settings, context.text_layout(width)
    if isinstance(context.run.stepper, HasObjective):
        reason = f"The model has over {HISTORY_WEIGHTS} weights"
        remedy = "Use fewer features or a lower degree to see one."
    else:
        reason = f"No optimizer moves weights in {settings.model_spec.name}"
        remedy = f"Choose the model {'logistic' if settings.n_classes else 'linear'} to see one."
    lack = f"{reason}, so it has no {figure}."
    message = f"{lack} {remedy}"
    if context.is_untrained:
        return notice(figure.capitalize(), message, layout, height)

    has_room = height >= MIN_HEIGHT_FOR_NOTE and not context.options.is_panel
    notes = (layout.paragraph(text, context.palette.muted) for text in (message, lack))
    note = next((rows for rows in notes if has_room and len(rows) <= height // 4), [])
    if settings.steps.iterative:
        content = curves_by_step(context, width, height - len(note), objective=True)
    else:
        content = loss_pane(context, width, height - len(note))
    return replace(content, rows=(*content.rows, *note))

"""The model pane, which shows whatever structure the predictor has."""

from fitscope.solvers.core.capabilities import (
    Ensemble,
    Generative,
    HasNeighbours,
    HasSupportVectors,
    HasTree,
)

from ...plots.content import PaneContent
from ...plots.text_layout import spaced
from ..context import ViewContext
from ..formatting import model_summary
from .bars import importance_bars, importances_pane
from .densities import densities_pane
from .ensemble import members_pane
from .neighbours import neighbours_pane
from .paging import as_overview, chosen_index, is_overview
from .support_vectors import support_pane
from .telling_terms import ranking_of, telling_terms_pane
from .tree import tree_pane
from .weights import weights_pane


def model_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    """Draw the model's tree, members, words, densities, neighbours, support vectors or weights."""
    model, traces = context.model, tuple(map(id, context.traces))
    depends_on = model.steps, model.status, context.options, traces, width, height
    return context.cached("model pane", depends_on, lambda: _draw(context, width, height))


def _draw(context: ViewContext, width: int, height: int) -> PaneContent:
    predictor, selected = context.model.predictor, context.options.selected
    weights = context.model.own_weights
    if is_overview(selected) and importance_bars(context):
        back = "the tree" if isinstance(predictor, HasTree) else "the members"
        return as_overview(importances_pane(context, width, height), (), back)
    if isinstance(predictor, HasTree):
        return tree_pane(context, predictor, width, height)
    if isinstance(predictor, Ensemble):
        return members_pane(context, predictor, width, height)
    if isinstance(predictor, Generative):
        if ranking := ranking_of(context):
            return telling_terms_pane(context, predictor, ranking, width, height)
        index = chosen_index(selected, len(context.model.preprocessor.terms))
        return densities_pane(context, predictor, index, width, height)
    if isinstance(predictor, HasNeighbours):
        return neighbours_pane(context, predictor, width, height)
    if isinstance(predictor, HasSupportVectors):
        if weights and is_overview(selected):
            pages = weights_pane(context, weights, width, height, selected[1:])
            return as_overview(pages, (0,), "support vectors")
        return support_pane(context, predictor.support(), width, height)
    if weights and weights.coefficients.size:
        return weights_pane(context, weights, width, height, selected)
    return description_pane(context, width)


def description_pane(context: ViewContext, width: int) -> PaneContent:
    """Describe a model that has no parts to draw."""
    layout, model = context.text_layout(width), context.model
    blocks = [
        layout.paragraph(model.settings.model_spec.help),
        layout.paragraph(model_summary(context), "bold"),
        layout.paragraph(model.message, context.palette.muted),
    ]
    return PaneContent("Model", tuple(spaced(blocks)))

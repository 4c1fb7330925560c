"""The chosen node, member, support vector or neighbours, marked on the fit."""

from dataclasses import replace
from functools import partial

from fitscope.solvers.core.capabilities import Ensemble, HasNeighbours, HasSupportVectors, HasTree

from ...plots.content import PaneContent
from ..context import ViewContext
from ..fit.pane import fit_pane
from .member_marks import member_fit, retitled
from .neighbour_search import query_of
from .neighbours import mark_neighbours
from .paging import chosen_index, is_overview
from .support_vectors import mark_support_vector
from .tree_marks import mark_node, turns_to


def fit_with_selection(context: ViewContext, width: int, height: int) -> PaneContent:
    """Draw the fit, and on it whatever is chosen in the model."""
    options, predictor = context.options, context.model.predictor
    is_visible = not context.is_untrained and context.model.status != "diverged"
    is_chosen = is_visible and options.show_selection and not is_overview(options.selected)
    if isinstance(predictor, HasNeighbours) and (is_chosen or (is_visible and options.query)):
        annotate = partial(mark_neighbours, query_of(context, predictor))
        return fit_pane(_with_dots(context) if is_chosen else context, width, height, annotate)
    if not is_chosen:
        return _plain_fit(context, width, height)
    if isinstance(predictor, HasTree) and (turns := turns_to(predictor, options.selected)):
        content = fit_pane(_with_dots(context), width, height, partial(mark_node, turns))
        return retitled(content, "The node's region and rows", content.caption)
    if isinstance(predictor, Ensemble) and options.selected and (members := predictor.members()):
        index = chosen_index(options.selected, len(members))
        return member_fit(context, predictor, index, width, height)
    if isinstance(predictor, HasSupportVectors):
        return fit_pane(context, width, height, partial(mark_support_vector, predictor.support()))
    return _plain_fit(context, width, height)


def _plain_fit(context: ViewContext, width: int, height: int) -> PaneContent:
    return fit_pane(context, width, height, lambda *_: None)


def _with_dots(context: ViewContext) -> ViewContext:
    """Shrink the other rows, so that the marked ones stand out, unless their form was chosen."""
    if context.options.points != "auto":
        return context
    return replace(context, options=replace(context.options, points="dots"))

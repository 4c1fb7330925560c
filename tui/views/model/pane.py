"""The model pane, which shows whatever structure the predictor has."""

from collections.abc import Sequence
from functools import partial

from fitscope.solvers.core.capabilities import (
    Ensemble,
    Generative,
    HasSplitCandidates,
    HasSupportVectors,
    HasTree,
    Split,
)

from ...plots.content import PaneContent
from ...plots.text_layout import TextLayout, spaced
from ..context import ViewContext
from ..formatting import model_summary
from .bars import importance_rows
from .densities import densities_pane
from .ensemble import members_pane
from .support_vectors import support_vector_rows
from .tree import outline
from .weights import weight_blocks


def model_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    """Draw the model's tree, members, class densities, weights or support vectors."""
    predictor, layout = context.model.predictor, context.text_layout(width)
    if isinstance(predictor, HasTree):
        return _tree(context, layout, predictor)
    if isinstance(predictor, Ensemble):
        return members_pane(context, layout, predictor)
    if isinstance(predictor, Generative):
        return densities_pane(context, predictor, width, height)
    blocks, title = weight_blocks(context, layout), "Weights"
    if isinstance(predictor, HasSupportVectors):
        blocks.append(support_vector_rows(context, layout, predictor.support()))
        title = "Support vectors"
    if not blocks:
        blocks, title = [layout.paragraph(context.model.settings.model_spec.help)], "Model"
        blocks.append(layout.paragraph(model_summary(context), "bold"))
    return PaneContent(title, tuple(spaced(blocks)))


def _tree(context: ViewContext, layout: TextLayout, tree: HasTree) -> PaneContent:
    drawn = outline(context, layout, tree, context.options.selected, partial(_candidates, context))
    rows = spaced([drawn.rows, importance_rows(context, layout)])
    return PaneContent("Tree", tuple(rows), None, drawn.focus_row, tuple(drawn.paths))


def _candidates(context: ViewContext, node: int) -> Sequence[Split]:
    """Return each feature's best split at a node. Finding them is a pass over the node's rows."""
    run, stepper = context.run, context.run.stepper
    # After early stopping the model is an earlier tree than the stepper's.
    if (
        not isinstance(stepper, HasSplitCandidates)
        or run.best_step is not None
        or context.is_hurried
    ):
        return ()
    depends_on = node, context.options.selected, run.status
    return context.cached("candidates", depends_on, lambda: stepper.candidates(node))

"""An ensemble: its features' importances, and its members with their scores."""

from collections.abc import Sequence
from dataclasses import replace

from fitscope.solvers.common.data import Data, Floats
from fitscope.solvers.common.formatting import count, number
from fitscope.solvers.core.capabilities import Ensemble, HasTree, Member, Staged
from fitscope.solvers.core.contract import Prediction
from fitscope.solvers.evaluation.metrics import error_name, loss

from ...plots.content import Item, PaneContent
from ..context import ViewContext
from ..formatting import model_summary
from ..sampling import sample_rows
from .bars import draw_importances, importance_bars
from .diagram import Diagram
from .paging import OVERVIEW, chosen_index, page_around
from .shared_errors import draw_shared_errors
from .tree import draw_tree
from .tree_nodes import TreeReader

MAX_SCORED_ROWS = 1000
MIN_WIDTH_BESIDE = 72
MIN_LIST_HEIGHT, MIN_TREE_HEIGHT, TREE_HEIGHT = 2, 5, 11


def members_pane(context: ViewContext, ensemble: Ensemble, width: int, height: int) -> PaneContent:
    """List the whole ensemble and its members, with the chosen one's tree if there is room."""
    members, diagram = ensemble.members(), Diagram(context, width, height)
    if not members:
        diagram.paragraph(0, "There are no members yet. Each step of training adds one.")
        return diagram.render("Ensemble")
    selected, importances = context.options.selected, importance_bars(context)
    index = chosen_index(selected, len(members)) if selected else -1
    member = ensemble.member(index) if selected else None
    spare = height - len(members) - len(importances) - 6
    tree_height = max(spare, TREE_HEIGHT * (height >= 2 * TREE_HEIGHT + 4))
    tree = member if isinstance(member, HasTree) and tree_height >= MIN_TREE_HEIGHT else None
    bottom, list_width, top = height - (tree_height + 2) * (tree is not None), width, 0
    if importances and width >= MIN_WIDTH_BESIDE:
        list_width = width // 2
        draw_importances(diagram, importances, list_width + 3, 0, width - list_width - 3, bottom)
    elif importances:
        room = bottom // 2 if selected else bottom - MIN_LIST_HEIGHT
        top = draw_importances(diagram, importances, 0, 0, width, room)
        top += bottom - top > 3 * MIN_LIST_HEIGHT
    page = page_around(index + 1, len(members) + 1, bottom - top - 1)
    listed = range(page.start - 1, page.stop - 1)
    row = _draw_list(diagram, context, ensemble, members, listed, index, top, list_width)
    if tree is not None:
        diagram.text(0, bottom + 1, f"Member {index + 1:,}", context.palette.muted)
        draw_tree(diagram, TreeReader(context, tree), None, bottom + 2, width, tree_height)
    elif list_width == width:
        row = diagram.paragraph(row + 1, _summary(context, ensemble), context.palette.muted)
        draw_shared_errors(diagram, context, ensemble, *_scored_rows(context), row + 1)

    near = range(max(listed.start - 1, 0), min(listed.stop + 1, len(members)))
    items: list[Item] = [(OVERVIEW, 0)] * bool(importances) + [(), *((i,) for i in near)]
    set_name = "training" if context.held_out == "train" else "validation"
    title = f"Ensemble of {count(len(members), 'member')}"
    return diagram.render(title, f"{set_name} scores", items, _moves(index, len(members), items[0]))


def _moves(index: int, n_members: int, first: Item) -> dict[str, Item]:
    """Up and down move by one member, and left and right by a tenth of them."""
    jump = max(n_members // 10, 1)
    steps = {"up": -1, "down": 1, "left": -jump, "right": jump}
    ends = {key: min(index + step, n_members - 1) for key, step in steps.items()}
    moves: dict[str, Item] = {key: (end,) if end >= 0 else () for key, end in ends.items()}
    return moves | ({"up": first} if index < 0 else {})


def _summary(context: ViewContext, ensemble: Ensemble) -> str:
    subject = "sum up to that member" if isinstance(ensemble, Staged) else "member alone"
    summary = model_summary(context)
    return f"Each score is that of the {subject}." + f" The ensemble has {summary}." * (
        "," in summary
    )


def _draw_list(
    diagram: Diagram,
    context: ViewContext,
    ensemble: Ensemble,
    members: Sequence[Member],
    listed: range,
    chosen: int,
    top: int,
    width: int,
) -> int:
    """Draw a table of some members, in which -1 is all of them. Return the next free row."""
    muted, is_staged = context.palette.muted, isinstance(ensemble, Staged)
    score_name = ("accuracy" if context.model.target.categories else "MSE") + " so far" * is_staged
    score_width = max(len(score_name), 8) + 1
    is_weighted = len({member.weight for member in members}) > 1
    label_width = width - score_width - 8 * is_weighted
    diagram.text(0, top, "Member", muted)
    diagram.text(width - 1 - score_width, top, "weight" * is_weighted, muted, "right")
    diagram.text(width - 1, top, score_name, muted, "right")
    scores = member_scores(context, ensemble, listed)
    for row, (index, score) in enumerate(zip(listed, scores, strict=True), top + 1):
        label = f"#{index + 1} {members[index].label}" if index >= 0 else "All together"
        style = "reverse" if index == chosen else ""
        diagram.text(0, row, diagram.layout.truncate(label, label_width), style)
        if is_weighted and index >= 0:
            diagram.text(
                width - 1 - score_width, row, number(members[index].weight, 3), "", "right"
            )
        text = f"{1 - score:.1%}" if context.model.target.categories else number(score, 3)
        diagram.text(width - 1, row, text, "", "right")
        diagram.target(0, row, width, 1, (index,) if index >= 0 else ())
    return top + 1 + len(listed)


def _scored_rows(context: ViewContext) -> tuple[Data, Floats]:
    """Return the held-out rows on which the members are scored, and their design."""

    def choose() -> tuple[Data, Floats]:
        whole = context.prepared.sets[context.held_out]
        data = whole.take(sample_rows(len(whole), MAX_SCORED_ROWS))
        return data, context.model.preprocessor.design(data.X)

    return context.cached("member rows", None, choose)


def member_scores(context: ViewContext, ensemble: Ensemble, indices: range) -> list[float]:
    """Return the held-out error rate or MSE of members, or of a `Staged` sum up to each."""
    model, (data, design) = context.model, _scored_rows(context)
    known = context.cached("member scores", None, dict[int, float])

    def error(prediction: Prediction) -> float:
        return loss(error_name(data.n_classes), data.y, prediction, data.sample_weight)

    earlier = None
    for index in indices:
        if index < 0:
            known[index] = error(context.predict("all members", None, lambda: data.X))
        elif index not in known and isinstance(ensemble, Staged):
            stage = replace(model, predictor=ensemble.stage(index + 1))
            known[index] = error(earlier := stage.predict_design(design, earlier))
        elif index not in known:
            known[index] = error(
                replace(model, predictor=ensemble.member(index)).predict_design(design)
            )
    return [known[index] for index in indices]

"""An ensemble's members and their weights."""

from fitscope.solvers.common.formatting import number
from fitscope.solvers.core.capabilities import Ensemble, HasTree

from ...plots.content import PaneContent, Row
from ...plots.text_layout import TextLayout, spaced
from ..context import ViewContext
from .bars import bar_rows, importance_rows
from .tree import outline

MEMBERS_AROUND = 50


def members_pane(context: ViewContext, layout: TextLayout, ensemble: Ensemble) -> PaneContent:
    """List the members near the selected one, and the top of that one if it is a tree."""
    members, palette = ensemble.members(), context.palette
    heading: Row = (("Members and their weights", palette.muted),)
    rows = spaced([importance_rows(context, layout), [heading]])
    if not members:
        return PaneContent("Ensemble", (*rows, (("None yet.", ""),)))
    selected = min((*context.options.selected, 0)[0], len(members) - 1)
    first = max(0, selected - MEMBERS_AROUND)
    shown = range(len(members))[first : first + 2 * MEMBERS_AROUND]
    entries = [
        (f"{i + 1:>3} {members[i].label}", number(members[i].weight, 3), abs(members[i].weight))
        for i in shown
    ]
    bars, focus = bar_rows(layout, entries, palette.colour(2)), 0
    for index, (label, bar) in zip(shown, bars, strict=True):
        rows.append(((label[0], "reverse" if index == selected else ""), bar))
        if index == selected:
            if isinstance(member := ensemble.member(index), HasTree):
                inside = outline(context, context.text_layout(layout.width - 4), member, None).rows
                rows += [(("    ", ""), *row) for row in inside[:7]]
                rows += [((layout.text("    …"), palette.muted),)] * (len(inside) > 7)
            focus = len(rows) - 1
    title = f"Ensemble of {len(members):,}"
    return PaneContent(
        title, tuple(rows), None, focus if selected else 0, tuple((index,) for index in shown)
    )

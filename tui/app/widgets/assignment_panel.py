"""An assignment's task and its checks, above the plots."""

from collections.abc import Sequence

from textual.content import Content
from textual.widgets import Static

from fitscope.presets.assignments.assignment import Assignment
from fitscope.solvers.common.formatting import count

from ...plots.content import Row
from ...plots.text import crop, width_of
from ...plots.text_layout import TextLayout
from ..state.live_checks import LiveCheck
from .lesson_panel import BORDER_CELLS, MIN_ROOMY_HEIGHT, PADDING_COLUMNS, cut_rows
from .text import literal, text_layout

MARKS = {True: ("✓", "bold $success"), False: ("✗", "bold $error"), None: ("·", "$muted")}
GAP = 2


class AssignmentPanel(Static):
    """It is hidden unless an assignment is open. On a low screen it has only a top border."""

    def __init__(self) -> None:
        super().__init__()
        self._shown: object = None

    @property
    def is_low(self) -> bool:
        return self.app.size.height < MIN_ROOMY_HEIGHT

    def show(self, assignment: Assignment | None, checks: Sequence[LiveCheck]) -> None:
        size = self.app.size
        if (state := (assignment, checks, size)) == self._shown:
            return
        self._shown, self.display = state, assignment is not None
        if assignment is None:
            return
        is_low = self.is_low
        layout = text_layout(self, size.width - PADDING_COLUMNS - BORDER_CELLS * (not is_low))
        task, listed = layout.paragraph(assignment.task, "bold"), _check_rows(checks, layout)
        room = max(size.height // 4 - 1, 2)
        listed_rows = cut_rows(listed, room - 1, layout)
        rows = [*cut_rows(task, room - len(listed_rows), layout), *listed_rows]

        hints = [_tally(checks), *["i read all"] * (len(rows) < len(task) + len(listed))]
        hint = layout.text(" · " + " · ".join([*hints, "e submit"]))
        title = assignment.experiment.title or "Assignment"
        title = layout.truncate(title, layout.width - len(hint) - 2 * BORDER_CELLS)
        edge = " " * is_low  # a border with corners leaves this space itself
        self.border_title = literal(self, edge + title, (hint + edge, "not bold $primary"))
        self.set_class(is_low, "-low")
        self.set_class(all(check.holds for check in checks), "-met")
        self.styles.height = len(rows) + (1 if is_low else BORDER_CELLS)
        self.update(Content("\n").join(literal(self, *row) for row in rows), layout=False)


def _tally(checks: Sequence[LiveCheck]) -> str:
    n_held = sum(bool(check.holds) for check in checks)
    return f"{n_held} of {count(len(checks), 'check')} met"


def _check_rows(checks: Sequence[LiveCheck], layout: TextLayout) -> list[Row]:
    """Put as many checks on a row as fit."""
    rows: list[Row] = []
    for check in checks:
        mark, style = MARKS[check.holds]
        label = layout.text(f" {check.name} {check.goal}: ")
        found = layout.text(check.found), "$muted" if check.holds is None else style
        cell: Row = ((layout.text(mark), style), (label, ""), found)
        width = width_of(cell[:2]) + max(check.value_width, width_of(cell[2:]))
        if rows and width_of(rows[-1]) + GAP + width <= layout.width:
            rows[-1] += ((" " * GAP, ""), *crop(cell, width, pad=True))
        else:
            rows.append(crop(cell, min(width, layout.width), pad=True))
    return rows

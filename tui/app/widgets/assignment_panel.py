"""An assignment's task and its checks, above the plots."""

from collections.abc import Sequence

from textual.content import Content
from textual.widgets import Static

from fitscope.presets.assignments.assignment import Assignment
from fitscope.solvers.common.formatting import count

from ...plots.content import Row
from ...plots.text import crop, width_of
from ...plots.text_layout import TextLayout
from ..state.live_checks import MARKS, LiveCheck
from .lesson_panel import BORDER_CELLS, MIN_ROOMY_HEIGHT, PADDING_COLUMNS, cut_rows
from .text import literal, text_layout

STYLES = {True: "bold $success", False: "bold $error", None: "$muted"}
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
        room = max(size.height // 4 - 1, 2)
        task = layout.paragraph(assignment.task, "bold")
        listed = _check_rows(checks, layout, room - 1)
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


def _check_rows(checks: Sequence[LiveCheck], layout: TextLayout, n_rows: int) -> list[Row]:
    """Put the checks in columns, or if those take too many rows, pack them with failures first."""
    cells = [_cell(check, layout) for check in checks]
    rooms = [
        max(width_of(cell), width_of(cell[:2]) + check.value_width)
        for cell, check in zip(cells, checks, strict=True)
    ]
    for n_columns in range(len(cells), 0, -1):
        widths = [max(rooms[column::n_columns]) + GAP for column in range(n_columns)]
        if sum(widths) - GAP <= layout.width and len(cells) <= n_columns * n_rows:
            padded = [crop(cell, widths[i % n_columns], pad=True) for i, cell in enumerate(cells)]
            starts = range(0, len(cells), n_columns)
            return [crop(sum(padded[i : i + n_columns], ()), layout.width) for i in starts]
    rows: list[Row] = []
    for check in sorted(checks, key=lambda check: check.holds is not False):
        cell = _cell(check, layout)
        if rows and width_of(rows[-1]) + GAP + width_of(cell) <= layout.width:
            rows[-1] += ((" " * GAP, ""), *cell)
        else:
            rows.append(crop(cell, layout.width))
    return rows


def _cell(check: LiveCheck, layout: TextLayout) -> Row:
    style, label = STYLES[check.holds], f" {check.name} {check.goal}: "
    spans = (MARKS[check.holds], style), (label, ""), (check.found, style)
    return tuple((layout.text(text), style) for text, style in spans)

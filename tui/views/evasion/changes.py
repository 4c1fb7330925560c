"""The changes that lead to the nearest flip, for a table with more features than the plot shows."""

import numpy as np
from rich.cells import cell_len

from fitscope.solvers.common.formatting import count, number

from ...plots.content import PaneContent
from ...plots.text_layout import GAP
from ..context import ViewContext
from ..fit.feature_slice import FeatureSlice
from ..formatting import cell_text
from ..images.image_chart import ImageChart
from .marks import nearest_marker
from .state import Evasion
from .wording import point_name


def changes_table(
    context: ViewContext, evasion: Evasion, slice_: FeatureSlice, width: int, height: int
) -> PaneContent:
    """List the largest changes, in each feature's own units, and say what the plot leaves out."""
    layout, terminal = context.text_layout(width), context.options.terminal
    path, star = evasion.own_path, nearest_marker(context.palette)
    delta = path.nearest.delta if path else np.zeros(len(evasion.x))
    moved = np.argsort(-np.abs(delta), kind="stable")[: np.count_nonzero(delta)].tolist()
    note = f"The plot is a slice through {point_name(evasion.row)}."
    if np.isnan(evasion.x[list(slice_.columns)]).any():
        note = f"A missing value keeps {point_name(evasion.row)} off the plot."
    elif n_hidden := len(set(moved) - set(slice_.columns)):
        note += f" {star} lies off it, since {count(n_hidden, 'other feature')} moved."
    notes = layout.wrapped(note, width)
    room = max(height - len(notes) - 2, 1)
    listed = moved if len(moved) <= room else moved[: room - 1]
    columns, changes = slice_.data.columns, delta * evasion.attacks.attacker.threat.unit
    cells: list[tuple[str, ...]] = [
        (columns[c].name, cell_text(evasion.x[c], columns[c]), _signed(changes[c])) for c in listed
    ]
    cells.insert(0, ("feature", "was", "change"))
    if sum(max(map(cell_len, texts)) + GAP for texts in zip(*cells, strict=True)) > width + GAP:
        cells = [row[::2] for row in cells]  # the names matter more than the old values
    table = layout.table(cells[0], [[(text, "") for text in row] for row in cells[1:]])
    table *= bool(moved)
    more = [f"+{len(moved) - len(listed):,} more"] * (len(moved) > len(listed))
    notes = [*more, "", *notes]
    n_rows = height if terminal.is_figure else min(len(table) + len(notes) + 1, height)
    chart = ImageChart(terminal, width, n_rows)
    for top, row in enumerate(table):
        left = 0
        for text, style in row:  # each cell by itself, since a figure's letters differ in width
            chart.text(left + len(text) - len(text.lstrip()), top, text.strip(), style)
            left += cell_len(text)
    for top, line in enumerate(notes, len(table)):
        chart.text(0, top, line, context.palette.muted)
    return chart.render(f"The changes to reach {star}")


def _signed(value: float) -> str:
    return "+" * bool(value > 0) + number(value, 3)

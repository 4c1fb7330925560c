"""The data pane: how the table was read and split."""

from fitscope.presets.data.loaded_data import ColumnReport
from fitscope.presets.preparation import PreparedExperiment
from fitscope.solvers.common.formatting import count, number

from ...plots.content import PaneContent, Row
from ...plots.palette import palette
from ...plots.text import width_of
from ...plots.text_layout import TextLayout, spaced
from ..context import ViewContext

MAX_COLUMNS = 500


def data_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    """Draw the sizes of the sets, each column's role and type, and the reader's notes."""
    return context.cached(
        "data",
        (width, context.options.terminal),
        lambda: _draw(context.prepared, context.text_layout(width)),
    )


def _draw(prepared: PreparedExperiment, layout: TextLayout) -> PaneContent:
    source, colours = prepared.source, palette(layout.terminal)
    split = ", ".join(f"{len(rows):,} {name}" for name, rows in prepared.sets.items())
    dropped = f"; {source.dropped_rows:,} more left out" if source.dropped_rows else ""
    head = layout.paragraph(f"{count(len(source.data), 'row')}: {split}{dropped}.", "bold")
    head += layout.paragraph(f"The target is {source.data.target.name}, for {source.data.task}.")
    if source.weights_name and (weights := source.data.sample_weight) is not None:
        head += layout.paragraph(
            f"Each row is weighted by {source.weights_name}. "
            f"The weights sum to {number(weights.sum(), 6)}."
        )

    styles = {"target": f"bold {colours.accent}", "feature": "", "ignored": colours.muted}
    styles["weights"] = colours.accent
    columns = source.columns[:MAX_COLUMNS]
    cells = [
        [
            (layout.truncate(column.name, max(layout.width // 4, 8)), styles[column.role]),
            ("left out" if column.role == "ignored" else column.role, styles[column.role]),
            (column.kind, styles[column.role]),
            (f"{column.missing:,}", colours.warning if column.missing else colours.muted),
        ]
        for column in columns
    ]
    table = layout.table(["column", "role", "type", "missing"], cells, left=3)

    def with_detail(row: Row, column: ColumnReport) -> Row:
        text = source.ignored.get(column.name) or column.detail
        return (
            *row,
            ("  " + layout.truncate(text, layout.width - width_of(row) - 2), colours.muted),
        )

    table[1:] = [with_detail(*pair) for pair in zip(table[1:], columns, strict=True)]
    if more := len(source.columns) - len(columns):
        table += layout.paragraph(f"… and {more:,} more columns.", colours.muted)
    notes = [row for note in source.notes for row in layout.paragraph(note, colours.muted)]
    warnings = [
        row for text in prepared.warnings for row in layout.paragraph(text, colours.warning)
    ]
    return PaneContent(source.title, tuple(spaced([head, warnings, table, notes])))

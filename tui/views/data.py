"""What was understood about the table."""

from fitscope.presets.data.loaded_data import ColumnReport
from fitscope.presets.preparation import PreparedExperiment
from fitscope.solvers.common.formatting import count

from ..plots.content import PaneContent, Row
from ..plots.palette import palette
from ..plots.text import width_of
from ..plots.text_layout import TextLayout, spaced
from .context import ViewContext

MOST_COLUMNS = 500


def data(scene: ViewContext, width: int, height: int) -> PaneContent:
    return scene.kept(
        "data", (width, scene.options.terminal), lambda: _drawn(scene.prepared, scene.page(width))
    )


def _drawn(prepared: PreparedExperiment, page: TextLayout) -> PaneContent:
    source, colours = prepared.source, palette(page.terminal)
    split = ", ".join(f"{len(rows):,} {name}" for name, rows in prepared.sets.items())
    dropped = f"; {source.dropped_rows:,} more left out" if source.dropped_rows else ""
    head = page.paragraph(f"{count(len(source.data), 'row')}: {split}{dropped}.", "bold")
    head += page.paragraph(f"The target is {source.data.target.name}, for {source.data.task}.")

    styles = {"target": f"bold {colours.accent}", "feature": "", "ignored": colours.muted}
    styles["weights"] = colours.accent
    columns = source.columns[:MOST_COLUMNS]
    cells = [
        [
            (page.truncate(column.name, max(page.width // 4, 8)), styles[column.role]),
            ("left out" if column.role == "ignored" else column.role, styles[column.role]),
            (column.kind, styles[column.role]),
            (f"{column.missing:,}", colours.warning if column.missing else colours.muted),
        ]
        for column in columns
    ]
    table = page.table(["column", "role", "type", "missing"], cells, left=3)

    def remark(row: Row, column: ColumnReport) -> Row:
        text = source.ignored.get(column.name) or column.detail
        return (*row, ("  " + page.truncate(text, page.width - width_of(row) - 2), colours.muted))

    table[1:] = [remark(*pair) for pair in zip(table[1:], columns, strict=True)]
    if more := len(source.columns) - len(columns):
        table += page.paragraph(f"… and {more:,} more columns.", colours.muted)
    notes = [row for note in source.notes for row in page.paragraph(note, colours.muted)]
    warnings = [row for text in prepared.warnings for row in page.paragraph(text, colours.warning)]
    return PaneContent(source.title, tuple(spaced([head, warnings, table, notes])))

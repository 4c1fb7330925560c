"""The app's own panes, sized for a report or for a file."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from fitscope.presets.result import Result

from ...plots.content import Row, TerminalStyle
from ...plots.text_layout import GAP, TextLayout, beside, spaced
from ...views.context import ViewContext
from ...views.options import ViewOptions
from ...views.panes import draw

if TYPE_CHECKING:
    from fitscope.presets.studies import StudyResult

SIDE_BY_SIDE = 120
MOST_TEXT_ROWS = 40


def scene_of(result: Result, terminal: TerminalStyle) -> ViewContext:
    view = result.prepared.view
    options = ViewOptions(terminal, axes=tuple(view["axes"]), log_loss=view["log_loss"])
    return ViewContext(result.prepared, result.run, result.model, options)


def plots_of(scene: ViewContext, tab: str | None = None) -> list[str]:
    """The plots that have something to show: for one tab of the app, or for all."""
    model, history = scene.model, scene.run.history
    sound, classes = model.status != "diverged", len(model.target.categories)
    judging = sound and tab in ("metrics", None)
    shown = {
        "fit": sound,
        "loss": len(history.steps) > 2 or not sound or tab is None,
        "surface": tab in ("surface", None) and bool(history.positions),
        "residuals": sound and not classes,
        "roc": judging and classes > 0,
        "precision-recall": judging and classes > 0,
    }
    return [pane for pane, wanted in shown.items() if wanted]


def plots(scene: ViewContext, page: TextLayout, tab: str) -> Iterator[list[Row]]:
    panes = plots_of(scene, tab)
    while panes:
        across = min(len(panes), 2 if page.width >= SIDE_BY_SIDE else 1)
        column = replace(page, width=(page.width - GAP * (across - 1)) // across)
        row, panes = panes[:across], panes[across:]
        height = 20 if across > 1 or row[0] in ("fit", "surface") else 13
        drawn = [column.titled(draw(pane, scene, column.width, height)) for pane in row]
        yield beside(drawn[0], drawn[1], column.width) if across > 1 else drawn[0]


def text_pane(pane: str, scene: ViewContext, page: TextLayout) -> list[Row]:
    rows = page.titled(draw(pane, scene, page.width, 20))
    if len(rows) <= MOST_TEXT_ROWS or pane != "model":
        return rows
    more = f"… and {len(rows) - MOST_TEXT_ROWS:,} more lines, which --tui shows."
    return [*rows[:MOST_TEXT_ROWS], *page.paragraph(more, "dim")]


def study_rows(study: "StudyResult", page: TextLayout) -> list[Row]:
    from ...views.study.pane import draw_study, study_table

    plot = page.titled(draw_study(study, page.terminal, page.width, 20))
    table = study_table(study, page.terminal, page.width).rows
    warnings = [row for text in study.warnings for row in page.paragraph(f"Warning: {text}")]
    return spaced([plot, table, page.paragraph(study.message), warnings])

"""The app's own panes, sized for a report or for a file."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from fitscope.presets.preparation import PreparedExperiment
from fitscope.presets.result import Result
from fitscope.solvers.training.streamed_history import finest

from ...plots.content import PaneContent, Row, TerminalStyle
from ...plots.text_layout import GAP, TextLayout, beside
from ...views.compared import ComparedRuns
from ...views.context import ViewContext
from ...views.images.weights import has_weight_images
from ...views.model.report import model_report
from ...views.network.layout import has_diagram
from ...views.options import options_of
from ...views.panes import STUDY_PANES, draw
from ..scoring import SampledResult

MIN_WIDTH_SIDE_BY_SIDE = 120
TEXT_PANES = ("scores", "model", "metrics", "explain", "data")  # the report has its own
TALL_PANES = ("fit", "model", "surface", "weight-images")
MIN_SCORED_FOR_FIT = 1000  # after Ctrl-C, a model too slow for so many rows is too slow to draw


@lru_cache(maxsize=1)
def compared_runs(prepared: PreparedExperiment) -> ComparedRuns:
    """Start the runs of view.compare once, for the report and for every file."""
    return ComparedRuns(prepared, prepared.view["compare"])


def context_of(result: Result, terminal: TerminalStyle) -> ViewContext:
    """Return the context in which the panes draw a finished run."""
    options = options_of(result.prepared.view, terminal)
    scored = result.sample if isinstance(result, SampledResult) else result
    compared: tuple[tuple[str, ViewContext], ...] = ()
    if result.prepared.view["compare"] and result.model.status != "interrupted":
        runs = compared_runs(result.prepared)
        runs.follow(result.run)
        compared = runs.contexts(options)
    return ViewContext(
        result.prepared,
        result.run,
        result.model,
        options,
        result=None if result.diverged else scored,
        compared=compared,
    ).without_cache()


def plots_of(context: ViewContext, tab: str | None = None) -> list[str]:
    """Name the plots that have something to show, for one tab of the app or for all."""
    model, history = context.model, context.run.history
    is_usable, n_classes = model.status != "diverged", len(model.target.categories)
    shows_curves = is_usable and tab in ("metrics", None)
    n_scored = len(context.result.prepared.train) if context.result else 0
    can_predict_grid = not context.is_hurried or n_scored >= MIN_SCORED_FOR_FIT
    has_path = bool(history.positions or history.checkpoints)
    shown = {
        "fit": is_usable and can_predict_grid,
        "model": is_usable and can_predict_grid and has_diagram(context),
        "weight-images": tab in ("fit", "model", None) and has_weight_images(context),
        "loss": len(finest(history)[0]) > 2 or not is_usable or tab is None,
        "surface": tab in ("surface", None) and has_path and not context.is_hurried,
        "residuals": is_usable and can_predict_grid and not n_classes,
        "roc": shows_curves and n_classes > 0,
        "precision-recall": shows_curves and n_classes > 0,
    }
    return [pane for pane, wanted in shown.items() if wanted]


def file_stem(pane: str) -> str:
    """Name a plot's files in --out. The only model that is plotted there is a network."""
    return "network" if pane == "model" else pane


def plots(context: ViewContext, layout: TextLayout, tab: str) -> Iterator[list[Row]]:
    """Yield a tab's plots as blocks of rows, two abreast if there is room."""
    chosen = context.prepared.view["pane"]
    is_plot = chosen not in ("auto", *STUDY_PANES, *TEXT_PANES) and not context.is_hurried
    panes = list(dict.fromkeys([*[chosen] * is_plot, *plots_of(context, tab)]))
    abreast = layout.width >= MIN_WIDTH_SIDE_BY_SIDE and not context.compared
    while panes:
        n_columns = min(len(panes), 1 + abreast)
        column = replace(layout, width=(layout.width - GAP * (n_columns - 1)) // n_columns)
        row, panes = panes[:n_columns], panes[n_columns:]
        height = 20 if n_columns > 1 or row[0] in (*TALL_PANES, chosen) else 13
        drawn = [captioned(draw(pane, context, column.width, height), column) for pane in row]
        yield beside(drawn[0], drawn[1], column.width) if n_columns > 1 else drawn[0]


def captioned(content: PaneContent, layout: TextLayout) -> list[Row]:
    return [*layout.titled(content), *layout.paragraph(content.caption, "dim")]


def text_pane(pane: str, context: ViewContext, layout: TextLayout) -> list[Row]:
    """Draw a pane of text under its title."""
    if pane == "model":
        return layout.titled(model_report(context, layout.width))
    return layout.titled(draw(pane, context, layout.width, 20))

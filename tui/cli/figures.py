"""Which pane --figure draws, and the figures that --out adds to its plots."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from fitscope.presets.experiment import Experiment
from fitscope.presets.result import Result
from fitscope.presets.view_section import read_view
from fitscope.solvers.common.errors import InputError

from ..figures.files import STYLE, figure_bytes, slide_content
from ..plots.content import PaneContent
from ..views.context import ViewContext
from ..views.layout import panes_of
from ..views.panes import STUDY_PANES, draw
from .report.panes import context_of, file_stem, plots_of

if TYPE_CHECKING:
    from fitscope.presets.studies import StudyResult

    from .report.study import StudyPanes


def study_pane(experiment: Experiment) -> str | None:
    """Return the study's pane that the experiment's view asks for, if it asks for one."""
    view = read_view(experiment.section("view"))
    pane = view["tab"] if view["pane"] == "auto" else view["pane"]
    return pane if pane in STUDY_PANES else None


def check_view(experiment: Experiment) -> None:
    """Raise InputError if the view shows a study, and the experiment has none."""
    if study_pane(experiment) and not experiment.section("study"):
        raise InputError(
            "The view is a study's, and there is no study to draw. Choose another view.tab or "
            "view.pane, or run: fitscope study KIND --figure FILE"
        )


def run_figure(result: Result, study: "StudyResult | None") -> PaneContent | None:
    """Draw the view's main pane. There is none if it is a study's that Ctrl-C prevented."""
    if study_pane(result.experiment):
        from .report.study import StudyPanes

        return study_figure(StudyPanes(study, result.experiment)) if study else None
    view, context = result.prepared.view, context_of(result, STYLE)
    pane = panes_of(context, view["tab"], view["pane"])[0]
    if study and view["tab"] == "surface":  # as in the app, compared runs share the surface
        from ..worker.study import LiveStudy

        finished = LiveStudy(result.experiment)
        finished.result = study
        context = replace(context, traces=finished.traces())
    if result.diverged and view["pane"] == "auto" and pane not in ("surface", "data", "explain"):
        pane = pane if context.compared else "loss"  # no model is left to draw
    content = _pane_figure(pane, context)
    if result.diverged and not context.compared:
        ending = f"diverged at {result.run.settings.steps.noun} {result.run.steps:,}"
        content = replace(content, caption=" · ".join(filter(None, (ending, content.caption))))
    return content


def _pane_figure(pane: str, context: ViewContext) -> PaneContent:
    return slide_content(lambda _, width, height: draw(pane, context, width, height))


def study_figure(study: "StudyPanes", pane: str | None = None) -> PaneContent:
    """Draw one of a study's panes: by default the one that its view asks for, or else its first."""
    chosen = read_view(study.experiment.section("view"))["pane"]
    pane = pane or (chosen if chosen in STUDY_PANES else study.plots[0])
    return slide_content(partial(study.draw, pane))


def plot_figures(result: Result, formats: tuple[str, ...]) -> Iterator[tuple[str, bytes]]:
    """Yield the name and content of a figure of each of a run's plots, in each format."""
    context = context_of(result, STYLE)
    for pane in plots_of(context):
        yield from named_figures(file_stem(pane), _pane_figure(pane, context), formats)


def named_figures(
    name: str, content: PaneContent, formats: tuple[str, ...]
) -> Iterator[tuple[str, bytes]]:
    yield from zip((f"{name}.{f}" for f in formats), figure_bytes(content, formats), strict=True)

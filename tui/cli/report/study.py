"""A study's plots and table, as the report, the files of --out and the figures draw them."""

from dataclasses import dataclass, replace
from functools import cached_property

from fitscope.presets.experiment import Experiment
from fitscope.presets.preparation import prepare
from fitscope.presets.studies import StudyResult
from fitscope.solvers.attacks.result import AttackResult

from ...plots.content import PaneContent, Row, TerminalStyle
from ...plots.text_layout import TextLayout, spaced
from ...views.context import ViewContext
from ...views.options import options_of
from ...views.study.layout import study_plots
from ...views.study.pane import draw_study
from ...views.study.table import study_table
from .panes import captioned

HEIGHT = 20


@dataclass(frozen=True)
class StudyPanes:
    result: StudyResult
    experiment: Experiment

    @property
    def plots(self) -> tuple[str, ...]:
        """The plots of the report and of --out, the one that says most first."""
        return study_plots(self.experiment) if isinstance(self.result, AttackResult) else ("study",)

    def draw(self, pane: str, terminal: TerminalStyle, width: int, height: int) -> PaneContent:
        if pane == "study-table":
            return study_table(self.result, terminal, width)
        if not isinstance(self.result, AttackResult):
            return draw_study(self.result, terminal, width, height, pane)
        from ...views.attacks.pane import draw_curves, draw_picture

        if pane != "study-attack":
            return draw_curves(self.result, TextLayout(terminal, width), height)
        context = replace(self._context, options=options_of(self._context.prepared.view, terminal))
        return draw_picture(self.result, context, width, height)

    @cached_property
    def _context(self) -> ViewContext:
        """The experiment's run at its start. An attack brings its own rows and models to it."""
        prepared = prepare(self.experiment)
        run = prepared.start(history=False)
        return ViewContext(prepared, run, run.snapshot())

    def report(self, layout: TextLayout) -> list[Row]:
        """Lay out the plots, the table, the message and the warnings."""
        result, terminal = self.result, layout.terminal
        plots = [
            captioned(self.draw(p, terminal, layout.width, HEIGHT), layout) for p in self.plots
        ]
        table = study_table(result, terminal, layout.width).rows
        warnings = [row for text in result.warnings for row in layout.paragraph(f"Warning: {text}")]
        return spaced([*plots, table, layout.paragraph(result.message), warnings])

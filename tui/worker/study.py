"""A study that advances between frames."""

from collections.abc import Generator
from dataclasses import replace

from fitscope.presets.experiment import Experiment, flatten
from fitscope.presets.studies import KINDS, StudyResult, executor_for, plan
from fitscope.solvers.common.errors import InputError

from ..plots.content import PaneContent
from ..plots.text_layout import BLANK, TextLayout, notice
from ..views.context import Trace
from ..views.study.pane import draw_study
from ..views.study.table import study_table
from .comparison import keeps_objective


class LiveStudy:
    """An experiment's study, with its latest result."""

    def __init__(self, experiment: Experiment) -> None:
        self._experiment = experiment
        self.result: StudyResult | None = None
        self.running = bool(experiment.get("study.kind"))
        self._error = ""
        self._results = self._run()

    def _run(self) -> Generator[StudyResult, None, None]:
        study = plan(self._experiment)
        with executor_for(None) as executor:
            yield from study.run(executor)

    @property
    def shares_objective(self) -> bool:
        """Whether the compared runs differ only in training, and so share one surface."""
        study = self._experiment.section("study")
        keys = [key for run in study.get("runs", ()) for key in flatten(run) if key != "label"]
        keys += study.get("grid", ())
        return study.get("kind") == "compare" and bool(keys) and keeps_objective(keys)

    @property
    def progress(self) -> tuple[int, int] | None:
        """The number of finished fits and the total, while the study runs."""
        if not self.running:
            return None
        return (self.result.done, self.result.total) if self.result else (0, 1)

    def advance(self) -> None:
        """Work for about a tenth of a second, and keep the result."""
        self.running = False
        try:
            self.result, self.running = next(self._results), True
        except StopIteration:
            pass
        except InputError as error:
            self._error = str(error)

    def cancel(self) -> None:
        """Stop the fits that are running or waiting, and keep those that have finished."""
        self.running = False
        self._results.close()

    def traces(self) -> tuple[Trace, ...]:
        """Return the compared runs, if their paths can be drawn on one surface."""
        if self.result is None or not self.shares_objective:
            return ()
        nouns = {row["run"]: row["step"] for row in self.result.rows}
        return tuple(
            Trace(label, history, pinned=True, same_objective=True, noun=nouns.get(label))
            for label, history in self.result.histories
        )

    def draw(self, pane: str, layout: TextLayout, height: int) -> PaneContent:
        """Draw the study's plot, or its table."""
        kind = self._experiment.get("study.kind")
        if not kind:
            return _menu(layout) if pane == "study" else PaneContent("Table", ())
        if self._error or self.result is None:
            waiting = "Waiting for the first result." if self.running else "Cancelled."
            message = self._error or waiting if pane == "study" else ""
            return notice(str(kind) if pane == "study" else "Table", message, layout, height)
        if pane == "study":
            return draw_study(self.result, layout.terminal, layout.width, height)
        table = study_table(self.result, layout.terminal, layout.width)
        return replace(table, title=table.title or "Table")


def _menu(layout: TextLayout) -> PaneContent:
    rows = [*layout.paragraph("Press s to choose a study of this experiment.", "bold"), BLANK]
    for name, description in KINDS.items():
        rows += layout.labelled((name, "bold"), [(description, "")], 18)
    return PaneContent("Study", tuple(rows))

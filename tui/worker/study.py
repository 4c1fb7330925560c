"""A study that advances between frames."""

from collections.abc import Generator
from dataclasses import replace

from fitscope.presets.experiment import Experiment, flatten
from fitscope.presets.studies import KINDS, StudyResult, executor_for, plan
from fitscope.solvers.common.errors import InputError

from ..plots.content import PaneContent
from ..plots.text_layout import BLANK, TextLayout, notice
from ..views.context import Trace
from ..views.study.pane import draw_study, study_table
from .comparison import only_the_path


class LiveStudy:
    def __init__(self, experiment: Experiment) -> None:
        self._experiment = experiment
        self.result: StudyResult | None = None
        self.running = bool(experiment.get("study.kind"))
        self._refusal = ""
        self._results = self._carry_out()

    def _carry_out(self) -> Generator[StudyResult, None, None]:
        study = plan(self._experiment)
        with executor_for(None) as executor:
            yield from study.run(executor)

    @property
    def races_optimizers(self) -> bool:
        """Its runs differ only in how they descend, so their paths share one surface."""
        study = self._experiment.section("study")
        keys = [key for run in study.get("runs", ()) for key in flatten(run) if key != "label"]
        keys += study.get("grid", ())
        return study.get("kind") == "compare" and bool(keys) and only_the_path(keys)

    def advance(self) -> None:
        self.running = False
        try:
            self.result, self.running = next(self._results), True
        except StopIteration:
            pass
        except InputError as error:
            self._refusal = str(error)

    def cancel(self) -> None:
        self.running = False
        self._results.close()

    def traces(self) -> tuple[Trace, ...]:
        raced = self.result.histories if self.result and self.races_optimizers else ()
        return tuple(Trace(label, history, True, True) for label, history in raced)

    def draw(self, pane: str, page: TextLayout, height: int) -> PaneContent:
        kind = self._experiment.get("study.kind")
        if not kind:
            return _menu(page) if pane == "study" else PaneContent("Table", ())
        if self._refusal or self.result is None:
            waiting = "Waiting for the first result." if self.running else "Cancelled."
            message = self._refusal or waiting if pane == "study" else ""
            return notice(str(kind) if pane == "study" else "Table", message, page, height)
        if pane == "study":
            return draw_study(self.result, page.terminal, page.width, height)
        table = study_table(self.result, page.terminal, page.width)
        return replace(table, title=table.title or "Table")


def _menu(page: TextLayout) -> PaneContent:
    rows = [*page.paragraph("Press s to choose a study of this experiment.", "bold"), BLANK]
    for name, about in KINDS.items():
        rows += page.labelled((name, "bold"), [(about, "")], 18)
    return PaneContent("Study", tuple(rows))

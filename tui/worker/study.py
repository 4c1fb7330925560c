"""A study that advances between frames."""

from collections.abc import Generator
from contextlib import suppress
from functools import cached_property, lru_cache

from fitscope.presets.experiment import Experiment, flatten
from fitscope.presets.preparation import PreparedExperiment, prepare, prepare_loaded
from fitscope.presets.studies import StudyResult, executor_for, plan
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.runtime.clock import solver_time
from fitscope.solvers.studies import Values

from ..plots.content import PaneContent
from ..plots.text_layout import notice
from ..views.context import Trace, ViewContext
from ..views.study.menu import study_menu
from ..views.study.pane import TITLES, draw_study
from ..views.study.table import study_table
from .comparison import keeps_objective
from .playback import MAX_PACED_CELLS


class LiveStudy:
    """An experiment's study, with its latest result."""

    def __init__(self, experiment: Experiment) -> None:
        self._experiment = experiment
        self.result: StudyResult | None = None
        self.running = bool(experiment.get("study.kind"))
        self.seconds = 0.0
        """The time spent in `advance`."""
        self._error = ""
        self._results = self._run()
        self._prepared: dict[int, PreparedExperiment | None] = {}
        self._drawn = lru_cache(maxsize=2)(draw_study)  # frames go on while the run trains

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
    def has_failed(self) -> bool:
        return bool(self._error)

    @property
    def has_work(self) -> bool:
        """Whether `advance` has anything left to do."""
        return self.running

    @property
    def progress(self) -> tuple[int, int] | None:
        """The number of finished fits and the total, while the study runs."""
        if not self.running:
            return None
        return (self.result.done, self.result.total) if self.result else (0, 1)

    def advance(self) -> None:
        """Work for about a tenth of a second, and keep the result."""
        self.running, began = False, solver_time()
        try:
            self.result, self.running = next(self._results), True
        except StopIteration:
            pass
        except InputError as error:
            self._error = str(error)
        self.seconds += solver_time() - began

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
            Trace(
                label,
                history,
                pinned=True,
                same_objective=True,
                noun=nouns.get(label),
                prepared=self._prepared_run(index, values),
            )
            for index, ((label, history), values) in enumerate(
                zip(self.result.histories, self.result.run_values, strict=False)
            )
        )

    @cached_property
    def _small_base(self) -> PreparedExperiment | None:
        """The experiment with its rows loaded, unless they are too many to run again."""
        base = prepare(self._experiment)
        return base if base.source.data.X.size <= MAX_PACED_CELLS else None

    def _prepared_run(self, index: int, values: Values) -> PreparedExperiment | None:
        """Return a compared run's experiment. Runs that share an objective share their rows."""
        if index not in self._prepared:
            self._prepared[index] = None
            with suppress(InputError):  # the study has refused this run too, and says why
                if base := self._small_base:
                    self._prepared[index] = prepare_loaded(
                        self._experiment.with_values(values), base.data_section, base.source
                    )
        return self._prepared[index]

    def draw(self, pane: str, context: ViewContext, width: int, height: int) -> PaneContent:
        """Draw the study's plot, its fits or its table."""
        kind, layout = self._experiment.get("study.kind"), context.text_layout(width)
        if not kind:
            return study_menu(layout, height)
        if self._error or self.result is None:
            waiting = "Waiting for the first result." if self.running else "Cancelled."
            if pane == "study-table":
                return notice("Results", "There are no results.", layout, height)
            return notice(TITLES.get(str(kind), "Study"), self._error or waiting, layout, height)
        if pane == "study-table" and not self.result.rows:
            return notice("Results", self.result.message, layout, height)
        if pane == "study-table":
            return study_table(self.result, layout.terminal, layout.width)
        return self._drawn(self.result, layout.terminal, layout.width, height, pane)

"""What every attack study does: train each victim, then attack it at each value of one key."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import partial
from typing import Any, ClassVar, Generic, NamedTuple

from ..common.errors import InputError
from ..runtime.pausing import Work
from ..studies.execution import report_progress, run_tasks
from ..studies.grid import Grid, Values, is_number
from ..studies.result import Results, Row, distinct_warnings, progress_message
from ..studies.scores import DIVERGED, explain_missing_score, format_score
from ..studies.trial_setup import TrialSetup
from ..training.model import Model
from .result import AttackCurve, AttackResult
from .victim import ConfigT, Victim, train_on

NO_HELD_OUT = "No rows are held out, so the attacked model trains on four fifths of them."
MAX_QUOTED = 4


class Case(NamedTuple, Generic[ConfigT]):
    """One model to attack: a run, at one point of the grid's other keys."""

    label: str
    keys: Values
    """What each of its rows begins with."""
    setup: Callable[[], TrialSetup]
    """Cases that give the same object share one trained model."""
    config: ConfigT


class Outcome(NamedTuple):
    """The attack at one value."""

    columns: Row
    warnings: tuple[str, ...] = ()
    detail: Any = None


@dataclass
class Progress(Generic[ConfigT]):
    case: Case[ConfigT]
    victim: Victim[ConfigT] | None = None
    rows: dict[int, Row] = field(default_factory=dict)
    """By the position of their value."""
    detail: Any = None
    failure: str = ""
    """The status of every row, if the model cannot be attacked."""


class AttackStudy(ABC, Generic[ConfigT]):
    kind: ClassVar[str]
    key: ClassVar[str]
    """The key of the [attack] section that each curve varies."""

    @property
    @abstractmethod
    def columns(self) -> tuple[str, ...]:
        """The columns that every row has. The first is the score that a curve plots."""

    @property
    def score(self) -> str:
        return self.columns[0]

    def __init__(
        self,
        cases: Sequence[Case[ConfigT]],
        grid: Grid,
        metric: str,
        executor: Executor | None = None,
    ) -> None:
        self.metric, self._executor, self._grid = metric, executor, grid
        self._progress = [Progress(case) for case in cases]
        self._warnings: list[str] = []
        self._refusals: list[str] = []
        self._given = getattr(cases[0].config, self.key)
        default = [] if self._given == "auto" else [self._given]
        self.values: list[Any] = list(grid.get(f"attack.{self.key}", default))
        if len(cases) == 1:  # so that bad input is refused before anything is trained
            self.check(cases[0].setup(), cases[0].config)

    def check(self, setup: TrialSetup, config: ConfigT) -> None:
        """Raise InputError if the attack does not apply."""

    @abstractmethod
    def default_values(self, victims: Sequence[Victim[ConfigT]]) -> Work[list[Any]]: ...

    @abstractmethod
    def attack(self, progress: Progress[ConfigT], victim: Victim[ConfigT]) -> Work[None]:
        """Give each of `values` a row, with `record`."""

    @abstractmethod
    def conclusion(self, curves: Sequence[AttackCurve]) -> str:
        """One or two sentences on the curves that have a score at the value `shown`."""

    @abstractmethod
    def usual_value(self) -> Any:
        """The value to show, unless the experiment gives one."""

    @property
    def shown(self) -> Any:
        if self.values in ([], [None]):  # they are not chosen yet, or no model could be attacked
            return None
        if self._given in self.values:
            return self._given
        wanted = self._given if is_number(self._given) else self.usual_value()
        if wanted in self.values:
            return wanted
        return min(self.values, key=lambda value: abs(value - wanted))

    @property
    def victims(self) -> list[Victim[ConfigT]]:
        return [progress.victim for progress in self._progress if progress.victim]

    def first_scores(self) -> list[Row]:
        """The scored rows of the first model that has any."""
        curves = (each.rows.values() for each in self._progress)
        scored = ([row for row in rows if row[self.score] is not None] for rows in curves)
        return next(filter(None, scored), [])

    def run(self) -> Results:
        return report_progress(self._work(), self._report)

    def _work(self) -> Work[None]:
        yield from self._train_victims()
        if self.victims and not self.values:
            self.values = yield from self.default_values(self.victims)
        self.values = self.values or [None]
        for progress in self._progress:
            try:
                if progress.victim:
                    yield from self.attack(progress, progress.victim)
            except InputError as error:
                self._refuse(progress, error)
            for index in set(range(len(self.values))) - progress.rows.keys():
                self.record(progress, index, Outcome({"status": progress.failure}))
        if all(row["status"] == "refused" for each in self._progress for row in each.rows.values()):
            raise InputError(self._refusals[0])

    def _train_victims(self) -> Work[None]:
        setups: dict[TrialSetup, list[Progress[ConfigT]]] = {}
        for progress in self._progress:
            try:
                self.check(setup := progress.case.setup(), progress.case.config)
                setups.setdefault(setup, []).append(progress)
            except InputError as error:
                self._refuse(progress, error)
            yield
        sharing, divided = list(setups.values()), [setup.with_held_out() for setup in setups]
        self._warnings += [NO_HELD_OUT] * (divided != list(setups))

        def on_trained(index: int, model: Model | InputError) -> None:
            for progress in sharing[index]:
                if isinstance(model, InputError):
                    self._refuse(progress, model)
                elif model.status == "diverged":
                    progress.failure = model.status
                else:
                    progress.victim = Victim(divided[index], progress.case.config, model)
                    self._warnings += model.warnings

        tasks = [partial(train_on, setup, setup.train) for setup in divided]
        yield from run_tasks([partial(_or_refusal, t) for t in tasks], self._executor, on_trained)

    def _refuse(self, progress: Progress[ConfigT], error: InputError) -> None:
        progress.failure = "refused"
        self._refusals.append(str(error))

    def at_each_value(
        self, progress: Progress[ConfigT], attack: Callable[[Any, bool], Work[Outcome]]
    ) -> Work[None]:
        """Call `attack(value, is_shown)` for each value, starting with the one that is shown."""
        shown = self.values.index(self.shown)
        order = sorted(range(len(self.values)), key=lambda index: index != shown)
        tasks = [partial(_or_refusal, partial(attack, self.values[i], i == shown)) for i in order]

        def on_result(position: int, outcome: Outcome | InputError) -> None:
            if isinstance(outcome, InputError):
                self._refusals.append(str(outcome))
                outcome = Outcome({"status": "refused"})
            self.record(progress, order[position], outcome)

        return run_tasks(tasks, self._executor, on_result)

    def record(self, progress: Progress[ConfigT], index: int, outcome: Outcome) -> None:
        keys = {**progress.case.keys, f"attack.{self.key}": self.values[index]}
        progress.rows[index] = keys | dict.fromkeys(self.columns) | outcome.columns
        progress.detail = outcome.detail or progress.detail
        self._warnings += outcome.warnings

    def shown_row(self, curve: AttackCurve) -> Row:
        return next(row for row in curve.rows if row[f"attack.{self.key}"] == self.shown)

    def quote(self, curves: Sequence[AttackCurve], column: str) -> str:
        """A column at the value that is shown: "0.91", or "0.91 (ridge) and 0.85 (none)"."""
        scores = [format_score(self.shown_row(curve)[column]) for curve in curves]
        if len(self._progress) == 1:
            return scores[0]
        if len(curves) > MAX_QUOTED:
            values = [v for curve in curves if (v := self.shown_row(curve)[column]) is not None]
            return f"between {format_score(min(values))} and {format_score(max(values))}"
        *first, last = (f"{s} ({curve.label})" for s, curve in zip(scores, curves, strict=True))
        return " and ".join(filter(None, [", ".join(first), last]))

    def _report(self) -> AttackResult:
        curves = tuple(
            AttackCurve(each.case.label, [each.rows[i] for i in sorted(each.rows)], each.detail)
            for each in self._progress
        )
        rows = [row for curve in curves for row in curve.rows]
        every_key = dict.fromkeys(key for row in rows for key in row)
        rows = [every_key | row for row in rows]
        total = len(curves) * max(1, len(self.values))
        return AttackResult(
            self.kind,
            rows,
            len(rows),
            total,
            self._message(curves, rows, total),
            self.metric,
            distinct_warnings(self._refusals + self._warnings),
            {**self._grid, f"attack.{self.key}": self.values},
            key=f"attack.{self.key}",
            score=self.score,
            columns=self.columns,
            shown=self.shown,
            curves=curves,
        )

    def _message(self, curves: Sequence[AttackCurve], rows: Sequence[Row], total: int) -> str:
        if len(rows) < total:
            is_training = any(not (each.victim or each.failure) for each in self._progress)
            if is_training or not self.values:
                return "Training the model to attack."
            return progress_message(len(rows), total, "attacks")
        if scored := [curve for curve in curves if self.shown_row(curve)[self.score] is not None]:
            return self.conclusion(scored)
        if any(row["status"] == "diverged" for row in rows):
            return DIVERGED
        return self._refusals[0] if self._refusals else explain_missing_score(rows, self.metric)


def _or_refusal(task: Callable[[], Work[Any]]) -> Work[Any]:
    """A refusal at one value is part of the result."""
    try:
        return (yield from task())
    except InputError as error:
        return error

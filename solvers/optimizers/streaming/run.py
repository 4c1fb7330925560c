"""The training loop of a streamed run."""

from dataclasses import replace
from typing import Self

from ...common.data import Data
from ...common.formatting import number
from ...core.contract import Problem, Stepper, Termination
from ...core.settings import Settings
from ...runtime.pausing import Work, finish
from ...training.checks.findings import DataChecks
from ...training.history import History
from ...training.loop import Run
from ...training.model import Model
from ...training.streamed_history import StreamedHistory
from .descent import StreamedDescent
from .rows import RowStream

CHUNK_DETAIL = 5


class StreamedRun(Run):
    """A run whose `problem` is a sample of the training rows, and whose solver reads them all."""

    stepper: StreamedDescent
    history: StreamedHistory

    def __init__(
        self,
        stream: RowStream,
        settings: Settings,
        problem: Problem,
        validation: Data | None = None,
        *,
        history: bool = False,
        checks: DataChecks | None = None,
    ) -> None:
        self._stream = stream
        super().__init__(settings, problem, validation, history=history, checks=checks)

    @property
    def has_exact_objective(self) -> bool:
        """Whether the model's objective is that of every training row, and not of the sample."""
        is_latest = self.best_step in (None, self.steps)
        return bool(self.ending and self.stepper.evaluation and is_latest)

    def replay(self) -> Self:
        given = self._stream, self.settings, *self._given
        return type(self)(*given, history=self._recording, checks=self._checks)

    def snapshot(self) -> Model:
        model, evaluation = super().snapshot(), self.stepper.evaluation
        if evaluation and self.has_exact_objective:
            return replace(model, objective=evaluation.value)
        return model

    def _start_stepper(self) -> Stepper:
        return StreamedDescent(self._stream, self.problem, self._trained, self.settings)

    def _new_history(self, loss_name: str) -> History:
        return StreamedHistory(
            loss_name,
            chunks_per_epoch=self.stepper.plan.n_chunks,
            by_chunk=History(loss_name, CHUNK_DETAIL),
        )

    def _after_step(self) -> Work[None]:
        recorded, chunks = self.history.by_chunk, self.stepper.chunks_done
        is_due = not recorded.steps or chunks >= recorded.next_step(recorded.steps[-1])
        if is_due or chunks % self.history.chunks_per_epoch == 0:
            yield from self._record_chunk()
        yield from super()._after_step()

    def _record_chunk(self) -> Work[None]:
        recorded, chunks = self.history.by_chunk, self.stepper.chunks_done
        is_wanted = self._recording and self.history.chunks_per_epoch > 1
        if is_wanted and chunks not in recorded.steps[-1:]:
            yield from self._record_losses(recorded, chunks, self.stepper.snapshot())

    def _end(self, ending: Termination) -> None:
        """A run that ends within an epoch records where it stands, which may be its best."""
        finish(self._record_chunk())
        if self._patience and self.stepper.epochs_done > self.steps:
            finish(self._keep_if_best())
        super()._end(ending)

    def _steps_text(self) -> str:
        epochs = self.stepper.epochs_done
        return super()._steps_text() if epochs == self.steps else f"{number(epochs, 3)} epochs"

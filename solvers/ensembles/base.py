"""The base of every ensemble's stepper: a step adds one member, or one round of them."""

from abc import abstractmethod
from collections.abc import Sequence

from ..common.data import kernel_ready
from ..common.formatting import count
from ..core.contract import Diagnosis, Problem, Termination
from ..core.settings import Settings
from ..core.stepper import PausableStepper
from ..runtime.pausing import Work
from ..trees.samples import Samples
from .members import Estimator
from .memory import MemoryEstimate
from .training import MemberDivergedError, MemberTrainer


class EnsembleStepper(PausableStepper):
    def __init__(self, problem: Problem, settings: Settings, n_steps: int) -> None:
        super().__init__()
        self._problem, self._settings, self._n_steps = problem, settings, n_steps
        self._design, self._samples = kernel_ready(problem.design), Samples.of(problem)
        self._trainer = MemberTrainer(settings.seed)
        self._estimators: list[Estimator] = []
        self._estimator_weights: list[float] = []
        self._memory = MemoryEstimate(settings, n_steps)

    @abstractmethod
    def _add_member(self) -> Work[None]:
        """Train the next member and `_append` it, or set the ending."""

    def _step(self) -> Work[None]:
        try:
            yield from self._add_member()
        except MemberDivergedError as error:
            self.ending = Termination("diverged", str(error))
        if self.ending is None and self.steps == self._n_steps:
            self.ending = self._final_status()

    def _append(self, estimators: Sequence[Estimator], weight: float) -> None:
        self._memory.add(estimators)
        self._estimators += estimators
        self._estimator_weights += [weight] * len(estimators)
        self.steps += 1

    def _final_status(self) -> Termination:
        taken = count(self.steps, self._settings.steps.noun)
        return Termination("converged", f"Complete with {taken}.")

    def diagnose(self) -> Diagnosis | None:
        return self._trainer.diagnosis

    def warnings(self) -> Sequence[str]:
        return self._trainer.warnings()

"""Train a member of any model through the training loop, pausing as it does."""

from collections import Counter
from dataclasses import replace

import numpy as np

from ..core.capabilities import HasDiagnosis
from ..core.contract import Diagnosis, Problem
from ..core.settings import Settings
from ..runtime.pausing import Work
from ..training.loop import Run
from .members import FittedMember

MAX_WARNINGS = 3
PREDICTION_OPERATIONS = 20  # for each pair of a row to predict and a training row


class MemberDivergedError(Exception):
    """It ends the ensemble's run, with its message."""


class MemberTrainer:
    """Gives each member its own seed, and collects the members' warnings."""

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self._warnings: Counter[str] = Counter()
        self.diagnosis: Diagnosis | None = None
        """Why a member did not converge."""

    def train(self, settings: Settings, problem: Problem, index: int) -> Work[FittedMember]:
        name = settings.model_spec.name
        if problem.n_classes and problem.y.min() == problem.y.max():
            return FittedMember(settings, None, problem.y[:1].astype(np.int64), problem.n_classes)
        seed = int(np.random.SeedSequence([self.seed, index]).generate_state(1)[0])
        yield
        run = Run(replace(settings, seed=seed), replace(problem, warm=None))
        model = yield from run.work()
        if model.status == "diverged":
            raise MemberDivergedError(f"Member {index + 1} ({name}) diverged. {model.message}")
        self._warnings.update(f"{name}: {warning}" for warning in model.warnings)
        if model.status != "converged" and settings.stopping.tolerance:
            self._warnings[f"{name}: {model.message}"] += 1
            self.diagnosis = self.diagnosis or _diagnose_member(run, index)
        return FittedMember(settings, model.predictor, model.trained_classes, problem.n_classes)

    def warnings(self) -> list[str]:
        return [
            f"In {n_members:,} of the members, {warning}"
            for warning, n_members in self._warnings.most_common(MAX_WARNINGS)
        ]


def _diagnose_member(run: Run, index: int) -> Diagnosis | None:
    """Diagnose a member, keeping only the remedy's keys that it shares with the ensemble."""
    diagnosis = run.stepper.diagnose() if isinstance(run.stepper, HasDiagnosis) else None
    if diagnosis is None:
        return None
    remedy = {key: value for key, value in diagnosis.remedy.items() if key.startswith("features.")}
    name = run.settings.model_spec.name
    return Diagnosis(f"Member {index + 1} ({name}) did not converge. {diagnosis.message}", remedy)


def prediction_operations(problem: Problem, n_rows: int) -> float:
    """The work of predicting rows with a model that reads every training row, as kNN may."""
    return n_rows * (problem.design.size + PREDICTION_OPERATIONS * len(problem.y))

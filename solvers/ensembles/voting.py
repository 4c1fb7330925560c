"""Different kinds of learner, each trained on every row, with a vote among them."""

from collections.abc import Sequence

import numpy as np

from ..common.formatting import number
from ..core.capabilities import ExplanationSection
from ..core.contract import Prediction, Problem, Termination
from ..core.settings import Settings
from ..evaluation.metrics import loss
from ..trees.explanation import passage
from .growing import Growing, prior_of
from .members import label
from .predictors import Panel

SCORED_ROWS = 2000
"""Some voters predict slowly, so the training error is measured on at most this many rows."""


class VotingStepper(Growing):
    def __init__(self, problem: Problem, settings: Settings) -> None:
        super().__init__(problem, settings, len(settings.model["voters"]))
        self._soft = is_soft(settings)
        self._prior = prior_of(problem)
        self._loss = "error rate" if problem.n_classes else "MSE"
        rows = np.linspace(0, len(self._y) - 1, min(len(self._y), SCORED_ROWS)).astype(np.int64)
        self._scored = problem.take(rows)
        self._prediction: Prediction = self.snapshot().predict(self._scored.design)
        self._unsure: list[str] = []

    def _add_member(self) -> None:
        keys = self._settings.model
        voter = self._trainer.train(keys["voters"][self.steps], self._problem, self.steps)
        if isinstance(voter, Termination):
            self.ending = voter
            return
        if self._soft and voter.predict(self._design[:1]).probabilities is None:
            self._unsure.append(label(voter))
        self._keep([voter], keys["weights"][self.steps] if keys["weights"] else 1.0)

    def objective(self) -> float:
        self._prediction = self.snapshot().extend(self._scored.design, self._prediction)
        return loss(self._loss, self._scored.y, self._prediction)

    def snapshot(self) -> Panel:
        voters, says = tuple(self._voters), np.array(self._says)
        return Panel(voters, says, self._prior, self._problem.n_classes, soft=self._soft)

    def warnings(self) -> Sequence[str]:
        return [
            *super().warnings(),
            *(
                f"{name} gives no probabilities, so its vote counts as certain."
                for name in self._unsure
            ),
        ]

    def explain(self) -> Sequence[ExplanationSection]:
        if not self._problem.n_classes:
            formula = "ŷ = Σ wⱼ·hⱼ(x) / Σ wⱼ"
        else:
            term = "Pⱼ(k | x)" if self._soft else "[hⱼ(x) = k]"
            formula = f"ŷ = the class k with the largest Σ wⱼ·{term}"
        passages = [
            passage(
                "Objective", "Each voter hⱼ minimises its own; their mistakes may cancel.", formula
            ),
            passage("Update rule", "Each step trains the next voter on every row."),
        ]
        if self._voters:
            scored, lines = self._scored, []
            for voter, say in zip(self._voters, self._says, strict=True):
                own = number(loss(self._loss, scored.y, voter.predict(scored.design)))
                lines.append(f"{label(voter)}:  w = {number(say)},  training {self._loss} {own}")
            lines.append(f"together:  training {self._loss} {number(self.objective())}")
            passages.append(passage(f"Voter {self.steps}", *lines))
        return passages


def is_soft(settings: Settings) -> bool:
    return settings.task == "classification" and settings.model["vote"] == "soft"

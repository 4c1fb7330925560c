"""The membership study: how well an attacker tells the training rows from the held-out ones."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ...common.data import Data, Floats
from ...common.formatting import count
from ...evaluation.metrics import metric_name, roc_curve
from ...runtime.pausing import Work, in_background
from ...studies.execution import run_tasks
from ...studies.trial import evaluate, finite_or_none
from ...studies.trial_setup import concatenate
from ..confidence import row_losses
from ..config import MembershipConfig
from ..result import AttackCurve
from ..study import AttackStudy, Outcome, Progress
from ..victim import Victim, reseeded
from .inference import likelihood_ratios, shadow_membership, shadow_statistic, statistic

LOW_RATE = 0.01


@dataclass(frozen=True, eq=False)
class MembershipDetail:
    victim: Victim[MembershipConfig]
    member_losses: Floats
    other_losses: Floats
    """Of the held-out rows. A loss is the cross-entropy, or the squared error."""
    roc: Mapping[str, tuple[Floats, Floats]]
    """For each method that has finished, its false and its true positive rates."""


class MembershipStudy(AttackStudy[MembershipConfig]):
    kind, key = "membership", "method"

    @property
    def columns(self) -> tuple[str, ...]:
        return "auc", "tpr_at_1pct_fpr", f"train.{self.metric}", f"validation.{self.metric}"

    def default_values(self, victims: Sequence[Victim[MembershipConfig]]) -> Work[list[str]]:
        yield
        return ["loss", "shadow"]

    def usual_value(self) -> str:
        """The method that does best on the first model."""
        best = max(self.first_scores(), key=lambda row: row["auc"], default=None)
        return str(best["attack.method"] if best else self.values[0])

    def attack(
        self, progress: Progress[MembershipConfig], victim: Victim[MembershipConfig]
    ) -> Work[None]:
        pool, n_members = concatenate([victim.train, victim.held_out]), len(victim.train)
        is_member = np.arange(len(pool)) < n_members
        losses = yield from in_background(
            partial(row_losses, victim.model, pool.X, pool.y), math.inf
        )
        trial = yield from evaluate(victim.model, victim.train, {"validation": victim.held_out})
        of_model = {key: trial.scores[key] for key in self.columns[2:]}
        if privacy := victim.model.privacy:
            of_model["privacy_epsilon"] = finite_or_none(privacy.epsilon)
        detail = MembershipDetail(victim, losses[is_member], losses[~is_member], {})
        for index in sorted(range(len(self.values)), key=self.values.__getitem__):  # loss first
            method = self.values[index]
            scores = -losses if method == "loss" else (yield from self._by_shadows(victim, pool))
            rates = roc_curve(is_member, np.nan_to_num(scores))
            assert rates
            false_positive, true_positive = rates
            detail = replace(detail, roc={**detail.roc, method: rates})
            columns = {
                "auc": float(np.trapezoid(true_positive, false_positive)),
                "tpr_at_1pct_fpr": float(true_positive[false_positive <= LOW_RATE].max()),
                **of_model,
                "method": method,
                "status": victim.model.status,
            }
            self.record(progress, index, Outcome(columns, _few_others(victim.held_out), detail))

    def _by_shadows(self, victim: Victim[MembershipConfig], pool: Data) -> Work[Floats]:
        settings, n_shadows = victim.setup.settings, victim.config.shadows
        is_member = shadow_membership(n_shadows, len(pool), settings.seed)
        tasks = [
            partial(shadow_statistic, reseeded(settings, index + 1), pool, members)
            for index, members in enumerate(is_member)
        ]
        shadows = np.empty(is_member.shape)
        yield from run_tasks(tasks, self._executor, shadows.__setitem__)
        observed = yield from in_background(partial(statistic, victim.model, pool), math.inf)
        return likelihood_ratios(observed, shadows, is_member)

    def conclusion(self, curves: Sequence[AttackCurve]) -> str:
        cost = self.quote(curves, f"validation.{self.metric}")
        cost = f" The held-out {metric_name(self.metric)} is {cost}." * (len(curves) > 1)
        return (
            f"The {self.shown} attack has AUC {self.quote(curves, 'auc')}, where guessing has 0.5. "
            f"At 1% false positives its true positive rate is "
            f"{self.quote(curves, 'tpr_at_1pct_fpr')}.{cost}"
        )


def _few_others(held_out: Data) -> tuple[str, ...]:
    if len(held_out) >= 1 / LOW_RATE:
        return ()
    return (
        f"With {count(len(held_out), 'held-out row')}, 1% false positives means none at all, so "
        "that rate is rough. Hold out at least 100.",
    )

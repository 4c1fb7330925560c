"""The extraction study: how often a copy agrees with the model, against the number of queries."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

import numpy as np

from ...common.data import Data, Floats, spaced_rows
from ...common.errors import InputError
from ...common.formatting import count
from ...runtime.pausing import Work, in_background
from ...studies.trial_setup import TrialSetup
from ...training.model import Model
from ..config import ExtractionConfig
from ..features import FeatureSummary
from ..result import AttackCurve
from ..study import AttackStudy, Outcome, Progress
from ..victim import Victim
from .copies import answers_linearly, is_usable, retrain, solve_equations
from .queries import probes, random_queries

RETRAINING_QUERIES = (5, 10, 20, 50, 100, 200, 500, 1000, 2000)
MAX_CELLS = 50_000_000
MAX_WASTE = 20  # queries for each usable answer
TOLERANCE = 0.1  # of the target's standard deviation, within which two numbers agree


@dataclass(frozen=True, eq=False)
class ExtractionDetail:
    victim: Victim[ExtractionConfig]
    queries: Data
    """With the victim's predictions as their targets."""
    copy: Model


class ExtractionStudy(AttackStudy[ExtractionConfig]):
    kind, key = "extraction", "queries"
    columns = ("agreement", "method")

    def check(self, setup: TrialSetup, config: ExtractionConfig) -> None:
        _check_size(max(self.values, default=0), len(setup.train.columns))

    def default_values(self, victims: Sequence[Victim[ExtractionConfig]]) -> Work[list[int]]:
        values: set[int] = set()
        for victim in victims:
            enough = yield from in_background(partial(self._enough_for, victim), math.inf)
            spread = [*np.linspace(1, enough, 6).round().astype(int).tolist(), 2 * enough]
            values |= set(spread if enough else RETRAINING_QUERIES)
        return sorted(values)

    def usual_value(self) -> int:
        """The fewest queries that solve for the first model's weights, or else 200."""
        return (self._enough_for(self.victims[0]) if self.victims else 0) or 200

    @cached_property
    def _enough_for(self) -> Callable[[Victim[ExtractionConfig]], int]:
        return cache(_enough_queries)

    def attack(
        self, progress: Progress[ExtractionConfig], victim: Victim[ExtractionConfig]
    ) -> Work[None]:
        method = _choose_method(victim)
        if method == "equations":
            _check_size(max(self.values), len(victim.model.preprocessor.factors))
        X = yield from in_background(partial(_queries, victim, method, max(self.values)), math.inf)
        y = yield from victim.predict(victim.model, X)
        queries = replace(victim.train, X=X, y=y, sample_weight=None)
        truth = yield from victim.predict(victim.model, victim.held_out.X)
        yield from self.at_each_value(progress, partial(_copy, victim, method, queries, truth))

    def conclusion(self, curves: Sequence[AttackCurve]) -> str:
        how = "" if curves[0].detail.queries.n_classes else ", to within 0.1 sd,"
        queries, agreement = count(self.shown, "query"), self.quote(curves, "agreement")
        return f"After {queries}, the copy's agreement on held-out rows{how} is {agreement}."


def _check_size(n_queries: int, n_terms: int) -> None:
    if n_queries * n_terms > MAX_CELLS:
        raise InputError(
            f"{n_queries:,} queries of {n_terms:,} terms are over the limit of {MAX_CELLS:,} "
            "cells. Lower attack.queries."
        )


def _enough_queries(victim: Victim[ExtractionConfig]) -> int:
    """How many queries give one more usable answer than there are terms; 0 if none would do."""
    if victim.config.method == "retrain" or not _has_equations(victim):
        return 0
    needed = len(victim.model.preprocessor.factors) + 1
    most = min(MAX_WASTE * needed, max(needed, MAX_CELLS // (2 * needed)))
    for n_queries in (needed, most):
        counts = np.cumsum(is_usable(victim.model, _queries(victim, "equations", n_queries)))
        if counts[-1] >= needed:
            break
    return min(n_queries, 1 + int(counts.searchsorted(needed)))


def _saturated(victim: Model, queries: Floats) -> tuple[str, ...]:
    """A warning, if there would be enough equations but for the answers that tell nothing."""
    n_usable = int(is_usable(victim, queries).sum())
    if not n_usable <= len(victim.preprocessor.factors) < len(queries):
        return ()
    return (
        f"{len(queries) - n_usable:,} of {len(queries):,} answers had a probability that rounds to "
        "0, and gave no equation. Raise attack.queries.",
    )


def _has_equations(victim: Victim[ExtractionConfig]) -> bool:
    return answers_linearly(victim.model, victim.train.X[spaced_rows(len(victim.train), 50)])


def _choose_method(victim: Victim[ExtractionConfig]) -> str:
    asked, has_equations = victim.config.method, _has_equations(victim)
    if asked == "equations" and not has_equations:
        raise InputError(
            f"The answers of this {victim.model.settings.model_spec.name} model are not linear in "
            "its weights, so no equations give them. Set attack.method to retrain."
        )
    return asked if asked != "auto" else "equations" if has_equations else "retrain"


def _queries(victim: Victim[ExtractionConfig], method: str, n_queries: int) -> Floats:
    features = FeatureSummary.of(victim.train, image=victim.setup.image)
    queries = random_queries(victim.train, features, n_queries, victim.model.settings.seed)
    if method == "retrain":
        return queries
    return np.vstack([probes(victim.model.preprocessor, features), queries])[:n_queries]


def _copy(
    victim: Victim[ExtractionConfig],
    method: str,
    queries: Data,
    truth: Floats,
    n_queries: int,
    is_shown: bool,
) -> Work[Outcome]:
    queries = queries.take(np.arange(n_queries))
    if method == "equations":
        copy = yield from in_background(partial(solve_equations, victim.model, queries.X), math.inf)
    else:
        copy = yield from retrain(victim.model, queries)
    predicted = yield from victim.predict(copy, victim.held_out.X)
    tolerance = 0 if queries.n_classes else TOLERANCE * victim.train.y.std()
    agreement = np.average(
        np.abs(predicted - truth) <= tolerance, weights=victim.held_out.sample_weight
    )
    columns = {"agreement": float(agreement), "method": method, "status": copy.status}
    detail = ExtractionDetail(victim, queries, copy)
    warnings = _saturated(victim.model, queries.X) if method == "equations" else ()
    return Outcome(columns, warnings, detail if is_shown else None)

"""The evasion study: the accuracy on held-out rows against ε."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ...common.data import Data, Floats, spaced_rows, take_weights
from ...common.errors import InputError
from ...common.formatting import count, number
from ...common.norms import norm_name
from ...runtime.pausing import Result, Work, in_background
from ...studies.execution import run_tasks
from ...studies.trial_setup import TrialSetup
from ...training.checks.rows import random_rows
from ..config import EvasionConfig
from ..result import AttackCurve
from ..study import AttackStudy, Outcome, Progress
from ..victim import Victim, require_classes
from .attacker import EXACT_BLOCK_CELLS, SEARCHED_ROWS, Attacker, accuracy_at
from .epsilons import curve_epsilons, flipping_distance, spanning_epsilons, uneven_units
from .linear import is_linear
from .threat_model import Perturbations
from .tree import is_tree

SEARCH_BLOCK = 200
MAX_KEPT_CELLS = 200_000
METHOD_NAMES = {
    "fgsm": "FGSM",
    "pgd": "PGD",
    "query": "A query-only search",
    "transfer": "Transfer from a substitute",
}


@dataclass(frozen=True, eq=False)
class EvasionDetail:
    victim: Victim[EvasionConfig]
    attacker: Attacker
    epsilons: Floats
    accuracies: Floats
    """At each of `epsilons`, over the rows that have been attacked so far."""
    rows: Data
    """The first of those rows."""
    adversarial: Floats
    """For each of `rows`, the nearest input found that loses its class, or else the row itself."""
    distances: Floats
    """0 for a row that is wrong already, and infinite for one that the attack failed on."""


class EvasionStudy(AttackStudy[EvasionConfig]):
    kind, key = "evasion", "epsilon"
    columns = ("accuracy", "clean_accuracy", "method", "exact")

    def check(self, setup: TrialSetup, config: EvasionConfig) -> None:
        require_classes(setup.train, "Evasion")

    def default_values(self, victims: Sequence[Victim[EvasionConfig]]) -> Work[list[float]]:
        found: list[float] = []
        calls = [partial(_flipping_distance, victim) for victim in victims]
        yield from self._run(calls, lambda _, distance: found.append(distance))
        return spanning_epsilons(found)

    def usual_value(self) -> float:
        """The first ε at which the first model has lost half of its accuracy."""
        rows = self.first_scores()
        halved = [r["attack.epsilon"] for r in rows if r["accuracy"] <= r["clean_accuracy"] / 2]
        return float(min(filter(None, halved), default=max(self.values)))

    def attack(
        self, progress: Progress[EvasionConfig], victim: Victim[EvasionConfig]
    ) -> Work[None]:
        attacker = yield from in_background(partial(_attacker, victim), math.inf)
        rows = _attacked_rows(victim, self._all_are_quick)
        epsilons, warnings = curve_epsilons(self.values), _warnings(victim, len(rows))
        found = Perturbations(np.zeros_like(rows.X), np.full(len(rows), np.nan))
        length = EXACT_BLOCK_CELLS // rows.X.shape[1] if _is_quick(victim) else 0
        n_blocks = math.ceil(len(rows) / max(length, SEARCH_BLOCK))
        blocks = np.array_split(np.arange(len(rows)), n_blocks)

        def on_block(index: int, block: Perturbations) -> None:
            found.deltas[blocks[index]], found.distances[blocks[index]] = block
            progress.detail = _detail(victim, attacker, rows, found, epsilons)

        calls = [partial(attacker.attack, rows.X[b], rows.y[b], epsilons) for b in blocks]
        yield from self._run(calls, on_block)
        clean, *accuracies = accuracy_at([0, *self.values], found.distances, rows.sample_weight)
        for index, accuracy in enumerate(accuracies):
            columns = {"accuracy": float(accuracy), "clean_accuracy": float(clean)}
            about = {"method": attacker.method, "exact": attacker.is_exact, "rows": len(rows)}
            status = {"status": victim.model.status}
            self.record(progress, index, Outcome(columns | about | status, warnings))

    @cached_property
    def _all_are_quick(self) -> bool:
        return all(map(_is_quick, self.victims))

    def _run(
        self, calls: Sequence[Callable[[], Result]], on_result: Callable[[int, Result], None]
    ) -> Work[None]:
        tasks = [partial(in_background, call, math.inf) for call in calls]
        return run_tasks(tasks, self._executor, on_result)

    def conclusion(self, curves: Sequence[AttackCurve]) -> str:
        details: list[EvasionDetail] = [curve.detail for curve in curves]
        norms = {norm_name(detail.attacker.threat.norm) for detail in details}
        units = " sd" * all(detail.victim.config.units == "sd" for detail in details)
        radius = f"ε = {number(self.shown)}{units}" + f" in {min(norms)}" * (len(norms) == 1)
        if (n_rows := self.shown_row(curves[0])["rows"]) < len(details[0].victim.held_out):
            radius += f", on {count(n_rows, 'row')}"
        clean, attacked = (self.quote(curves, name) for name in ("clean_accuracy", "accuracy"))
        if len(curves) == 1:
            scores = f"At {radius}, accuracy goes from {clean} to {attacked}."
        else:
            scores = f"At {radius}, accuracy is {attacked}. With no attack it is {clean}."
        searches = {detail.attacker.method for detail in details} - {"exact"}
        if not searches:
            return f"{scores} This is exact."
        name = METHOD_NAMES[min(searches)] if len(searches) == 1 else "A search"
        bounded = "this is" if not any(d.attacker.is_exact for d in details) else "its figure is"
        return f"{scores} {name} can miss attacks, so {bounded} an upper bound."


def _detail(
    victim: Victim[EvasionConfig],
    attacker: Attacker,
    rows: Data,
    found: Perturbations,
    epsilons: Floats,
) -> EvasionDetail:
    done = np.flatnonzero(~np.isnan(found.distances))
    if attacker.method in ("exact", "query"):  # their distances do not depend on the ε tried
        epsilons = np.unique(np.linspace(epsilons, np.append(epsilons[1:], epsilons[-1]), 9))
    accuracies = accuracy_at(
        epsilons, found.distances[done], take_weights(rows.sample_weight, done)
    )
    kept = done[: max(SEARCH_BLOCK, MAX_KEPT_CELLS // rows.X.shape[1])]
    adversarial = attacker.threat.around(rows.X[kept], rows.y[kept]).perturbed(found.deltas[kept])
    return EvasionDetail(
        victim, attacker, epsilons, accuracies, rows.take(kept), adversarial, found.distances[kept]
    )


def _attacker(victim: Victim[EvasionConfig]) -> Attacker:
    return Attacker.of(victim.model, victim.train, victim.config, image=victim.setup.image)


def _flipping_distance(victim: Victim[EvasionConfig]) -> float:
    try:
        return flipping_distance(_attacker(victim), victim.held_out)
    except InputError:  # the study reports it when it attacks this victim
        return 0.0


def _is_quick(victim: Victim[EvasionConfig]) -> bool:
    """Whether the attack takes about as long as a few predictions, and so can have every row."""
    method, rows = victim.config.method, victim.train.X[spaced_rows(len(victim.train), 200)]
    if method in ("query", "transfer"):
        return False
    return is_tree(victim.model) or is_linear(victim.model, rows)


def _attacked_rows(victim: Victim[EvasionConfig], all_are_quick: bool) -> Data:
    """The held-out rows to attack. By default, every curve of a study has the same ones."""
    held_out, asked = victim.held_out, victim.config.rows
    limits = {"all": len(held_out), "auto": len(held_out) if all_are_quick else SEARCHED_ROWS}
    limit = limits[asked] if isinstance(asked, str) else asked
    return held_out if limit >= len(held_out) else held_out.take(random_rows(len(held_out), limit))


def _warnings(victim: Victim[EvasionConfig], n_rows: int) -> tuple[str, ...]:
    config, found = victim.config, []
    if n_rows < len(victim.held_out):
        found.append(
            f"The attack is on {n_rows:,} of the {len(victim.held_out):,} held-out rows. "
            "Set attack.rows to all for every one."
        )
    if config.units == "data" and not victim.setup.image:
        found += uneven_units(victim.train)
    return tuple(found)

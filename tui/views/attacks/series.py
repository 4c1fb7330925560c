"""An attack's curves as plain numbers, which can outlive the models and rows of their study."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from fitscope.solvers.attacks.result import AttackCurve, AttackResult
from fitscope.solvers.common.data import Floats
from fitscope.solvers.common.norms import norm_name
from fitscope.solvers.studies.result import Row as ResultRow

from ..study.axes import values_of


class Scale(NamedTuple):
    """What two curves must share to go on one chart."""

    kind: str
    score: str
    norm: str = ""
    units: str = ""


@dataclass(frozen=True, eq=False)
class Series:
    """The attack on one model."""

    label: str
    scale: Scale
    rows: Sequence[ResultRow]
    x: Floats
    y: Floats
    is_exact: bool = False
    roc: Mapping[str, tuple[Floats, Floats]] = field(default_factory=dict)


class EarlierAttack(NamedTuple):
    """The study of a pinned run, or of the previous one."""

    label: str
    """Its values of the settings that differ."""
    current_label: str
    """The current run's values of them."""
    series: Sequence[Series]


def series_of(result: AttackResult) -> list[Series]:
    """Return the curves that have something to draw."""
    return [_series(result, curve) for curve in result.curves if curve.rows or curve.detail]


def _series(result: AttackResult, curve: AttackCurve) -> Series:
    scale, detail, none = Scale(result.kind, result.score), curve.detail, np.zeros(0)
    if result.kind == "membership":
        return Series(curve.label, scale, curve.rows, none, none, roc=detail.roc if detail else {})
    if result.kind == "evasion" and detail:
        attacker, units = detail.attacker, detail.victim.config.units
        scale = scale._replace(norm=norm_name(attacker.threat.norm), units=units)
        x, y = detail.epsilons, detail.accuracies
        return Series(curve.label, scale, curve.rows, x, y, attacker.is_exact)
    x, y = (values_of(curve.rows, key) for key in (result.key, result.score))
    return Series(curve.label, scale, curve.rows, np.sort(x), y[np.argsort(x)])


def with_earlier(own: Sequence[Series], earlier: Sequence[EarlierAttack]) -> list[Series]:
    """Add the earlier curves that can be compared, and label each curve by how it differs."""
    scales = {series.scale for series in own}
    kept = [(run, each) for run in earlier for each in run.series if each.scale in scales]
    kept = [(run, each) for run, each in kept if not any(_repeats(each, now) for now in own)]
    if not kept:
        return list(own)
    labelled = [(kept[-1][0].current_label, each) for each in own]
    labelled += [(run.label, each) for run, each in kept]
    return [replace(s, label=", ".join(filter(None, (run, s.label)))) for run, s in labelled]


def _repeats(earlier: Series, current: Series) -> bool:
    """Return whether the earlier ROC curves are among the current ones: a method was added."""
    return bool(earlier.roc) and all(
        np.array_equal(rates, current.roc.get(method, ())) for method, rates in earlier.roc.items()
    )


def row_at(rows: Sequence[ResultRow], key: str, value: Any) -> ResultRow:
    """Return the row at a value of the key that the study varies, or an empty one."""
    return next((row for row in rows if row[key] == value), {})

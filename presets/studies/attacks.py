"""From an experiment, its runs and its grid to the models that an attack study attacks."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from functools import cache, partial
from typing import Any

from fitscope.solvers.attacks.backdoor.study import BackdoorStudy
from fitscope.solvers.attacks.config import CONFIGS
from fitscope.solvers.attacks.evasion.study import EvasionStudy
from fitscope.solvers.attacks.extraction.study import ExtractionStudy
from fitscope.solvers.attacks.membership.study import MembershipStudy
from fitscope.solvers.attacks.poisoning.study import PoisoningStudy
from fitscope.solvers.attacks.study import AttackStudy, Case
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.studies import Results, TrialSetup, Values
from fitscope.solvers.studies.compare import MAX_RUNS
from fitscope.solvers.studies.grid import check_size, grid_points, run_label

from ..attack_section import applicable, read_attack
from .defaults import GridLists
from .grids import check_grid
from .setup_factory import SetupFactory

STUDIES: dict[str, type[AttackStudy[Any]]] = {
    study.kind: study
    for study in (EvasionStudy, PoisoningStudy, BackdoorStudy, MembershipStudy, ExtractionStudy)
}
PREFIX = "attack."


def start_attack(
    kind: str,
    runs: Sequence[tuple[str, Values]],
    grid: GridLists,
    metric: str,
    factory: SetupFactory,
) -> tuple[Callable[[Executor | None], Results], list[str]]:
    """Return the function that starts the study, and notes for its warnings."""
    study, given = STUDIES[kind], factory.experiment.section("attack")
    swept = PREFIX + study.key
    if any(swept in values for _, values in runs):
        raise InputError(f"Every run is attacked at the same {swept}. Move it to study.grid.")
    if swept in grid:
        grid = grid | {swept: _read_values(kind, study.key, grid[swept])}
    others = {key: values for key, values in grid.items() if key != swept}
    points = grid_points(others)
    if (n_cases := len(points) * max(1, len(runs))) > MAX_RUNS:
        raise InputError(
            f"{n_cases:,} models are too many to attack; the limit is {MAX_RUNS}. Give fewer runs, "
            f"or fewer values to the keys other than {swept}."
        )
    check_size(n_cases * len(grid.get(swept, [None])))
    notes = check_grid(_of_model(others), factory, [_of_model(v) for _, v in runs] or [{}])

    setups: dict[str, Callable[[], TrialSetup]] = {}
    cases, varying = [], [key for key, values in others.items() if len(values) > 1]
    for point in points:
        for name, changes in runs or [("", {})]:
            values = {**changes, **point}
            model = _of_model(values)
            setup = setups.setdefault(repr(model), cache(partial(factory, model)))
            section = factory.experiment.with_values(values).section("attack")
            keys = {"run": name, **point} if runs else point
            config = read_attack(CONFIGS[kind], section)
            cases.append(Case(run_label(name, point, varying), keys, setup, config))

    named = {*given, *(key.removeprefix(PREFIX) for key in _attack_keys(grid, runs))}
    used = {parameter.name for case in cases for parameter in applicable(case.config)}
    notes += [f"attack.{key} has no effect on this {kind} study." for key in sorted(named - used)]
    return lambda executor: study(cases, grid, metric, executor).run(), notes


def _of_model(values: Values) -> dict[str, Any]:
    return {key: value for key, value in values.items() if not key.startswith(PREFIX)}


def _attack_keys(grid: GridLists, runs: Sequence[tuple[str, Values]]) -> list[str]:
    keys = [*grid, *(key for _, values in runs for key in values)]
    return [key for key in keys if key.startswith(PREFIX)]


def _read_values(kind: str, key: str, values: Sequence[Any]) -> list[Any]:
    """Check the values of the key that the study varies."""
    read = [getattr(read_attack(CONFIGS[kind], {key: value}), key) for value in values]
    if "auto" in read:
        raise InputError(f"The grid gives attack.{key} the value auto. List values, or remove it.")
    return list(dict.fromkeys(read))

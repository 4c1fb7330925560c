"""From an experiment to a checked study that is ready to run."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from fitscope.solvers import studies
from fitscope.solvers.attacks.config import CONFIGS as ATTACKS
from fitscope.solvers.common.errors import InputError, unknown
from fitscope.solvers.common.parameters import Section, read_section
from fitscope.solvers.core.settings import Settings
from fitscope.solvers.runtime.threads import thread_count
from fitscope.solvers.studies import Grid, Results, Values
from fitscope.solvers.studies.checks import check_rows
from fitscope.solvers.studies.compare import MAX_RUNS
from fitscope.solvers.studies.grid import (
    check_size,
    grid_points,
    is_number,
    run_label,
    varying_keys,
)
from fitscope.solvers.training.checks.findings import Findings

from ..experiment import Experiment, flatten
from .defaults import ALPHA, GridLists, default_alphas, default_grid, default_runs, penalty_for_path
from .grids import check_grid, read_grid
from .keys import EVERY_KIND, STUDY, study_parameters
from .metric_choice import choose_metric
from .setup_factory import SetupFactory, distinct_models

MAX_JOBS = 256
MAX_PATHS = 4
PATH_ALPHAS = 40

Start = Callable[[Executor | None], Results]


@dataclass(frozen=True)
class Study:
    """A checked study that is ready to run. Get one from `plan`.

    Attributes:
        kind: The kind of study, such as "cv" or "search".
        experiment: The experiment, with only those [study] keys that this kind uses.
        warnings: Keys that have no effect, faults of the rows, and choices made by default.
        models: For a search, the settings of each kind of model that may win.
    """

    kind: str
    experiment: Experiment
    warnings: tuple[str, ...]
    _start: Start
    _findings: Findings
    models: tuple[Settings, ...] = ()

    def run(self, executor: Executor | None = None) -> Results:
        """Run the study, yielding a more complete `StudyResult` about ten times a second.

        Args:
            executor: Runs the fits in parallel. By default they run on the caller's thread.

        Returns:
            A generator whose last result is complete. Closing it cancels the study.

        Example:
            >>> from concurrent.futures import ThreadPoolExecutor
            >>> from fitscope.presets.files import load_preset
            >>> with ThreadPoolExecutor(2) as executor:
            ...     *_, result = plan(load_preset("find-alpha")).run(executor)
            >>> list(result.winner)
            ['regularizer.alpha']
        """
        with closing(self._start(executor)) as results:
            for result in results:
                of_fits = self._findings.beyond(result.warnings)
                yield replace(result, warnings=(*self.warnings, *of_fits))


@contextmanager
def executor_for(jobs: int | None) -> Iterator[Executor | None]:
    """Provide a pool of `jobs` threads, by default one for each core, or None for one job.

    Threads are enough, since the kernels release the GIL.
    """
    jobs = min(jobs or thread_count(), MAX_JOBS)
    executor = ThreadPoolExecutor(jobs, "fitscope-study") if jobs > 1 else None
    try:
        yield executor
    finally:
        if executor:
            executor.shutdown(wait=False, cancel_futures=True)


def plan(experiment: Experiment, kind: str | None = None) -> Study:
    """Load an experiment's rows and check its study, without fitting anything.

    Args:
        experiment: What to study, as `load_preset` returns it.
        kind: "cv", "search", "learning-curve", "validation-curve", "bias-variance", "path",
            "compare" or "importance"; or an attack: "evasion", "poisoning", "backdoor",
            "membership" or "extraction". The default is the experiment's own `study.kind`.

    Returns:
        The study, which its `run` method starts.

    Raises:
        ValueError: The experiment is bad or too large. The message gives the cause and the remedy.

    Example:
        >>> from fitscope.presets.files import load_preset
        >>> study = plan(load_preset("find-alpha"), "cv")
        >>> *_, result = study.run()
        >>> study.kind, len(result.rows)
        ('cv', 5)
    """
    given = experiment.section("study")
    section = read_section("study", STUDY, given)
    if kind is None and "kind" not in given:
        kinds = ", ".join(EVERY_KIND)
        raise InputError(f"The study has no kind. Set study.kind to one of: {kinds}.")
    if kind is not None and kind.lower() not in EVERY_KIND:
        raise unknown("study", kind, EVERY_KIND)
    kind = section["kind"] if kind is None else kind.lower()
    overridden = "kind" in given and kind != section["kind"]

    if (changed := experiment.for_study(kind)) is not experiment:
        return plan(changed)

    section = read_section("study", study_parameters(kind), given)
    factory = SetupFactory(experiment)
    used = {p.name for p in STUDY if p.name in given and p.applies({"study.kind": kind})}
    grid = read_grid(section["grid"], factory) if "grid" in used else {}
    if overridden and (_grid_problem(kind, grid) or (kind == "path" and ALPHA not in grid)):
        grid, used = {}, used - {"grid"}
    elif problem := _grid_problem(kind, grid):
        raise InputError(problem)
    if "folds" not in given:
        section["folds"] = max(2, min(section["folds"], len(factory.base.train) // 2))

    runs = [_read_run(table) for table in section["runs"] if "runs" in used]
    if kind == "compare":
        runs = runs or ([("", {})] if grid else default_runs(factory))
    candidates = _candidates(grid, runs)
    metric, unranked = choose_metric(section["metric"], factory, candidates)
    start, notes = _start(kind, section | {"metric": metric, "runs": runs}, grid, factory)
    start(None).close()  # a study checks its size before it begins
    varies_model = any(key.startswith(("data.", "model.name", "regularizer.")) for key in grid)
    one_model = kind not in ("path", "compare") and not varies_model
    findings = check_rows(kind, factory.base, section["folds"], one_model=one_model)
    unused = [f"study.{key} does not apply to this {kind} study." for key in given.keys() - used]
    if kind == "cv" and "grid" in given and not overridden:
        notes.append("To cross-validate each point of a grid, run a search.")
    kept = {key: section[key] for key in given if key in used} | {"kind": kind}
    described = Experiment({**experiment.tables, "study": kept})
    warnings = (*sorted(unused), *findings.warnings, *notes, *unranked)
    may_win = distinct_models(candidates) if kind == "search" else []
    models = tuple(factory.settings(values) for values in may_win if factory.accepts(values))
    return Study(kind, described, warnings, start, findings, models)


def _candidates(grid: Grid, runs: Sequence[tuple[str, Values]]) -> list[Values]:
    """List the keys that each fitted model changes, apart from those of an attack on it."""
    points = grid_points({k: values for k, values in grid.items() if not k.startswith("attack.")})
    check_size(len(points) * len(runs))
    return [{**values, **point} for point in points for _, values in runs or [("", {})]]


def _start(
    kind: str, section: Section, grid: GridLists, factory: SetupFactory
) -> tuple[Start, list[str]]:
    """Return the function that starts this kind of study, and notes for its warnings."""
    folds, metric, runs = section["folds"], section["metric"], section["runs"]
    if kind in ATTACKS:
        from .attacks import start_attack  # slow to import

        return start_attack(kind, runs, grid, metric, factory)
    if kind == "cv":
        return partial(studies.cross_validate, factory, metric, folds), []
    if kind == "learning-curve":
        return partial(studies.learning_curve, factory, metric, folds, section["sizes"]), []
    if kind == "importance":
        return partial(studies.importance, factory, metric, section["repeats"], section["rows"]), []
    if kind == "path":
        return _path(grid, metric, factory)
    if kind == "compare":
        notes = check_grid(grid, factory, [values for _, values in runs])
        by = _default_axis(runs, grid, factory) if section["by"] == "auto" else section["by"]
        return lambda _: studies.compare(factory, runs, grid, metric, by), notes

    grid = grid or default_grid(kind, factory)
    notes = check_grid(grid, factory)
    if kind == "bias-variance":
        return partial(studies.bias_variance, factory, grid, section["repeats"]), notes
    study = studies.search if kind == "search" else studies.validation_curve
    return partial(study, factory, grid, metric, folds), notes


def _grid_problem(kind: str, grid: Grid) -> str | None:
    """Say why this kind of study cannot use the grid, or return None if it can."""
    keys = varying_keys(grid)
    if kind in ("validation-curve", "bias-variance") and len(keys) > 1:
        return f"A {kind} study varies one key, not {len(keys)}. Keep one, or run a search."
    if kind == "path":
        others = [key for key in keys if key != _path_key(grid) and len(grid[key]) > 1]
        if len(others) > 1 or any(len(grid[key]) > MAX_PATHS for key in others):
            return (
                f"A path varies {ALPHA}, and at most one other key over at most {MAX_PATHS} "
                f"values. Shorten or remove {others[-1]}, or run a search."
            )
    return None


def _path_key(grid: Grid) -> str:
    """Return the key that a path follows: α, or a linear SVM's C."""
    return "model.C" if list(grid) == ["model.C"] else ALPHA


def _path(grid: GridLists, metric: str, factory: SetupFactory) -> tuple[Start, list[str]]:
    path_key = _path_key(grid)
    chosen = path_key != ALPHA or "regularizer.name" in grid
    changes, notes = ({}, []) if chosen else penalty_for_path(factory)
    others = {key: values for key, values in grid.items() if key != path_key}
    check_grid(others | {path_key: grid.get(path_key, [1.0])}, factory, [changes])
    first = {**changes, **{key: values[0] for key, values in others.items()}}
    values = grid.get(path_key) or default_alphas(factory, first, PATH_ALPHAS)
    if not all(map(is_number, values)):
        raise InputError(f"A path needs numbers for {path_key}. Write them without quotes.")
    # From the strongest penalty down, each fit starts close to its solution.
    grid = others | {path_key: sorted(values, reverse=path_key == ALPHA)}

    def start(_: Executor | None) -> Results:
        return _with_changes(
            studies.path(lambda v: factory({**changes, **v}), grid, metric), changes
        )

    return start, notes


def _with_changes(results: Results, changes: Values) -> Results:
    """Add to the winner the keys that the study changed by default."""
    with closing(results):
        for result in results:
            yield replace(result, winner=result.winner and {**changes, **result.winner})


def _default_axis(runs: list[tuple[str, Values]], grid: Grid, factory: SetupFactory) -> str:
    """Choose what a comparison plots: by steps if the runs share an iterative model."""
    if {"data.rows", "data.columns"} & set(varying_keys(grid)):
        return "seconds"
    each = _candidates(grid, runs)[:MAX_RUNS]
    settings = [factory.settings(values) for values in each if factory.accepts(values)]
    one_model = len({entry.model_spec.name for entry in settings}) == 1
    return "steps" if one_model and any(entry.steps.iterative for entry in settings) else "score"


def _read_run(table: Mapping[str, Any]) -> tuple[str, Values]:
    values = flatten(table)
    label = values.pop("label", None) or run_label("", values, values) or "as it is"
    return str(label), values

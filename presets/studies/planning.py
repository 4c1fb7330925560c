"""From an experiment to a checked study that is ready to run."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from fitscope.solvers import studies
from fitscope.solvers.common.errors import InputError, unknown
from fitscope.solvers.common.parameters import Section, read_section
from fitscope.solvers.runtime.threads import thread_count
from fitscope.solvers.studies import Grid, Results, Values
from fitscope.solvers.studies.compare import MAX_RUNS
from fitscope.solvers.studies.setup import is_number, points, run_label, varying_keys
from fitscope.solvers.studies.trial import metrics_of

from ..experiment import Experiment, flatten
from .defaults import ALPHA, Lists, alphas, default_grid, default_runs, penalty_for_a_path
from .grids import check_grid, read_grid
from .keys import KINDS, STUDY
from .setup_factory import Builder

MOST_JOBS = 256
MOST_PATHS = 4
PATH_ALPHAS = 40

Start = Callable[[Executor | None], Results]


@dataclass(frozen=True)
class Study:
    kind: str
    experiment: Experiment
    """With the [study] keys that this kind uses, so that it describes this very study."""
    warnings: tuple[str, ...]
    _start: Start

    def run(self, executor: Executor | None = None) -> Results:
        """Ever more complete results, about ten a second. Close it to cancel."""
        with closing(self._start(executor)) as results:
            for result in results:
                yield replace(result, warnings=(*self.warnings, *result.warnings))


@contextmanager
def executor_for(jobs: int | None) -> Iterator[Executor | None]:
    """Threads, since the kernels release the GIL: one a core by default, and none for one job."""
    jobs = min(jobs or thread_count(), MOST_JOBS)
    executor = ThreadPoolExecutor(jobs, "fitscope-study") if jobs > 1 else None
    try:
        yield executor
    finally:
        if executor:
            executor.shutdown(wait=False, cancel_futures=True)


def plan(experiment: Experiment, kind: str | None = None) -> Study:
    """Load the rows and check everything. `kind` stands in for the experiment's own."""
    given = experiment.section("study")
    section = read_section("study", STUDY, given)
    if kind is None and "kind" not in given:
        raise InputError(f"The study has no kind. Set study.kind to one of: {', '.join(KINDS)}.")
    if kind is not None and kind.lower() not in KINDS:
        raise unknown("study", kind, KINDS)
    kind = section["kind"] if kind is None else kind.lower()
    borrowed = "kind" in given and kind != section["kind"]

    builder = Builder(experiment)
    used = {p.name for p in STUDY if p.name in given and p.applies({"study.kind": kind})}
    grid = read_grid(section["grid"], builder) if "grid" in used else {}
    if borrowed and (_misfit(kind, grid) or (kind == "path" and ALPHA not in grid)):
        grid, used = {}, used - {"grid"}
    elif misfit := _misfit(kind, grid):
        raise InputError(misfit)
    if "folds" not in given:
        section["folds"] = max(2, min(section["folds"], len(builder.base.train) // 2))

    start, notes = _start(kind, section, grid, builder)
    start(None).close()  # a study checks its size before it begins
    idle = [f"study.{key} does not apply to this {kind} study." for key in given.keys() - used]
    kept = {key: section[key] for key in given if key in used} | {"kind": kind}
    described = Experiment({**experiment.tables, "study": kept})
    return Study(kind, described, (*sorted(idle), *notes), start)


def _start(kind: str, section: Section, grid: Lists, builder: Builder) -> tuple[Start, list[str]]:
    folds, metric = section["folds"], _metric(section["metric"], builder)
    if kind == "cv":
        return partial(studies.cross_validate, builder, metric, folds), []
    if kind == "learning-curve":
        return partial(studies.learning_curve, builder, metric, folds, section["sizes"]), []
    if kind == "path":
        return _path(grid, metric, builder)
    if kind == "compare":
        runs = [_run(table) for table in section["runs"]]
        runs = runs or ([("", {})] if grid else default_runs(builder))
        notes = check_grid(grid, builder, [values for _, values in runs])
        by = _contest(runs, grid, builder) if section["by"] == "auto" else section["by"]
        return lambda _: studies.compare(builder, runs, grid, metric, by), notes

    grid = grid or default_grid(kind, builder)
    notes = check_grid(grid, builder)
    if kind == "bias-variance":
        return partial(studies.bias_variance, builder, grid, section["repeats"]), notes
    study = studies.search if kind == "search" else studies.validation_curve
    return partial(study, builder, grid, metric, folds), notes


def _misfit(kind: str, grid: Grid) -> str | None:
    """Why this kind of study cannot use the grid."""
    keys = varying_keys(grid)
    if kind in ("validation-curve", "bias-variance") and len(keys) > 1:
        return f"A {kind} study varies one key, not {len(keys)}. Keep one, or run a search."
    if kind == "path":
        others = [key for key in keys if key != _along(grid) and len(grid[key]) > 1]
        if len(others) > 1 or any(len(grid[key]) > MOST_PATHS for key in others):
            return (
                f"A path varies {ALPHA}, and at most one other key over at most {MOST_PATHS} "
                f"values. Shorten or remove {others[-1]}, or run a search."
            )
    return None


def _along(grid: Grid) -> str:
    """A linear SVM's C is a penalty too."""
    return "model.C" if list(grid) == ["model.C"] else ALPHA


def _path(grid: Lists, metric: str, builder: Builder) -> tuple[Start, list[str]]:
    along = _along(grid)
    chosen = along != ALPHA or "regularizer.name" in grid
    changes, notes = ({}, []) if chosen else penalty_for_a_path(builder)
    others = {key: values for key, values in grid.items() if key != along}
    check_grid(others | {along: grid.get(along, [1.0])}, builder, [changes])
    first = {**changes, **{key: values[0] for key, values in others.items()}}
    values = grid.get(along) or alphas(builder, first, PATH_ALPHAS)
    if not all(map(is_number, values)):
        raise InputError(f"A path needs numbers for {along}. Write them without quotes.")
    # From the strongest penalty down, each fit starts close to its answer.
    grid = others | {along: sorted(values, reverse=along == ALPHA)}

    def start(_: Executor | None) -> Results:
        return _with_changes(
            studies.path(lambda v: builder({**changes, **v}), grid, metric), changes
        )

    return start, notes


def _with_changes(results: Results, changes: Values) -> Results:
    """The winner must bring along what the study itself changed."""
    with closing(results):
        for result in results:
            yield replace(result, winner=result.winner and {**changes, **result.winner})


def _contest(runs: list[tuple[str, Values]], grid: Grid, builder: Builder) -> str:
    """Runs can race if they share a model, and at least one of them takes steps."""
    if {"data.rows", "data.columns"} & set(varying_keys(grid)):
        return "seconds"
    each = [{**values, **point} for point in points(grid) for _, values in runs][:MAX_RUNS]
    settings = [builder.settings(values) for values in each if builder.accepts(values)]
    one_model = len({entry.model["name"] for entry in settings}) == 1
    return "steps" if one_model and any(entry.steps.iterative for entry in settings) else "score"


def _run(table: Mapping[str, Any]) -> tuple[str, Values]:
    values = flatten(table)
    label = values.pop("label", None) or run_label("", values, values) or "as it is"
    return str(label), values


def _metric(name: str, builder: Builder) -> str:
    rows = builder.base.train
    offered = metrics_of(rows.n_classes)
    if name not in ("auto", *offered):
        raise InputError(
            f"The metric {name} is not for {rows.task}. Choose from: {', '.join(offered)}."
        )
    return offered[0] if name == "auto" else name

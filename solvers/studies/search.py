"""Cross-validation at every point of a grid, on the training rows alone."""

from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from typing import Any

from ..common.errors import InputError
from ..common.formatting import count
from ..evaluation.metrics import metric_name
from ..runtime.pausing import Work
from ..training.model import Model
from .execution import report_progress
from .folds import CrossValidationGrid, Folds, count_folds
from .grid import Grid, Values, format_values, grid_points, is_number, varying_keys
from .result import Results, StudyResult, progress_message
from .scores import (
    best_row,
    convergence_remark,
    describe_score,
    explain_missing_score,
    format_score,
)
from .trial import evaluate, fit_model
from .trial_setup import Build, TrialSetup


def validation_curve(
    build: Build, grid: Grid, metric: str, folds: Folds = 5, executor: Executor | None = None
) -> Results:
    """Cross-validate each value of a key, for its training and validation scores."""
    grid_search = _GridSearch("validation-curve", build, grid, metric, folds)
    return report_progress(grid_search.cv.run(executor), grid_search.report)


def search(
    build: Build, grid: Grid, metric: str, folds: Folds = 5, executor: Executor | None = None
) -> Results:
    """Find the best point, refit it on all training rows, and score it on the held-out ones."""
    build = partial(_with_held_out, build)
    grid_search = _GridSearch("search", build, grid, metric, folds)
    refit: list[tuple[Model | None, dict[str, Any]]] = []

    def work() -> Work[None]:
        yield from grid_search.cv.run(executor)
        winner = grid_search.report().winner
        refit.append((None, {}) if winner is None else (yield from _refit(build(winner), metric)))

    def report() -> StudyResult:
        result = grid_search.report()
        result = replace(result, total=result.total + 1, done=result.done + len(refit))
        if not refit:
            return replace(result, winner=None, message=progress_message(result.done, result.total))
        model, summary = refit[0]
        message = result.message + _describe_refit(summary, metric)
        return replace(result, summary=summary, message=message, model=model)

    return report_progress(work(), report)


class _GridSearch:
    def __init__(self, kind: str, build: Build, grid: Grid, metric: str, folds: Folds) -> None:
        self._kind, self._grid, self._metric = kind, grid, metric
        self._points = grid_points(grid)
        rows = _first_setup(build, self._points).train
        candidates = [(values, None) for values in self._points]
        self.cv = CrossValidationGrid(
            build, candidates, count_folds(folds, len(rows)), metric, rows.target
        )

    def report(self) -> StudyResult:
        cv, grid, metric = self.cv, self._grid, self._metric
        rows = [self._points[index] | row for index, row in sorted(cv.means.items())]
        done, best, winner = len(cv.trials), best_row(rows, metric), None
        if done < cv.total:
            message = progress_message(done, cv.total)
        elif best is None:
            message = explain_missing_score(rows, metric)
        else:
            winner, row = self._points[best], rows[best]
            message = (
                f"The best is {format_values(winner)}, with a cross-validated "
                f"{metric_name(metric)} of {describe_score(row, metric)}."
                + _edge_remark(winner, grid)
                + (convergence_remark(row) if row["status"] == "stalled" else "")
            )
        return StudyResult(
            self._kind, rows, done, cv.total, message, metric, cv.warnings, grid, winner, best
        )


def _first_setup(build: Build, candidates: list[dict[str, Any]]) -> TrialSetup:
    """Return the setup of the first candidate that is not refused."""
    for values in candidates[:-1]:
        try:
            return build(values)
        except InputError:
            continue
    return build(candidates[-1])


def _edge_remark(winner: Values, grid: Grid) -> str:
    """Point out a winner at the end of a key's range, as a better value may lie beyond."""
    for key in varying_keys(grid):
        values = grid[key]
        # A whole number often has nowhere further to go, as with degree 1.
        if len(values) > 2 and all(map(is_number, values)):
            lowest = winner[key] == min(values) and not float(winner[key]).is_integer()
            if lowest or winner[key] == max(values):
                return f" That is the {'lowest' if lowest else 'highest'} {key} tried."
    return ""


def _with_held_out(build: Build, values: Values) -> TrialSetup:
    return build(values).with_held_out()


def _refit(setup: TrialSetup, metric: str) -> Work[tuple[Model, dict[str, Any]]]:
    model = yield from fit_model(setup.settings, setup.train)
    held_out = {"validation": setup.validation, "test": setup.test}
    trial = yield from evaluate(model, setup.train, held_out, metric)
    sets = {"train": setup.train, **held_out}
    sizes = {f"{name}.rows": len(rows) for name, rows in sets.items() if rows}
    return model, sizes | trial.scores | {"status": trial.status}


def _describe_refit(refit: dict[str, Any], metric: str) -> str:
    if refit.get("status") == "diverged":
        return " Refitted on all training rows, it diverged."
    scores = [
        f"{format_score(refit[f'{name}.{metric}'])} on "
        f"{count(refit[f'{name}.rows'], f'{name} row')}"
        for name in ("validation", "test")
        if f"{name}.rows" in refit
    ]
    return (
        f" Refitted, it scores {' and '.join(scores)} that the search never saw." if scores else ""
    )

"""Cross-validation at every point of a grid, on the training rows alone."""

from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from typing import Any

from ..common.errors import InputError
from ..common.formatting import count
from ..evaluation.metrics import metric_name
from ..runtime.pausing import Work
from .execution import reports
from .folds import Folds, Sweep, count_folds
from .result import Results, StudyResult, unfinished
from .setup import Build, Grid, Setup, Values, describe, is_number, points, varying_keys
from .trial import best_row, fitted, judged, told, why_no_score


def validation_curve(
    build: Build, grid: Grid, metric: str, folds: Folds = 5, executor: Executor | None = None
) -> Results:
    """Training and validation scores at each value of a key."""
    tuning = _Tuning("validation-curve", build, grid, metric, folds)
    return reports(tuning.sweep.run(executor), tuning.report)


def search(
    build: Build, grid: Grid, metric: str, folds: Folds = 5, executor: Executor | None = None
) -> Results:
    """Find the best point, refit it on all training rows, and score it on the held-out ones."""
    build = partial(_with_held_out, build)
    tuning = _Tuning("search", build, grid, metric, folds)
    final: list[dict[str, Any]] = []

    def work() -> Work[None]:
        yield from tuning.sweep.run(executor)
        winner = tuning.report().winner
        final.append({} if winner is None else (yield from _refit(build(winner))))

    def report() -> StudyResult:
        result = tuning.report()
        result = replace(result, total=result.total + 1, done=result.done + len(final))
        if not final:
            return replace(result, winner=None, message=unfinished(result.done, result.total))
        return replace(result, summary=final[0], message=result.message + _told(final[0], metric))

    return reports(work(), report)


class _Tuning:
    def __init__(self, kind: str, build: Build, grid: Grid, metric: str, folds: Folds) -> None:
        self._kind, self._grid, self._metric = kind, grid, metric
        self._points = points(grid)
        rows = _first_setup(build, self._points).train
        candidates = [(values, None) for values in self._points]
        self.sweep = Sweep(build, candidates, count_folds(folds, len(rows)), metric, rows.n_classes)

    def report(self) -> StudyResult:
        sweep, grid, metric = self.sweep, self._grid, self._metric
        rows = [self._points[index] | row for index, row in sorted(sweep.means.items())]
        done, best, winner = len(sweep.trials), best_row(rows, metric), None
        if done < sweep.total:
            message = unfinished(done, sweep.total)
        elif best is None:
            message = why_no_score(rows, metric)
        else:
            winner, row = self._points[best], rows[best]
            message = (
                f"The best is {describe(winner)}, with a cross-validated {metric_name(metric)} of "
                f"{told(row[f'validation.{metric}'])} ± {told(row['spread'])}."
                + _at_the_edge(winner, grid)
            )
        return StudyResult(
            self._kind, rows, done, sweep.total, message, metric, sweep.warnings, grid, winner, best
        )


def _first_setup(build: Build, candidates: list[dict[str, Any]]) -> Setup:
    for values in candidates[:-1]:
        try:
            return build(values)
        except InputError:
            continue
    return build(candidates[-1])


def _at_the_edge(winner: Values, grid: Grid) -> str:
    for key in varying_keys(grid):
        values = grid[key]
        # A whole number often has nowhere further to go, as with degree 1.
        if len(values) > 2 and all(map(is_number, values)):
            lowest = winner[key] == min(values) and not float(winner[key]).is_integer()
            if lowest or winner[key] == max(values):
                return f" That is the {'lowest' if lowest else 'highest'} {key} tried."
    return ""


def _with_held_out(build: Build, values: Values) -> Setup:
    return build(values).with_held_out()


def _refit(setup: Setup) -> Work[dict[str, Any]]:
    model = yield from fitted(setup.settings, setup.train)
    sets = {"train": setup.train, "validation": setup.validation, "test": setup.test}
    trial = yield from judged(model, sets)
    sizes = {f"{name}.rows": len(rows) for name, rows in sets.items() if rows}
    return sizes | trial.scores | {"status": trial.status}


def _told(final: dict[str, Any], metric: str) -> str:
    if final.get("status") == "diverged":
        return " Refitted on all training rows, it diverged."
    scores = [
        f"{told(final[f'{name}.{metric}'])} on {count(final[f'{name}.rows'], f'{name} row')}"
        for name in ("validation", "test")
        if f"{name}.rows" in final
    ]
    return (
        f" Refitted, it scores {' and '.join(scores)} that the search never saw." if scores else ""
    )

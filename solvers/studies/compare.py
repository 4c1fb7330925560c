"""Several runs on the same split, with their curves, scores and cost."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace

from ..common.errors import InputError
from ..common.formatting import number
from ..evaluation.metrics import metric_name
from ..runtime.pausing import Work
from ..training.history import History
from ..training.loop import Run
from ..training.problem import make_problem
from .execution import reports
from .result import Results, Row, StudyResult, first_warnings, unfinished
from .setup import Build, Grid, Values, points, run_label, varying_keys
from .trial import (
    Trial,
    best_row,
    finished,
    judged,
    raise_if_all_refused,
    refused,
    told,
    why_no_score,
)

MAX_RUNS = 200


def compare(
    build: Build, runs: Sequence[tuple[str, Values]], grid: Grid, metric: str, by: str = "steps"
) -> Results:
    """Each labelled run at each point of the grid, exactly as it would go alone.

    The runs are timed, so they take turns here instead of sharing an executor. `by` tells a plot
    what to show them by: "steps", "seconds" or "score".
    """
    entrants = [(label, point, values) for point in points(grid) for label, values in runs]
    if len(entrants) > MAX_RUNS:
        raise InputError(
            f"{len(entrants):,} runs are too many to compare; the limit is {MAX_RUNS}. "
            "Give fewer, or use a search."
        )
    labels = [run_label(label, point, varying_keys(grid)) for label, point, _ in entrants]
    rows: list[Row] = []
    trials: list[Trial] = []
    histories: list[History] = []
    targets: set[int] = set()  # scores can be ranked only if all runs had the same rows

    def work() -> Work[None]:
        rehearsed = set()
        for (_, point, values), label in zip(entrants, labels, strict=True):
            cost: Row = {"steps": None, "step": None, "seconds": None}
            try:
                setup = build({**values, **point})
                problem = make_problem(setup.settings, setup.train)
                solver = setup.settings.model["name"], setup.settings.optimizer["name"]
                if solver not in rehearsed:  # a first call loads libraries, which is not its cost
                    rehearsed.add(solver)
                    Run(setup.settings, problem, setup.validation).advance(1)
                    yield
                run = Run(setup.settings, problem, setup.validation, history=True)
            except InputError as error:
                histories.append(History(""))
                trial = refused(error)
            else:
                histories.append(run.history)
                targets.add(hash(setup.train.y.tobytes()))
                model = yield from finished(run)
                sets = {"train": setup.train, "validation": setup.validation}
                trial = yield from judged(model, sets)
                step = setup.settings.steps.noun if setup.settings.steps.iterative else None
                cost = {"steps": run.steps, "step": step, "seconds": run.seconds}
            trials.append(trial)
            rows.append({"run": label, **point, **trial.scores, **cost, "status": trial.status})
            yield
        raise_if_all_refused(trials)

    def report() -> StudyResult:
        done, total, best = len(rows), len(entrants), best_row(rows, metric)
        if len(targets) > 1:
            best = None
        if done < total:
            message = unfinished(done, total, "runs")
        else:
            message = _times(rows) if len(targets) > 1 else _told(rows, best, metric)
        chosen = entrants[best] if done == total and best is not None else None
        return StudyResult(
            "compare",
            list(rows),
            done,
            total,
            message,
            metric,
            first_warnings(text for trial in trials for text in trial.warnings),
            grid,
            winner=None if chosen is None else {**chosen[2], **chosen[1]},
            best=best,
            summary={"runs": [label for label, _ in runs], "by": by},
            histories=tuple(zip(labels, map(_so_far, histories), strict=False)),
        )

    return reports(work(), report)


def _so_far(history: History) -> History:
    """A copy that the run's next steps leave alone."""
    return replace(history, **{name: copy(value) for name, value in vars(history).items()})


def _times(rows: list[Row]) -> str:
    timed = sorted((row["seconds"], row["run"]) for row in rows if row["seconds"] is not None)
    least, most = (f"{number(1000 * time, 3)} ms ({run})" for time, run in (timed[0], timed[-1]))
    return f"Training took from {least} to {most}."


def _told(rows: list[Row], best: int | None, metric: str) -> str:
    sentences = []
    judged_on = "train" if best is None else "validation"
    if (best := best_row(rows, metric, judged_on)) is not None:
        score = rows[best][key := f"{judged_on}.{metric}"]
        equal = [row["run"] for row in rows if told(row.get(key)) == told(score)]
        who = " and ".join(equal) if len(equal) < 3 else f"{len(equal)} runs alike"
        sentences.append(f"Best {judged_on} {metric_name(metric)}: {who} ({told(score)}).")
    if settled := [row for row in rows if row["status"] == "converged"]:
        quickest = min(settled, key=lambda row: row["seconds"])
        time = number(1000 * quickest["seconds"], 3)
        sentences.append(f"Quickest to converge: {quickest['run']} ({time} ms).")
    if diverged := [row["run"] for row in rows if row["status"] == "diverged"]:
        sentences.append(f"Diverged: {'; '.join(diverged)}.")
    return " ".join(sentences) or why_no_score(rows, metric)

"""Compare several runs on the same split: their loss curves, scores and cost."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace

from ..common.data import Data
from ..common.errors import InputError
from ..common.formatting import number
from ..evaluation.metrics import metric_name
from ..runtime.pausing import Work
from ..training.history import History
from ..training.loop import PAUSE_SECONDS, Run
from .execution import report_progress
from .grid import Grid, Values, grid_points, run_label, varying_keys
from .result import Results, Row, StudyResult, distinct_warnings, progress_message
from .scores import best_row, explain_missing_score, format_score
from .trial import Trial, evaluate, preprocess, raise_if_all_refused, refused_trial
from .trial_setup import Build

MAX_RUNS = 200


def compare(
    build: Build, runs: Sequence[tuple[str, Values]], grid: Grid, metric: str, by: str = "steps"
) -> Results:
    """Make each labelled run at each point of the grid, exactly as it would run alone.

    The runs are timed, so they go one at a time and take no executor. `by` chooses the plot:
    "steps", "seconds" or "score".
    """
    entries = [(label, point, values) for point in grid_points(grid) for label, values in runs]
    if len(entries) > MAX_RUNS:
        raise InputError(
            f"{len(entries):,} runs are too many to compare; the limit is {MAX_RUNS}. "
            "Give fewer, or use a search."
        )
    labels = [run_label(label, point, varying_keys(grid)) for label, point, _ in entries]
    rows: list[Row] = []
    trials: list[Trial] = []
    histories: list[History] = []
    row_hashes: set[int] = set()  # scores can be ranked only if all runs had the same rows

    def work() -> Work[None]:
        warmed_up = set()
        for (_, point, values), label in zip(entries, labels, strict=True):
            cost: Row = {"steps": None, "step": None, "seconds": None}
            try:
                setup = build({**values, **point})
                problem = yield from preprocess(setup.settings, setup.train)
                solver = setup.settings.model_spec.name, setup.settings.optimizer_spec.name
                if solver not in warmed_up:  # the first call loads libraries, so it is not timed
                    warmed_up.add(solver)
                    yield from _first_step(Run(setup.settings, problem, setup.validation))
                run = Run(setup.settings, problem, setup.validation, history=True)
            except InputError as error:
                histories.append(History(""))
                trial = refused_trial(error)
            else:
                histories.append(run.history)
                row_hashes.add(_hash_rows(setup.train))
                model = yield from run.work()
                held_out = {"validation": setup.validation}
                trial = yield from evaluate(model, setup.train, held_out, metric)
                step = setup.settings.steps.noun if setup.settings.steps.iterative else None
                cost = {"steps": run.steps, "step": step, "seconds": run.seconds}
            trials.append(trial)
            rows.append({"run": label, **point, **trial.scores, **cost, "status": trial.status})
            yield
        raise_if_all_refused(trials)

    def report() -> StudyResult:
        done, total, best = len(rows), len(entries), best_row(rows, metric)
        if len(row_hashes) > 1:
            best = None
        if done < total:
            message = progress_message(done, total, "runs")
        else:
            message = (
                _describe_times(rows) if len(row_hashes) > 1 else _conclusion(rows, best, metric)
            )
        chosen = entries[best] if done == total and best is not None else None
        return StudyResult(
            "compare",
            list(rows),
            done,
            total,
            message,
            metric,
            distinct_warnings(text for trial in trials for text in trial.warnings),
            grid,
            winner=None if chosen is None else {**chosen[2], **chosen[1]},
            best=best,
            summary={"runs": [label for label, _ in runs], "by": by},
            histories=tuple(zip(labels, map(_copy_history, histories), strict=False)),
            run_values=tuple({**values, **point} for _, point, values in entries),
        )

    return report_progress(work(), report)


def _first_step(run: Run) -> Work[None]:
    try:
        while run.steps == 0 and run.ending is None:
            run.advance(1, seconds=PAUSE_SECONDS)
            yield
    finally:
        run.interrupt()


def _hash_rows(rows: Data) -> int:
    return hash((rows.y.tobytes(), rows.sample_weight is None or rows.sample_weight.tobytes()))


def _copy_history(history: History) -> History:
    """Return a copy that the run's later steps do not change."""
    return replace(history, **{name: copy(value) for name, value in vars(history).items()})


def _describe_times(rows: list[Row]) -> str:
    timed = sorted((row["seconds"], row["run"]) for row in rows if row["seconds"] is not None)
    shortest, longest = (
        f"{number(1000 * time, 3)} ms ({run})" for time, run in (timed[0], timed[-1])
    )
    return f"Training took from {shortest} to {longest}."


def _conclusion(rows: list[Row], best: int | None, metric: str) -> str:
    sentences = []
    set_name = "train" if best is None else "validation"
    if (best := best_row(rows, metric, set_name)) is not None:
        score = rows[best][key := f"{set_name}.{metric}"]
        tied = [row["run"] for row in rows if format_score(row.get(key)) == format_score(score)]
        names = " and ".join(tied) if len(tied) < 3 else f"{len(tied)} runs tied"
        sentences.append(f"Best {set_name} {metric_name(metric)}: {names} ({format_score(score)}).")
    if converged := [row for row in rows if row["status"] == "converged"]:
        fastest = min(converged, key=lambda row: row["seconds"])
        time = number(1000 * fastest["seconds"], 3)
        sentences.append(f"Quickest to converge: {fastest['run']} ({time} ms).")
    for status in ("stalled", "diverged"):
        if failed := [row["run"] for row in rows if row["status"] == status]:
            sentences.append(f"{status.capitalize()}: {'; '.join(failed)}.")
    return " ".join(sentences) or explain_missing_score(rows, metric)

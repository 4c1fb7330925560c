"""Permutation importance (Breiman, 2001): how much worse one fitted model scores on held-out rows
when a column's values are shuffled among them.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np

from ..common.data import Column, Data, Ints
from ..common.formatting import count
from ..core.contract import Prediction
from ..evaluation.metrics import LOWER_IS_BETTER, metric_name
from ..runtime.pausing import Work
from ..training.model import Model
from .execution import report_progress, run_tasks
from .folds import subsample
from .result import Results, Row, StudyResult, distinct_warnings, progress_message
from .scores import convergence_remark, explain_missing_score, format_score
from .trial import finite_or_none, fit_model, predict_rows, score_prediction
from .trial_setup import Build

MAX_CELLS, MIN_ROWS = 500_000, 1000
"""By default rows × columns is held to the first, but never with fewer rows than the second."""
MAX_NAMED = 3
CORRELATED = (
    "Correlated columns, such as a ratio and its parts, can share or hide each other's importance."
)
NO_HELD_OUT = "No rows are held out, so the model trains on four fifths and is scored on the rest."

RowLimit = int | Literal["auto", "all"]


@dataclass(frozen=True, eq=False)
class _Shuffler:
    """A fitted model, with its prediction of the held-out rows as they are."""

    model: Model
    n_train: int
    rows: Data
    prediction: Prediction
    metric: str
    repeats: int

    def score(self, prediction: Prediction) -> float | None:
        return score_prediction(self.rows, prediction, [self.metric])[self.metric]

    def shuffled_scores(self, features: list[int]) -> Work[list[float | None]]:
        """Score the rows after each shuffle of these features, which move together."""
        cells, scores = self.rows.X[:, features], []
        for order in permutations(len(cells), self.repeats, self.model.settings.seed):
            moved, prediction = cells[order], self.prediction
            # Only rows that change are predicted again, which is few of them for a sparse column.
            is_same = (moved == cells) | (np.isnan(moved) & np.isnan(cells))
            if len(changed := np.flatnonzero(~is_same.all(axis=1))):
                X = self.rows.X[changed]
                X[:, features] = moved[changed]
                again = yield from predict_rows(self.model, X, self.n_train)
                prediction = _with_rows(prediction, changed, again)
            scores.append(self.score(prediction))
            yield
        return scores


def importance(
    build: Build,
    metric: str,
    repeats: int = 5,
    max_rows: RowLimit = "auto",
    executor: Executor | None = None,
) -> Results:
    """Fit the training rows once, then shuffle each column of the validation or else test rows."""
    given = build({})
    setup = given.with_held_out()
    set_name, held_out = (
        ("validation", setup.validation) if setup.validation else ("test", setup.test)
    )
    assert held_out is not None
    sources = source_columns(held_out.columns)
    rows = _sample(held_out, max_rows, len(sources), setup.settings.seed)
    names, found = list(sources), dict[int, Row]()
    summary: dict[str, Any] = {"set": set_name, "rows": len(rows), "repeats": repeats}
    warnings = [NO_HELD_OUT] * (setup is not given)

    def record(index: int, scores: Sequence[float | None]) -> None:
        found[index] = _row(names[index], scores, summary, metric)

    def work() -> Work[None]:
        model = yield from fit_model(setup.settings, setup.train)
        warnings.extend(model.warnings)
        tasks = []
        score = None
        if model.status != "diverged":
            prediction = yield from predict_rows(model, rows.X, len(setup.train))
            shuffler = _Shuffler(model, len(setup.train), rows, prediction, metric, repeats)
            score = shuffler.score(prediction)
            tasks = [partial(shuffler.shuffled_scores, each) for each in sources.values()]
        summary.update(score=score, status=model.status)
        if score is None:
            for index in range(len(names)):
                record(index, [None])
        else:
            yield from run_tasks(tasks, executor, record)

    def report() -> StudyResult:
        ranked = sorted((row for _, row in sorted(found.items())), key=_most_important_first)
        if "score" not in summary:
            message = "Training the model."
        elif len(ranked) < len(names):
            message = progress_message(len(ranked), len(names), "columns")
        else:
            message = _conclusion(ranked, summary, metric, len(held_out))
        return StudyResult(
            "importance",
            ranked,
            len(ranked),
            len(names),
            message,
            metric,
            distinct_warnings(warnings),
            summary=dict(summary),
        )

    return report_progress(work(), report)


def source_columns(columns: Sequence[Column]) -> dict[str, list[int]]:
    """Map each column of the table to its features: itself, or for text all of its word counts."""
    sources: dict[str, list[int]] = {}
    for index, column in enumerate(columns):
        word = column.counted_word
        sources.setdefault(word[0] if word else column.name, []).append(index)
    return sources


def permutations(n_samples: int, repeats: int, seed: int) -> Iterator[Ints]:
    """Yield the orders of the rows. Every column gets the same ones, so they compare fairly."""
    random = np.random.default_rng([seed, 6])
    return (random.permutation(n_samples) for _ in range(repeats))


def _sample(rows: Data, limit: RowLimit, n_columns: int, seed: int) -> Data:
    if limit == "auto":
        limit = max(MIN_ROWS, MAX_CELLS // n_columns)
    return rows if limit == "all" or len(rows) <= limit else subsample(rows, limit, seed)


def _with_rows(prediction: Prediction, rows: Ints, of_rows: Prediction) -> Prediction:
    """Return a copy of the prediction in which these rows are replaced."""

    def merged(name: str) -> Any:
        if (whole := getattr(prediction, name)) is None:
            return None
        whole = whole.copy()
        whole[rows] = getattr(of_rows, name)
        return whole

    return Prediction(merged("values"), merged("probabilities"), merged("scores"))


def _row(name: str, scores: Sequence[float | None], summary: Row, metric: str) -> Row:
    shuffled, intact = np.array(scores, np.float64), np.array(summary["score"], np.float64)
    with np.errstate(all="ignore"):
        worse = shuffled - intact if metric in LOWER_IS_BETTER else intact - shuffled
        figures = {"importance": worse.mean(), "spread": worse.std(), "score": shuffled.mean()}
    finite = {key: finite_or_none(value) for key, value in figures.items()}
    return {"column": name, **finite, "status": summary["status"]}


def _most_important_first(row: Row) -> float:
    return np.inf if row["importance"] is None else -float(row["importance"])


def _conclusion(rows: list[Row], summary: Row, metric: str, n_held_out: int) -> str:
    if rows[0]["importance"] is None:
        return explain_missing_score(rows, metric)
    where = f"the {count(n_held_out, summary['set'] + ' row')}"
    if summary["rows"] < n_held_out:
        where = f"{summary['rows']:,} of {where}"
    score = f"the {metric_name(metric)} of {format_score(summary['score'])}"
    verb = "raises" if metric in LOWER_IS_BETTER else "lowers"
    named = [
        f"{row['column']} ({format_score(row['importance'])})"
        for row in rows[:MAX_NAMED]
        if (row["importance"] or 0) > 0
    ]
    if named:
        listed = " and ".join(filter(None, [", ".join(named[:-1]), named[-1]]))
        finding = f"shuffling {verb} {score} most for {listed}"
    else:
        finding = f"shuffling no column {verb} {score}"
    return f"On {where}, {finding}. {CORRELATED}{convergence_remark(summary)}"

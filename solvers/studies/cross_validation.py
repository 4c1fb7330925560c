"""Cross-validation of one setup: on all its rows, and on more and more of them."""

import math
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial

import numpy as np

from ..common.formatting import count
from ..evaluation import metrics
from ..evaluation.metrics import metric_name
from .execution import reports
from .folds import Folds, Sweep, count_folds
from .result import Results, Row, StudyResult, unfinished
from .setup import Build, Setup, Values
from .trial import averaged, finite, no_scores, told, why_no_score

FEWEST_ROWS = 3


def cross_validate(
    build: Build, metric: str, folds: Folds = 5, executor: Executor | None = None
) -> Results:
    """Hold out each fold in turn. Test rows stay out of it."""
    setup = _pooled(build)
    classes, k = setup.train.n_classes, count_folds(folds, len(setup.train))
    sweep = Sweep(partial(_always, setup), [({}, None)], k, metric, classes)
    guessed = _baseline(setup, metric)

    def report() -> StudyResult:
        done = sorted(sweep.trials.items())
        rows = [
            {"fold": fold + 1, **no_scores(classes), **trial.scores, "status": trial.status}
            for fold, trial in done
        ]
        summary = averaged([trial for _, trial in done], metric, classes) if done else {}
        if len(done) < k:
            message = unfinished(len(done), k)
        elif (mean := summary[f"validation.{metric}"]) is None:
            message = why_no_score(rows, metric)
        else:
            message = (
                f"Over {k:,} folds of {len(setup.train):,} rows, the validation "
                f"{metric_name(metric)} is {told(mean)} ± {told(summary['spread'])} "
                "(mean ± standard deviation)."
            )
            if guessed is not None:
                guess = "the commonest class" if classes else "the mean"
                message += f" Always guessing {guess} scores {told(guessed)}."
        summary |= {"baseline": guessed}
        return StudyResult(
            "cv", rows, len(done), k, message, metric, sweep.warnings, summary=summary
        )

    return reports(sweep.run(executor), report)


def learning_curve(
    build: Build, metric: str, folds: Folds = 5, sizes: int = 12, executor: Executor | None = None
) -> Results:
    """Train on ever larger parts of each fold's training rows, and score on the whole fold."""
    setup = _pooled(build)
    classes, k = setup.train.n_classes, count_folds(folds, len(setup.train))
    most = len(setup.train) - math.ceil(len(setup.train) / k)
    fewest = min(most, max(FEWEST_ROWS, 2 * classes, most // 50))
    # Evenly spaced roots put more sizes where the curves bend.
    amounts = sorted({round(root**2) for root in np.linspace(fewest**0.5, most**0.5, sizes)})
    sweep = Sweep(partial(_always, setup), [({}, size) for size in amounts], k, metric, classes)

    def report() -> StudyResult:
        rows = [{"rows": amounts[index], **row} for index, row in sorted(sweep.means.items())]
        done, total = len(sweep.trials), sweep.total
        message = unfinished(done, total) if done < total else _ending(rows, metric)
        return StudyResult(
            "learning-curve", rows, done, total, message, metric, sweep.warnings, {"rows": amounts}
        )

    return reports(sweep.run(executor), report)


def _ending(rows: list[Row], metric: str) -> str:
    last, halfway = rows[-1], min(rows, key=lambda row: abs(2 * row["rows"] - rows[-1]["rows"]))
    if last[f"validation.{metric}"] is None:
        return why_no_score(rows[-1:], metric)
    return (
        f"With {count(last['rows'], 'row')}, the {metric_name(metric)} is "
        f"{told(last[f'train.{metric}'])} in training and {told(last[f'validation.{metric}'])} in "
        f"validation; with {halfway['rows']:,} it was {told(halfway[f'train.{metric}'])} and "
        f"{told(halfway[f'validation.{metric}'])}. More rows help only while there is a gap."
    )


def _pooled(build: Build) -> Setup:
    setup = build({})
    return replace(setup, train=setup.pool, validation=None, test=None)


def _always(setup: Setup, _: Values) -> Setup:
    return setup


def _baseline(setup: Setup, metric: str) -> float | None:
    rows = setup.train
    return finite(
        metrics.score(rows.y, metrics.baseline_prediction(rows, len(rows)), rows.n_classes).get(
            metric
        )
    )

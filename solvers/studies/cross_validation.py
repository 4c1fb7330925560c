"""Cross-validation of one setup, on all its rows or on growing parts of them."""

import math
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial

import numpy as np

from ..common.formatting import count
from ..evaluation import metrics
from ..evaluation.metrics import metric_name
from .execution import report_progress
from .folds import CrossValidationGrid, Folds, count_folds, fold_numbers
from .grid import Values
from .result import FoldPartition, Results, Row, StudyResult, progress_message
from .scores import (
    combine_folds,
    convergence_remark,
    describe_score,
    empty_scores,
    explain_missing_score,
    format_score,
)
from .trial import score_prediction
from .trial_setup import Build, TrialSetup

MIN_ROWS = 3


def cross_validate(
    build: Build, metric: str, folds: Folds = 5, executor: Executor | None = None
) -> Results:
    """Hold out each fold of the training and validation rows in turn. Test rows are unused."""
    setup = _all_but_test_rows(build)
    target, k = setup.train.target, count_folds(folds, len(setup.train))
    cv = CrossValidationGrid(partial(_constant_setup, setup), [({}, None)], k, metric, target)
    baseline = _baseline(setup, metric)
    sizes = np.bincount(fold_numbers(setup.train, k, setup.settings.seed, shuffle=setup.shuffle))
    partition = FoldPartition(
        tuple(sizes.tolist()), setup.shuffle, stratified=bool(target.categories)
    )

    def report() -> StudyResult:
        done = sorted(cv.trials.items())
        rows = [
            {
                "fold": fold + 1,
                **empty_scores(target, metric),
                **trial.scores,
                "status": trial.status,
            }
            for fold, trial in done
        ]
        summary = cv.means.get(0, {})
        if done and not summary:
            summary = combine_folds([trial for _, trial in done], metric, target)
        if len(done) < k:
            message = progress_message(len(done), k)
        elif summary[f"validation.{metric}"] is None:
            message = explain_missing_score(rows, metric)
        else:
            legend = "" if summary.get("pooled") else " (mean ± standard deviation)"
            message = (
                f"Over {k:,} folds of {len(setup.train):,} rows, the validation "
                f"{metric_name(metric)} is {describe_score(summary, metric)}{legend}."
            )
            if baseline is not None:
                constant = "the most frequent class" if target.categories else "the mean"
                message += f" Always predicting {constant} scores {format_score(baseline)}."
            message += convergence_remark(summary)
        summary = summary | {"baseline": baseline}
        return StudyResult(
            "cv",
            rows,
            len(done),
            k,
            message,
            metric,
            cv.warnings,
            summary=summary,
            partition=partition,
        )

    return report_progress(cv.run(executor), report)


def learning_curve(
    build: Build, metric: str, folds: Folds = 5, sizes: int = 12, executor: Executor | None = None
) -> Results:
    """Train on ever larger parts of each fold's training rows, and score on the whole fold."""
    setup = _all_but_test_rows(build)
    target, k = setup.train.target, count_folds(folds, len(setup.train))
    largest = len(setup.train) - math.ceil(len(setup.train) / k)
    smallest = min(largest, max(MIN_ROWS, 2 * setup.train.n_classes, largest // 50))
    # Evenly spaced roots put more sizes where the curves bend.
    train_sizes = sorted(
        {round(root**2) for root in np.linspace(smallest**0.5, largest**0.5, sizes)}
    )
    cv = CrossValidationGrid(
        partial(_constant_setup, setup), [({}, size) for size in train_sizes], k, metric, target
    )

    def report() -> StudyResult:
        rows = [{"rows": train_sizes[index], **row} for index, row in sorted(cv.means.items())]
        done, total = len(cv.trials), cv.total
        message = progress_message(done, total) if done < total else _conclusion(rows, metric)
        return StudyResult(
            "learning-curve",
            rows,
            done,
            total,
            message,
            metric,
            cv.warnings,
            {"rows": train_sizes},
            noise_variance=setup.noise_variance,
        )

    return report_progress(cv.run(executor), report)


def _conclusion(rows: list[Row], metric: str) -> str:
    last, halfway = rows[-1], min(rows, key=lambda row: abs(2 * row["rows"] - rows[-1]["rows"]))
    if last[f"validation.{metric}"] is None:
        return explain_missing_score(rows[-1:], metric)
    train, validation, train_before, validation_before = (
        format_score(row[f"{name}.{metric}"])
        for row in (last, halfway)
        for name in ("train", "validation")
    )
    return (
        f"With {count(last['rows'], 'row')}, the {metric_name(metric)} is {train} in training and "
        f"{validation} in validation; with {halfway['rows']:,} it was {train_before} and "
        f"{validation_before}."
    ) + (convergence_remark(last) or " More rows help only while there is a gap.")


def _all_but_test_rows(build: Build) -> TrialSetup:
    setup = build({})
    return replace(setup, train=setup.pool, validation=None, test=None)


def _constant_setup(setup: TrialSetup, _: Values) -> TrialSetup:
    return setup


def _baseline(setup: TrialSetup, metric: str) -> float | None:
    rows = setup.train
    prediction = metrics.baseline_prediction(rows, len(rows))
    value = score_prediction(rows, prediction, [metric])[metric]
    return 0.0 if metric == "r2" and value else value  # anything else is rounding

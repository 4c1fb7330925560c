"""The bias-variance decomposition: E(y − f)² = (truth − mean f)² + E(f − mean f)² + noise.

A class counts as a 0/1 vector, and half the squared distance is then the error rate
(Kohavi and Wolpert, 1996).
"""

import math
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..common.data import Data, Floats
from ..common.errors import InputError
from ..runtime.pausing import Work
from .execution import report_progress, run_tasks
from .grid import Grid, Values, check_size, format_values, grid_points
from .result import PredictionCurves, Results, Row, StudyResult, distinct_warnings, progress_message
from .scores import DIVERGED, format_score, worst_status
from .trial import (
    Trial,
    finite_or_none,
    fit_model,
    predict_rows,
    raise_if_all_refused,
    refused_trial,
)
from .trial_setup import Build, TrialSetup, concatenate

TEST_ROWS = 1000
PLOTTED_FITS = 20
PLOTTED_POINTS = 120
PARTS = ("bias2", "variance", "noise", "error")


@dataclass(frozen=True)
class _Decomposition:
    trial: Trial
    curves: PredictionCurves | None = None
    fresh: bool = False
    """Whether the samples were newly generated, and not bootstraps."""
    n_classes: int = 0


def bias_variance(
    build: Build, grid: Grid, repeats: int = 100, executor: Executor | None = None
) -> Results:
    """Fit `repeats` samples at each point of the grid; every point gets the same samples."""
    candidates = grid_points(grid)
    check_size(len(candidates), repeats)
    tasks = [partial(_try_decompose, build, values, repeats) for values in candidates]
    decompositions: dict[int, _Decomposition] = {}

    def work() -> Work[None]:
        yield from run_tasks(tasks, executor, decompositions.__setitem__)
        raise_if_all_refused(decompositions[index].trial for index in range(len(tasks)))

    def report() -> StudyResult:
        done = sorted(decompositions.items())
        rows: list[Row] = [
            candidates[i] | dict.fromkeys(PARTS) | each.trial.scores | {"status": each.trial.status}
            for i, each in done
        ]
        scored = [index for index, row in enumerate(rows) if row["error"] is not None]
        best = min(scored, key=lambda index: rows[index]["error"], default=None)
        winner = None
        if len(done) < len(tasks):
            message = progress_message(len(done), len(tasks), "values")
        elif best is None:
            message = DIVERGED
        else:
            winner = candidates[best]
            message = _conclusion(winner, rows[best], repeats, decompositions[best].fresh)
        prediction_curves = tuple(each.curves for _, each in done)
        warnings = distinct_warnings(text for _, each in done for text in each.trial.warnings)
        has_classes = any(each.n_classes for _, each in done)
        return StudyResult(
            "bias-variance",
            rows,
            len(done),
            len(tasks),
            message,
            "error rate" if has_classes else "mse",
            warnings,
            grid,
            winner,
            best,
            prediction_curves=prediction_curves,
        )

    return report_progress(work(), report)


def _try_decompose(build: Build, values: Values, repeats: int) -> Work[_Decomposition]:
    try:
        setup = build(values)
        return (yield from _decompose(setup if setup.draw else setup.with_held_out(), repeats))
    except InputError as error:
        return _Decomposition(refused_trial(error))


def _decompose(setup: TrialSetup, repeats: int) -> Work[_Decomposition]:
    """Fit `repeats` samples, and split their error on the test rows into `PARTS`."""
    seed, n_classes = setup.settings.seed, setup.train.n_classes
    test, x = _test_rows(setup), _plot_inputs(setup.train)
    X = test.X if x is None else np.vstack([test.X, x[:, None]])
    noise = setup.noise_variance if setup.truth and setup.draw else None
    target = setup.truth(test.X) if setup.truth and noise is not None else test.y
    target = _as_vectors(target, n_classes)
    weights = test.sample_weight
    random = np.random.default_rng([seed, 4])

    mean, squares = np.zeros_like(target), np.zeros_like(target)
    error, plotted, statuses, warnings = 0.0, [], [], list[str]()
    for repeat in range(repeats):
        settings = replace(setup.settings, seed=(seed + repeat) % 2**32)
        model = yield from fit_model(settings, _sample(setup, random))
        if model.status == "diverged":
            return _Decomposition(Trial("diverged"), n_classes=n_classes)
        values = (yield from predict_rows(model, X, len(setup.train))).values
        fit = _as_vectors(values[: len(test)], n_classes)
        observed = target + math.sqrt(noise or 0) * random.standard_normal(target.shape)
        with np.errstate(all="ignore"):
            error += _mean_square(observed - fit, weights) / repeats
            delta = fit - mean  # Welford's update, which needs no earlier fit
            mean += delta / (repeat + 1)
            squares += delta * (fit - mean)
        plotted.append(values[len(test) :].copy())
        statuses.append(model.status)
        warnings += model.warnings
        yield

    with np.errstate(all="ignore"):
        bias2 = _mean_square(mean - target, weights)
        variance = float(np.average(squares.sum(axis=1), weights=weights)) / repeats
        # The mean of finitely many fits has a variance of its own, which is not bias.
        variance_of_mean = min(bias2, variance / (repeats - 1))
        parts = (bias2 - variance_of_mean, variance + variance_of_mean, noise, error)
    scores = dict(zip(PARTS, map(finite_or_none, parts), strict=True))
    trial = Trial(worst_status(statuses), scores, tuple(warnings[:1]))
    curves = None if x is None else _prediction_curves(setup, x, np.array(plotted))
    return _Decomposition(trial, curves, setup.draw is not None, n_classes)


def _sample(setup: TrialSetup, random: np.random.Generator) -> Data:
    """Draw a training set: a fresh sample, or a bootstrap in which each row keeps its weight."""
    train = setup.train
    if setup.draw:
        return setup.draw(int(random.integers(2**32))).take(np.arange(len(train)))
    rows = np.arange(len(train))
    # Drawing within each class keeps a rare one in every sample.
    groups = [rows[train.y == code] for code in range(train.n_classes)] or [rows]
    return train.take(np.concatenate([random.choice(group, len(group)) for group in groups]))


def _test_rows(setup: TrialSetup) -> Data:
    if setup.draw is None:
        return setup.validation or setup.test or setup.train
    random, parts = np.random.default_rng([setup.settings.seed, 5]), list[Data]()
    while sum(map(len, parts)) < TEST_ROWS:
        parts.append(setup.draw(int(random.integers(2**32))))
    return concatenate(parts).take(np.arange(TEST_ROWS))


def _as_vectors(values: Floats, n_classes: int) -> Floats:
    if not n_classes:
        return values[:, None]
    vectors: Floats = (values[:, None] == np.arange(n_classes)) * math.sqrt(0.5)
    return vectors


def _mean_square(vectors: Floats, weights: Floats | None) -> float:
    return float(np.average(np.sum(vectors**2, axis=1), weights=weights))


def _plot_inputs(train: Data) -> Floats | None:
    """Return evenly spaced values of the feature, for regression on one numeric feature."""
    if train.n_classes or len(train.columns) > 1 or train.columns[0].categories:
        return None
    known = train.X[~np.isnan(train.X)]
    return np.linspace(known.min(), known.max(), PLOTTED_POINTS) if len(known) else None


def _prediction_curves(setup: TrialSetup, x: Floats, curves: Floats) -> PredictionCurves:
    train = setup.train
    truth = setup.truth(x[:, None]) if setup.truth else None
    sample = train.X[:TEST_ROWS, 0], train.y[:TEST_ROWS]
    names = train.columns[0].name, train.target.name
    return PredictionCurves(
        *names, x, curves[:PLOTTED_FITS].copy(), curves.mean(axis=0), truth, sample
    )


def _conclusion(winner: Values, row: Row, repeats: int, fresh: bool) -> str:
    noise = "" if row["noise"] is None else f" + noise {format_score(row['noise'])}"
    message = (
        f"Over {repeats:,} {'fresh' if fresh else 'bootstrap'} samples, the error is lowest at "
        f"{format_values(winner)}: {format_score(row['error'])} {'≈' if noise else '='} bias² "
        f"{format_score(row['bias2'])} + variance {format_score(row['variance'])}{noise}."
    )
    if noise:
        return message
    return (
        message + " With no true function, noise cannot be separated from bias: bias² holds both."
    )

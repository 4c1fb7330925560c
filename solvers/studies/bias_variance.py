"""Split the error of many fits: E(y − f)² = (truth − mean f)² + E(f − mean f)² + noise.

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
from .execution import gather, reports
from .result import PredictionCurves, Results, Row, StudyResult, first_warnings, unfinished
from .setup import Build, Grid, Setup, Values, check_size, describe, joined, points
from .trial import (
    Trial,
    finite,
    fitted,
    predicted,
    raise_if_all_refused,
    refused,
    told,
    worst_status,
)

TEST_ROWS = 1000
DRAWN_FITS = 20
DRAWN_POINTS = 120
PARTS = ("bias2", "variance", "noise", "error")


@dataclass(frozen=True)
class _Split:
    trial: Trial
    fan: PredictionCurves | None = None
    fresh: bool = False
    """The samples were newly generated, not drawn again from the same rows."""
    classes: int = 0


def bias_variance(
    build: Build, grid: Grid, repeats: int = 100, executor: Executor | None = None
) -> Results:
    """Fit `repeats` samples at each point of the grid; every point gets the same samples."""
    candidates = points(grid)
    check_size(len(candidates), repeats)
    cells = [partial(_split_error, build, values, repeats) for values in candidates]
    splits: dict[int, _Split] = {}

    def work() -> Work[None]:
        yield from gather(cells, executor, splits.__setitem__)
        raise_if_all_refused(splits[index].trial for index in range(len(cells)))

    def report() -> StudyResult:
        done = sorted(splits.items())
        rows: list[Row] = [
            candidates[i]
            | dict.fromkeys(PARTS)
            | split.trial.scores
            | {"status": split.trial.status}
            for i, split in done
        ]
        scored = [index for index, row in enumerate(rows) if row["error"] is not None]
        best = min(scored, key=lambda index: rows[index]["error"], default=None)
        winner = None
        if len(done) < len(cells):
            message = unfinished(len(done), len(cells), "values")
        elif best is None:
            message = "Training diverged. Lower the learning rate, or scale the features."
        else:
            winner = candidates[best]
            message = _told(winner, rows[best], repeats, splits[best].fresh)
        fans = tuple(split.fan for _, split in done)
        warnings = first_warnings(text for _, split in done for text in split.trial.warnings)
        classes = any(split.classes for _, split in done)
        return StudyResult(
            "bias-variance",
            rows,
            len(done),
            len(cells),
            message,
            "error rate" if classes else "mse",
            warnings,
            grid,
            winner,
            best,
            prediction_curves=fans,
        )

    return reports(work(), report)


def _split_error(build: Build, values: Values, repeats: int) -> Work[_Split]:
    try:
        setup = build(values)
        return (yield from _measure(setup if setup.draw else setup.with_held_out(), repeats))
    except InputError as error:
        return _Split(refused(error))


def _measure(setup: Setup, repeats: int) -> Work[_Split]:
    seed, classes = setup.settings.seed, setup.train.n_classes
    test, x = _test_rows(setup), _drawn_inputs(setup.train)
    X = test.X if x is None else np.vstack([test.X, x[:, None]])
    noise = setup.noise_variance if setup.truth and setup.draw else None
    target = setup.truth(test.X) if setup.truth and noise is not None else test.y
    target = _as_vectors(target, classes)
    random = np.random.default_rng([seed, 4])

    mean, squares = np.zeros_like(target), np.zeros_like(target)
    error, curves, statuses, warnings = 0.0, [], [], list[str]()
    for repeat in range(repeats):
        settings = replace(setup.settings, seed=(seed + repeat) % 2**32)
        model = yield from fitted(settings, _sample(setup, random))
        if model.status == "diverged":
            return _Split(Trial("diverged"), classes=classes)
        values = (yield from predicted(model, X)).values
        fit = _as_vectors(values[: len(test)], classes)
        observed = target + math.sqrt(noise or 0) * random.standard_normal(target.shape)
        with np.errstate(all="ignore"):
            error += _mean_square(observed - fit) / repeats
            surprise = fit - mean  # Welford's update, which needs no earlier fit
            mean += surprise / (repeat + 1)
            squares += surprise * (fit - mean)
        curves.append(values[len(test) :].copy())
        statuses.append(model.status)
        warnings += model.warnings

    with np.errstate(all="ignore"):
        bias2, variance = _mean_square(mean - target), squares.sum() / len(test) / repeats
        # The mean of so few fits still varies, and that would pass for bias.
        wobble = min(bias2, variance / (repeats - 1))
        parts = (bias2 - wobble, variance + wobble, noise, error)
    scores = dict(zip(PARTS, map(finite, parts), strict=True))
    trial = Trial(worst_status(statuses), scores, tuple(warnings[:1]))
    fan = None if x is None else _fan(setup, x, np.array(curves))
    return _Split(trial, fan, setup.draw is not None, classes)


def _sample(setup: Setup, random: np.random.Generator) -> Data:
    """As many rows as the setup trains on: new ones, or its own drawn with replacement."""
    train = setup.train
    if setup.draw:
        return setup.draw(int(random.integers(2**32))).take(np.arange(len(train)))
    rows = np.arange(len(train))
    # Drawing within each class keeps a rare one in every sample.
    groups = [rows[train.y == code] for code in range(train.n_classes)] or [rows]
    return train.take(np.concatenate([random.choice(group, len(group)) for group in groups]))


def _test_rows(setup: Setup) -> Data:
    if setup.draw is None:
        return setup.validation or setup.test or setup.train
    random, parts = np.random.default_rng([setup.settings.seed, 5]), list[Data]()
    while sum(map(len, parts)) < TEST_ROWS:
        parts.append(setup.draw(int(random.integers(2**32))))
    return joined(parts).take(np.arange(TEST_ROWS))


def _as_vectors(values: Floats, classes: int) -> Floats:
    if not classes:
        return values[:, None]
    vectors: Floats = (values[:, None] == np.arange(classes)) * math.sqrt(0.5)
    return vectors


def _mean_square(vectors: Floats) -> float:
    return float(np.sum(vectors**2) / len(vectors))


def _drawn_inputs(train: Data) -> Floats | None:
    if train.n_classes or len(train.columns) > 1 or train.columns[0].categories:
        return None
    known = train.X[~np.isnan(train.X)]
    return np.linspace(known.min(), known.max(), DRAWN_POINTS) if len(known) else None


def _fan(setup: Setup, x: Floats, curves: Floats) -> PredictionCurves:
    train = setup.train
    truth = setup.truth(x[:, None]) if setup.truth else None
    sample = train.X[:TEST_ROWS, 0], train.y[:TEST_ROWS]
    names = train.columns[0].name, train.target.name
    return PredictionCurves(
        *names, x, curves[:DRAWN_FITS].copy(), curves.mean(axis=0), truth, sample
    )


def _told(winner: Values, row: Row, repeats: int, fresh: bool) -> str:
    noise = "" if row["noise"] is None else f" + noise {told(row['noise'])}"
    message = (
        f"Over {repeats:,} {'fresh' if fresh else 'bootstrap'} samples, the error is lowest at "
        f"{describe(winner)}: {told(row['error'])} {'≈' if noise else '='} bias² "
        f"{told(row['bias2'])} + variance {told(row['variance'])}{noise}."
    )
    if noise:
        return message
    return message + " With no true function, noise cannot be told from bias: bias² holds both."

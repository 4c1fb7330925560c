"""Check that a fit ignores what the mathematics says it must: offsets, units, orders and names."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..common.data import Column, Floats, kernel_ready
from ..common.errors import InputError
from ..core.capabilities import HasDecisionFunction
from ..core.settings import Settings
from ..core.specs import Invariance
from ..training.loop import Run
from ..training.model import Model
from ..training.problem import make_problem
from .cases import Combination
from .changes import CHANGES, Change, Example, rescale_column, shift_column

ROWS, GRID = 64, 2.0**-16
"""This many multiples of `GRID` can be shifted by 1.7e9 and averaged with no rounding at all."""
EARLY_STEPS, MAX_STEPS = 9, 2000
ROUNDING = 1e-5
"""How far outputs may differ, as a fraction of their spread, where there is no tolerance."""


class _Fit(NamedTuple):
    status: str
    outputs: Floats


def check_invariances(combination: Combination) -> None:
    """Check that standard scaling hides a column's offset and unit, and each declared invariance.

    Args:
        combination: One of those that `combinations` gives.

    Example:
        >>> check_invariances(Combination("tree", "auto", "none", 3, {"model.max_depth": 3}))
    """
    example = _example_for(combination)
    scaled = {"features.scale": "standard"}
    if combination.settings().is_adversarial:  # or else ε is meant to depend on a column's unit
        scaled["regularizer.units"] = "sd"
    _check_under_scaling(combination.with_keys(scaled), example)
    _check_declared(combination, example)


def _check_under_scaling(combination: Combination, example: Example) -> None:
    """These changes are exact, so the design is the same and even a chaotic solver must agree."""
    settings, changes = combination.settings(), [rescale_column(2.0**40)]
    if settings.feature_config.degree == 1 and settings.model.get("intercept", True):
        changes.append(shift_column(1.7e9))
    with suppress(InputError):  # a solver may take no negative values, for example
        expected = _fit(settings, example, EARLY_STEPS)
        for change in changes:
            found = _fit(settings, change.apply(example), EARLY_STEPS)
            _compare(combination, change, expected, found, ROUNDING)


def _check_declared(combination: Combination, example: Example) -> None:
    settings = combination.settings()
    declared = settings.invariances
    if unknown := sorted(declared - CHANGES.keys()):
        raise AssertionError(f"{combination}: {unknown[0]!r} is not one of {', '.join(CHANGES)}.")
    names = [name for name in CHANGES if name in declared and _applies(name, settings)]
    if not names:
        return
    # A solver with a tolerance may take another path, and promises nothing until it converges.
    must_converge = settings.steps.tolerance is not None
    expected = _fit(settings, example, MAX_STEPS)
    if must_converge and expected.status != "converged":
        return
    for change in (change for name in names for change in CHANGES[name]):
        try:
            found = _fit(settings, change.apply(example), MAX_STEPS)
        except InputError as error:
            if change.is_extreme:
                continue
            message = f"{combination}: after {change.description} it refused the rows. {error}"
            raise AssertionError(message) from error
        if found.status == "converged" or not must_converge:
            _compare(combination, change, expected, found, _allowed_difference(settings))


def _applies(name: Invariance, settings: Settings) -> bool:
    if name == "column offset":  # the powers of a shifted column are not shifted powers
        return settings.feature_config.degree == 1
    if name == "class names":  # a threshold favours the second class
        return bool(settings.n_classes) and settings.threshold == 0.5
    return not (name.startswith("target") and settings.n_classes)


def _allowed_difference(settings: Settings) -> float:
    """An objective within t of its minimum leaves the outputs within about √t of theirs."""
    own: float = 2 * settings.stopping.tolerance**0.5
    return max(ROUNDING, own, *map(_allowed_difference, settings.members))


def _compare(
    combination: Combination, change: Change, expected: _Fit, found: _Fit, allowed: float
) -> None:
    if np.array_equal(found.outputs, expected.outputs, equal_nan=True):
        return
    with np.errstate(all="ignore"):
        spread = expected.outputs.std() or 1.0
        difference = np.sqrt(np.mean((found.outputs - expected.outputs) ** 2)) / spread
    if not difference <= allowed:
        raise AssertionError(
            f"{combination}: {change.description} changed the fit by {difference:.2g} of its "
            f"spread, with the status {found.status}."
        )


def _fit(settings: Settings, example: Example, max_steps: int) -> _Fit:
    train = replace(example.train, X=example.train.X.copy(), y=example.train.y.copy())
    run = Run(settings, make_problem(settings, train))
    run.advance(max_steps)
    with np.errstate(all="ignore"):
        return _Fit(run.status, example.restore(_outputs(run.snapshot(), example.queries)))


def _outputs(model: Model, queries: Floats) -> Floats:
    """The probabilities, or else the scores: a predicted class may rightly be either of a tie."""
    design = model.preprocessor.design(kernel_ready(queries))
    prediction, n_classes = model.predictor.predict(design), model.settings.n_classes
    if not n_classes:
        return prediction.values[:, None]
    if prediction.probabilities is not None:
        return prediction.probabilities
    scores = prediction.scores
    if isinstance(model.predictor, HasDecisionFunction):
        scores = model.predictor.decision_function(design)
    if scores is None:
        return np.eye(n_classes)[prediction.values.astype(np.int64)]
    return np.column_stack([-scores, scores]) if scores.ndim == 1 else scores


def _example_for(combination: Combination) -> Example:
    """Rows in which classes and categories are equally frequent, so that there are many ties."""
    train = combination.accepted_sample(ROWS)
    X, columns = np.round(train.X / GRID) * GRID, train.columns
    if len(columns) > 1:  # a column of two categories may have an encoding of its own
        X = np.column_stack([X, np.arange(ROWS) % 3 == 0])
        columns = (*columns, Column("flag", ("no", "yes")))
    new_rows = np.random.default_rng(0).permuted(X, axis=0)
    new_rows[:, [not column.categories for column in columns]] += GRID / 16  # off any midpoint
    train = replace(train, X=X, y=np.round(train.y / GRID) * GRID, columns=columns)
    return Example(train, np.vstack([X, new_rows]))

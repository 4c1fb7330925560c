"""The checks of the solver contract.

Each raises AssertionError with the rule that was broken. docs/plugins.md shows them in use.
"""

import pickle
from collections.abc import Mapping
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np

from ..common.errors import InputError
from ..core.array_reader import ArrayReader
from ..core.capabilities import HasDiagnosis, HasExplanation, Incremental, Storable
from ..core.contract import Prediction, Predictor, Problem, Stepper
from ..core.registry import registry
from ..core.settings import NAMED_SECTIONS
from ..training.problem import make_problem
from .cases import Combination, combinations
from .invariance_checks import check_invariances

CHUNKS = (1, 2, 1, 5)
STEPS = sum(CHUNKS)


def check_solver(name: str) -> None:
    """Run every check on each valid combination of one solver with the other installed ones.

    Args:
        name: The name of a model, an optimizer or a regularizer.

    Raises:
        AssertionError: A rule of the contract is broken. The message names it.

    Example:
        >>> check_solver("normal-equation")
    """
    for combination in combinations(name):
        check_contract(combination)
        check_invariances(combination)
    check_parameters(name)


def check_contract(combination: Combination) -> None:
    """Check that runs repeat exactly at any pace, snapshots are frozen and inputs are untouched.

    Args:
        combination: One of those that `combinations` gives.

    Example:
        >>> check_contract(Combination("linear", "lbfgs", "ridge", 0))
    """
    problem = _problem_for(combination)
    inputs = _bytes(problem.design, problem.base, problem.y, problem.sample_weight)
    whole = _outcome(combination, problem)
    untouched = inputs == _bytes(problem.design, problem.base, problem.y, problem.sample_weight)
    _require(untouched, combination, "it modified its inputs")
    again = _outcome(combination, problem)
    _require(again == whole, combination, "the same seed gave another result")

    stepper = combination.start(problem)
    kept = [_observe(stepper, problem)]
    for chunk in CHUNKS:
        before = stepper.steps
        if not stepper.ending:
            stepper.advance(chunk)
            taken = stepper.steps - before
            counted = taken == chunk or (taken < chunk and stepper.ending is not None)
            _require(counted, combination, f"advance({chunk}) took {taken} steps")
        kept.append(_observe(stepper, problem))
    _require(_state(stepper, problem) == whole, combination, "chunking changed the result")

    for predictor, prediction, fingerprint in kept:
        _check_prediction(combination, problem, prediction)
        frozen = _fingerprint(predictor.predict(problem.design)) == fingerprint
        _require(frozen, combination, "a snapshot changed as the run went on")
    _check_snapshot(combination, problem, stepper.snapshot(), kept[1][1])
    if problem.sample_weight is not None:
        unweighted = _outcome(combination, problem.reweighted(None))
        _require(
            unweighted != whole,
            combination,
            "it declares weighted but ignores sample_weight (row_weights)",
        )


def check_parameters(name: str, values: Mapping[str, Any] | None = None) -> None:
    """Check that each declared parameter changes some run.

    Args:
        name: The name of a model, an optimizer or a regularizer.
        values: A further value to try for a parameter, by its name.

    Example:
        >>> check_parameters("ridge", values={"alpha": 5})
    """
    found = combinations(name)
    for section in NAMED_SECTIONS:
        spec = registry().section(section).get(name)
        parameters = spec.parameters if spec else ()
        plain = [each for each in found if getattr(each, section) == name]
        for parameter in parameters:
            more = [values[parameter.name]] if values and parameter.name in values else []
            # Some act only once another has moved, as sampling does once batches are small.
            moved = (
                each
                for other in parameters
                for group in plain[0].variations(section, other)
                for each in group
            )
            groups = (
                group
                for each in chain(plain, moved)
                for group in each.variations(section, parameter, *more)
            )
            _require(any(map(_differ, groups)), name, f"{section}.{parameter.name} has no effect")


def _differ(group: list[Combination]) -> bool:
    outcomes = set()
    for combination in group:
        with suppress(InputError):  # a value that does not suit these rows
            noun = combination.settings().steps.noun
            outcomes.add((noun, _outcome(combination, _problem_for(combination))))
        if len(outcomes) > 1:
            return True
    return False


def _check_prediction(combination: Combination, problem: Problem, found: Prediction) -> None:
    n_samples, n_classes, probabilities = len(problem.y), problem.n_classes, found.probabilities
    valid = found.values.shape == (n_samples,) and found.values.dtype == np.float64
    _require(
        valid and np.isfinite(found.values).all(), combination, "values are not one float per row"
    )
    if n_classes:
        _require(
            np.isin(found.values, range(n_classes)).all(), combination, "a value is not a class"
        )
    if probabilities is not None:
        valid = probabilities.shape == (n_samples, n_classes) and np.allclose(
            probabilities.sum(axis=1), 1
        )
        _require(valid, combination, "probabilities are not rows by classes that add up to 1")


def _check_snapshot(
    combination: Combination, problem: Problem, predictor: Predictor, earlier: Prediction
) -> None:
    settings, design = combination.settings(), problem.design
    fingerprint = _fingerprint(predictor.predict(design))
    copy = pickle.loads(pickle.dumps(predictor))
    _require(
        _fingerprint(copy.predict(design)) == fingerprint,
        combination,
        "pickling changed a snapshot",
    )
    if restore := settings.model_spec.restore:
        assert isinstance(predictor, Storable), f"{combination}: it has restore but no arrays"
        copy = restore(ArrayReader(predictor.arrays(), problem.terms, problem.n_classes), settings)
        _require(
            _fingerprint(copy.predict(design)) == fingerprint,
            combination,
            "saving changed a snapshot",
        )
    if isinstance(predictor, Incremental) and earlier.carry is not None:
        extended = _fingerprint(predictor.extend(design, earlier))
        _require(extended == fingerprint, combination, "extend differs from predict")


def _problem_for(combination: Combination) -> Problem:
    """The problem of the richest sample that the solver accepts."""
    settings, data = combination.settings(), combination.accepted_sample()
    weights = np.linspace(0.25, 1.75, len(data)) if settings.model_spec.weighted else None
    return make_problem(settings, data).reweighted(weights)


def _outcome(combination: Combination, problem: Problem) -> object:
    stepper = combination.start(problem)
    if not stepper.ending:
        stepper.advance(STEPS)
    return _state(stepper, problem)


def _observe(stepper: Stepper, problem: Problem) -> tuple[Predictor, Prediction, bytes]:
    """Inspect the stepper as the app does between steps, which must not change the run."""
    stepper.objective()
    if isinstance(stepper, HasExplanation):
        stepper.explain()
    if isinstance(stepper, HasDiagnosis):
        stepper.diagnose()
    predictor = stepper.snapshot()
    prediction = predictor.predict(problem.design)
    return predictor, prediction, _fingerprint(prediction)


def _state(stepper: Stepper, problem: Problem) -> object:
    fingerprint = _fingerprint(stepper.snapshot().predict(problem.design))
    privacy = stepper.privacy() if hasattr(stepper, "privacy") else None
    return stepper.steps, stepper.ending is None, _bytes(stepper.objective()), fingerprint, privacy


def _fingerprint(prediction: Prediction) -> bytes:
    return _bytes(prediction.values, prediction.probabilities, prediction.scores)


def _bytes(*arrays: Any) -> bytes:
    return b"".join(np.asarray(array).tobytes() for array in arrays if array is not None)


def _require(holds: bool | np.bool_, subject: object, message: str) -> None:
    if not holds:
        raise AssertionError(f"{subject}: {message}.")

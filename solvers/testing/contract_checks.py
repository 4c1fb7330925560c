"""The contract that every solver must keep, as checks that any test runner can call.

Each raises AssertionError with the rule that was broken. docs/plugins.md shows them in use.
"""

import pickle
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from ..common.errors import InputError
from ..core.array_reader import ArrayReader
from ..core.capabilities import HasDiagnosis, HasExplanation, Incremental, Pausable, Storable
from ..core.contract import Prediction, Predictor, Problem, Stepper
from ..core.registry import registry
from ..core.settings import NAMED_SECTIONS
from ..training.problem import make_problem
from .cases import Combination, combinations

CHUNKS = (1, 2, 1, 5)
STEPS = sum(CHUNKS)


def check_solver(name: str) -> None:
    """Every check, on each valid combination of the model, optimizer or regularizer named."""
    for combination in combinations(name):
        check_contract(combination)
    check_parameters(name)


def check_contract(combination: Combination) -> None:
    """Runs repeat exactly at any pace, snapshots stand alone, and inputs stay as they were."""
    problem = _pose(combination)
    inputs = _bytes(problem.design, problem.base, problem.y, problem.sample_weight)
    whole = _outcome(combination, problem)
    untouched = inputs == _bytes(problem.design, problem.base, problem.y, problem.sample_weight)
    _require(untouched, combination, "it modified its inputs")
    again = _outcome(combination, problem)
    _require(again == whole, combination, "the same seed gave another result")

    stepper = _start(combination, problem)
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

    for predictor, prediction, answer in kept:
        _check_prediction(combination, problem, prediction)
        frozen = _answer(predictor.predict(problem.design)) == answer
        _require(frozen, combination, "a snapshot changed as the run went on")
    _check_snapshot(combination, problem, stepper.snapshot(), kept[1][1])
    if problem.sample_weight is not None:
        unweighted = _outcome(combination, replace(problem, row_weights=None))
        _require(unweighted != whole, combination, "it declares weighted but ignores row_weights")


def check_parameters(name: str, values: Mapping[str, Any] | None = None) -> None:
    """Each declared parameter changes some run. `values` adds a value to try, by its name."""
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
            outcomes.add(_outcome(combination, _pose(combination)))
        if len(outcomes) > 1:
            return True
    return False


def _check_prediction(combination: Combination, problem: Problem, found: Prediction) -> None:
    rows, classes, chances = len(problem.y), problem.n_classes, found.probabilities
    sound = found.values.shape == (rows,) and found.values.dtype == np.float64
    _require(sound and np.isfinite(found.values).all(), combination, "values are not a float a row")
    if classes:
        _require(np.isin(found.values, range(classes)).all(), combination, "a value is no class")
    if chances is not None:
        sound = chances.shape == (rows, classes) and np.allclose(chances.sum(axis=1), 1)
        _require(sound, combination, "probabilities are not rows by classes that add up to 1")


def _check_snapshot(
    combination: Combination, problem: Problem, predictor: Predictor, earlier: Prediction
) -> None:
    settings, design = combination.settings(), problem.design
    answer = _answer(predictor.predict(design))
    copy = pickle.loads(pickle.dumps(predictor))
    _require(_answer(copy.predict(design)) == answer, combination, "pickling changed a snapshot")
    if restore := settings.model_spec.restore:
        assert isinstance(predictor, Storable), f"{combination}: it has restore but no arrays"
        copy = restore(ArrayReader(predictor.arrays(), problem.terms, problem.n_classes), settings)
        _require(_answer(copy.predict(design)) == answer, combination, "saving changed a snapshot")
    if isinstance(predictor, Incremental) and earlier.carry is not None:
        extended = _answer(predictor.extend(design, earlier))
        _require(extended == answer, combination, "extend differs from predict")


def _pose(combination: Combination) -> Problem:
    """The richest sample that the solver accepts."""
    settings = combination.settings()
    try:
        _start(combination, make_problem(settings, combination.sample()))
    except InputError:
        data = combination.sample(plain=True)
    else:
        data = combination.sample()  # afresh, in case starting modified it
    weights = np.linspace(0.25, 1.75, len(data)) if settings.model_spec.weighted else None
    return replace(make_problem(settings, data), row_weights=weights)


def _start(combination: Combination, problem: Problem) -> Stepper:
    stepper = combination.settings().start(problem)
    if isinstance(stepper, Pausable):
        stepper.advance(0)  # its set-up may refuse the rows
    return stepper


def _outcome(combination: Combination, problem: Problem) -> object:
    stepper = _start(combination, problem)
    if not stepper.ending:
        stepper.advance(STEPS)
    return _state(stepper, problem)


def _observe(stepper: Stepper, problem: Problem) -> tuple[Predictor, Prediction, bytes]:
    """Look as the app does between steps. None of it may change the run."""
    stepper.objective()
    if isinstance(stepper, HasExplanation):
        stepper.explain()
    if isinstance(stepper, HasDiagnosis):
        stepper.diagnose()
    predictor = stepper.snapshot()
    prediction = predictor.predict(problem.design)
    return predictor, prediction, _answer(prediction)


def _state(stepper: Stepper, problem: Problem) -> object:
    answer = _answer(stepper.snapshot().predict(problem.design))
    return stepper.steps, stepper.ending is None, _bytes(stepper.objective()), answer


def _answer(prediction: Prediction) -> bytes:
    return _bytes(prediction.values, prediction.probabilities, prediction.scores)


def _bytes(*arrays: Any) -> bytes:
    return b"".join(np.asarray(array).tobytes() for array in arrays if array is not None)


def _require(holds: bool | np.bool_, subject: object, fault: str) -> None:
    if not holds:
        raise AssertionError(f"{subject}: {fault}.")

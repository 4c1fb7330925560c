"""Make the `Problem` that a solver is given from the training rows."""

from dataclasses import replace

import numpy as np

from ..common.data import Column, Data, Floats, Ints
from ..common.errors import InputError
from ..common.formatting import count
from ..core.contract import Problem
from ..core.settings import Settings
from ..preprocessing.preprocessor import learn_preprocessing
from ..runtime.blas import single_threaded_blas
from .ranges import check_target_range


@single_threaded_blas
def make_problem(settings: Settings, train: Data) -> Problem:
    """Learn the preprocessing of the training rows."""
    if len(train) < 2:
        raise InputError(
            f"There is only {count(len(train), 'row')} to train on, and a model needs at least 2. "
            "Add rows, or hold fewer out."
        )
    if train.n_classes and train.y.min() == train.y.max():
        raise InputError(
            f"Every training row has the class {train.target.categories[int(train.y[0])]!r}, and "
            "a classifier needs at least two classes. Add rows of another, or change the target."
        )
    if train.sample_weight is not None:
        require_weighted(settings)
    check_target_range(train)
    centre = settings.model.get("intercept", True)  # plugins may declare it too
    preprocessor, base, design = learn_preprocessing(
        train, settings.feature_config, settings.encoding, centre=centre
    )
    y, weights = np.ascontiguousarray(train.target.to_fitted(train.y)), train.sample_weight
    return Problem(design, y, train.target, base, preprocessor, weights, frequency=weights)


def with_own_design(problem: Problem, X: Floats, copy: Floats | None) -> Problem:
    """Mark a design that the caller cannot change. If it is their X, a copy at hand replaces it."""
    if problem.design is X and copy is not None:
        return replace(problem, design=copy, base=copy, owns_design=True)
    return replace(problem, owns_design=not np.may_share_memory(problem.design, X))


def require_weighted(settings: Settings) -> None:
    if not settings.model_spec.weighted:
        raise InputError(
            f"The model {settings.model_spec.name} takes no sample or class weights. "
            "Leave the weights out, or choose another model."
        )


def without_absent_classes(problem: Problem) -> tuple[Problem, Ints]:
    """The problem with only the classes that have rows, and which those are."""
    if not problem.n_classes:
        return problem, np.zeros(0, np.int64)
    present = np.bincount(problem.y.astype(np.int64)).nonzero()[0]
    if len(present) == problem.n_classes:
        return problem, present
    names = tuple(problem.target.categories[code] for code in present)
    y = np.searchsorted(present, problem.y).astype(np.float64)
    return replace(problem, y=y, target=Column(problem.target.name, names)), present


def with_balanced_classes(problem: Problem) -> Problem:
    """Each of the K classes gets 1/K of the total weight, which does not change."""
    codes, weights = problem.y.astype(np.int64), problem.sample_weight
    class_weights = problem.total_weight / (problem.n_classes * np.bincount(codes, weights))
    return problem.reweighted(class_weights[codes] * (1.0 if weights is None else weights))

"""Choose the least change of basis that lets an optimizer, and its optimality test, be accurate.

Ordinary data needs none. A term or a target far from zero is centred. Nearly dependent terms are
whitened, and if they are powers of a column far from zero, they are first rebuilt around its
median. The lasso acts on each term separately, so it allows centring only.
"""

from dataclasses import replace

import numpy as np

from ...common.data import Floats
from ...core.contract import Diagnosis, Problem
from ...optimizers.conditioning import target_offset
from ...optimizers.hessian import is_ill_conditioned
from ...runtime.products import product
from ...training.powers import MAX_CANCELLATION, distant_column, powers_cancel
from ..blocks import blocks
from ..centred_powers import CentredPowers, constant_terms
from ..design import Design, raw_scaling
from ..gram import mean_of
from ..hessian import weighted_gram
from ..triangular import triangular_factor
from .basis import Basis
from .whitening import whiten, whiten_with_ridge

MAX_OFFSET = 10  # standard deviations from zero, beyond which a term is centred
MEDIAN_ROWS = 128  # a centre need only lie among the values
MAX_WHITENED_TERMS = 2000
MIN_RIDGE = 1e-8  # of the largest variance; a stronger ridge keeps the Hessian well conditioned
MAX_GRAM_OPERATIONS = 2e7  # beyond this, a sample of the rows is examined first


def choose_basis(problem: Problem, design: Design, l1: float, l2: float) -> Basis | None:
    """The basis for a model with these penalties, or None if the design will do."""
    (means, variances), centres, offset = design.sample_moments, np.zeros(design.n_features), 0.0
    if design.has_intercept:
        offset = target_offset(problem)
        if (np.abs(means) > MAX_OFFSET * np.sqrt(variances)).any():
            # Unlike the mean, the median leaves a constant term at 0.
            centres = np.median(design.X[:: 1 + design.n_samples // MEDIAN_ROWS], axis=0)
    basis = Basis(design.X - centres if centres.any() else design.X, centres, offset, centres)

    if not l1 and design.n_features <= MAX_WHITENED_TERMS and not ridge_suffices(design, l2):
        if distant_column(problem, MAX_CANCELLATION):
            if whitened := _from_centred_powers(problem, design, l2, offset):
                return whitened
        elif _is_nearly_dependent(basis.X, design, l2):
            shift, scale = raw_scaling(problem)
            rounding = np.abs(means + shift / scale)
            return _whitened(basis, design, np.eye(design.n_features), rounding, l2)
    return basis if centres.any() or offset else None


def cancelling_column(problem: Problem, design: Design, l2: float) -> str | None:
    """The name of a column whose raw powers are too alike to fit with this ridge."""
    column = distant_column(problem, MAX_CANCELLATION)
    return column if column and not ridge_suffices(design, l2) else None


def lost_precision(problem: Problem, design: Design, l1: float, l2: float) -> Diagnosis | None:
    """The diagnosis for a model that is fitted to raw powers, if they cancel."""
    if not (column := cancelling_column(problem, design, l2)):
        return None
    if l1 and problem.preprocessor.scale is None:
        message = f"The features need scaling: the powers of {column} are huge and nearly alike."
        return Diagnosis(message, {"features.scale": "standard"})
    return powers_cancel(problem, column)


def ridge_suffices(design: Design, l2: float) -> bool:
    """Whether the ridge is strong enough that no dependence among the terms matters."""
    if not l2:
        return False
    means, variances = design.sample_moments
    sizes = variances if design.has_intercept else variances + means**2
    return bool(l2 > MIN_RIDGE * sizes.max())


def _is_nearly_dependent(X: Floats, design: Design, l2: float) -> bool:
    ridge = np.diag(np.append(np.zeros(int(design.has_intercept)), np.full(X.shape[1], l2)))
    n_rows = max(10 * design.width, int(MAX_GRAM_OPERATIONS / design.width**2))
    for stride in sorted({1 + len(X) // n_rows, 1}, reverse=True):
        gram = weighted_gram(X[::stride], design.weights()[::stride], design.has_intercept)
        if not is_ill_conditioned(gram * (stride / len(X)) + ridge):
            return False
    return True


def _from_centred_powers(
    problem: Problem, design: Design, l2: float, offset: float
) -> Basis | None:
    """The whitened centred powers; None if the raw powers' weights would overflow."""
    powers = CentredPowers.of(problem, has_intercept=design.has_intercept)
    shift, scale = raw_scaling(problem)
    to_design = powers.to_design(shift, scale, constant_terms(problem, design.has_intercept))
    terms = powers.expand(design.X)
    if not np.abs(to_design).max() < 1e250:
        return None
    # A term is as precise as its columns, whose rounding is in proportion to their offsets.
    n_columns = len(powers.centres)
    offsets = np.abs(powers.centres + shift[:n_columns] / scale[:n_columns]) / powers.units
    rounding = np.array([offsets[list(term)].sum() for term in problem.preprocessor.factors])
    rounding *= terms.std(axis=0)
    zeros = np.zeros(design.n_features)
    return _whitened(Basis(terms, zeros, offset, zeros, powers), design, to_design, rounding, l2)


def _whitened(
    basis: Basis, design: Design, to_design: Floats, rounding: Floats, l2: float
) -> Basis:
    X = basis.X
    if design.has_intercept:
        means = mean_of(X, design.sample_weight)
        design_means = mean_of(design.X, design.sample_weight) if basis.powers else means
        X = X - means
        basis = replace(
            basis, centres=basis.centres + means, design_centres=basis.design_centres + design_means
        )
    roots = np.sqrt(design.weights() / design.n_samples)[:, None]
    triangle = triangular_factor(X[:0], (X[part] * roots[part] for part in blocks(*X.shape)))
    if l2:
        components, to_design = whiten_with_ridge(triangle, to_design, l2)
    else:
        components = whiten(triangle, rounding, design.n_samples)
        to_design = to_design @ components
    return replace(basis, X=product(X, components), components=components, to_design=to_design)

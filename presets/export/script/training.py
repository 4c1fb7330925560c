"""The part of a script that defines `model` and fits it, with sample and class weights."""

import re
from typing import NamedTuple

from fitscope.solvers.core.contract import Problem
from fitscope.solvers.core.settings import Settings
from fitscope.solvers.neighbours.to_sklearn import can_repeat_rows

from .code_text import indented
from .preprocessing import REQUEST_WEIGHTS, PreprocessingCode, chained

_ROUTING = "with config_context(enable_metadata_routing=True):\n"
_BALANCING = """\
# Balanced class weights give every class the same total weight.
labels = np.unique(y[train], return_inverse=True)[1]
totals = np.bincount({counted})
balanced = {factor}(totals.mean() / totals)[labels]"""
_REPEATED_FIT = """\
# This estimator takes no sample weights, so each row is repeated by its weight.
repeated = np.repeat(np.arange(len(train)), weights[train].astype(int))
estimator.fit(design[repeated], y[train][repeated])"""
# Bagging and AdaBoost can draw rows by the weights, so their members need none. OneVsRestClassifier
# takes weights only by metadata routing, which an ensemble around it would have to use too.
_TAKES_NO_WEIGHTS = re.compile(r"(?!Bagging|AdaBoost).*(KNeighbors|.OneVsRest)", re.DOTALL)


class TrainingCode(NamedTuple):
    code: str
    caveats: tuple[str, ...] = ()


def training_code(
    preprocessing: PreprocessingCode, estimator: str, problem: Problem, settings: Settings
) -> TrainingCode:
    """Write the code that fits the `estimator` call to the training rows."""
    code, caveats = _fit(preprocessing, estimator, problem, settings)
    if problem.target.fit_log:
        code = code.replace("y[train]", "np.log(y[train])")
    return TrainingCode(code, caveats)


def _fit(
    preprocessing: PreprocessingCode, estimator: str, problem: Problem, settings: Settings
) -> TrainingCode:
    if problem.frequency is None and not settings.balances_classes:
        pipeline = chained([*preprocessing.steps, estimator])
        return TrainingCode(
            f"{preprocessing.definitions}model = {pipeline}\nmodel.fit(X[train], y[train])"
        )
    # The steps are fitted one after the other, since class weights act on the estimator alone.
    if _TAKES_NO_WEIGHTS.match(estimator):
        fit, caveats = _fit_without_weights(problem, settings)
    else:
        fit, caveats = _fit_with_weights(estimator, problem, settings), ()
    model = "make_pipeline(preprocessing, estimator)" if preprocessing.steps else "estimator"
    code = f"{_design(preprocessing)}\n\nestimator = {estimator}\n{fit}\nmodel = {model}"
    return TrainingCode(code, caveats)


def _design(preprocessing: PreprocessingCode) -> str:
    if not preprocessing.steps:
        return "design = X[train]"
    code = f"{preprocessing.definitions}preprocessing = {chained(preprocessing.steps)}\n"
    if REQUEST_WEIGHTS not in code:
        return code + "design = preprocessing.fit_transform(X[train])"
    code += "design = preprocessing.fit_transform(X[train], sample_weight=weights[train])"
    return _ROUTING + indented(code)


def _fit_with_weights(estimator: str, problem: Problem, settings: Settings) -> str:
    lines, weights = [], "weights[train]"
    if settings.balances_classes:
        if problem.frequency is None:
            lines.append(_BALANCING.format(counted="labels", factor=""))
        else:
            lines.append(_BALANCING.format(counted=f"labels, {weights}", factor=f"{weights} * "))
        weights = "balanced"
    fit = f"estimator.fit(design, y[train], sample_weight={weights})"
    if estimator.startswith("OneVsRest"):
        fit = _ROUTING + indented(f"estimator.estimator{REQUEST_WEIGHTS}\n{fit}")
    return "\n".join([*lines, fit])


def _fit_without_weights(problem: Problem, settings: Settings) -> TrainingCode:
    code, ignored = "estimator.fit(design, y[train])", []
    if can_repeat_rows(problem):
        code = _REPEATED_FIT
    elif problem.frequency is not None:
        ignored.append("the sample weights")
    if settings.balances_classes:
        ignored.append("the class weights")
    caveat = f"This estimator takes no weights, so its fit ignores {' and '.join(ignored)}."
    return TrainingCode(code, (caveat,) if ignored else ())

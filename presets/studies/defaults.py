"""What a study varies by default: the key that most changes the model's complexity."""

import math
from typing import Any

import numpy as np

from fitscope.solvers.common.parameters import Parameter
from fitscope.solvers.core.penalty import Penalty
from fitscope.solvers.core.resolution import DEFAULT_MODEL
from fitscope.solvers.studies import Values
from fitscope.solvers.training.problem import (
    make_problem,
    with_balanced_classes,
    without_absent_classes,
)

from .grids import spaced_values
from .setup_factory import SetupFactory

ALPHA = "regularizer.alpha"
COMPLEXITY_KEYS = ("max_depth", "k", "C", "var_smoothing")
MAX_TERMS = 300
OPTIMIZERS = ("batch-gd", "mini-batch", "momentum", "adam", "lbfgs")
MODELS = ("linear", "logistic", "naive-bayes", "knn", "svm", "tree", "forest", "gradient-boosting")

GridLists = dict[str, list[Any]]
MAX_NETWORK_RATE = 0.1
NETWORK_PATH = "A coefficient here is the length of one input's weights into the first layer."
WIDTHS = (1, 2, 4, 8, 16, 32, 64)


def default_grid(kind: str, factory: SetupFactory) -> GridLists:
    """Choose the grid of a search, a validation curve or a bias-variance study."""
    settings, n_values = factory.base.settings, 7 if kind == "bias-variance" else 12
    if settings.regularizer["name"] != "none" and "alpha" in settings.regularizer:
        return {ALPHA: default_alphas(factory, {}, n_values)}
    if strength := _numeric_parameters(factory, "regularizer").get("epsilon"):
        return {"regularizer.epsilon": _usual_values(strength, n_values)}
    model, optimizer = (_numeric_parameters(factory, section) for section in ("model", "optimizer"))
    is_network = settings.loss_properties.singular
    if kind == "search" and "learning_rate" in optimizer:
        n_rates, limit = (7, MAX_NETWORK_RATE) if is_network else (9, math.inf)
        return {
            "optimizer.learning_rate": _usual_values(optimizer["learning_rate"], n_rates, limit)
        }
    if kind == "search" and model.keys() >= {"C", "gamma"}:
        return {
            "model.gamma": _usual_values(model["gamma"], 5),
            "model.C": _usual_values(model["C"], 6),
        }
    if is_network and (hidden := settings.model.get("hidden")):
        return {
            "model.hidden": [[width] * len(hidden) if hidden[1:] else width for width in WIDTHS]
        }
    model.pop("threshold", None)
    if any(column.counted_word for column in factory.base.train.columns):
        model.pop("var_smoothing", None)  # which does nothing to counts
    if name := next((name for name in (*COMPLEXITY_KEYS, *model) if name in model), None):
        limit = max(2, len(factory.base.train) // 2) if name == "k" else math.inf
        return {f"model.{name}": _usual_values(model[name], n_values, limit)}
    # A model with an objective of its own shape, such as a wave, is not a sum of terms.
    additive = settings.model_spec.penalised or not settings.model_spec.objective
    if additive and len(degrees := _degrees(factory, n_values)) > 2:
        return {"features.degree": degrees}
    if factory.accepts(ridge := {"regularizer.name": "ridge"}):
        return {"regularizer.name": ["ridge"], ALPHA: default_alphas(factory, ridge, n_values)}
    if settings.steps.iterative:
        return {"stop.max_steps": [1, 2, 3, 5, 10, 20]}
    return {"features.scale": ["none", "standard", "minmax"]}


def penalty_for_path(factory: SetupFactory) -> tuple[Values, list[str]]:
    """Return the changes that give the experiment an α, and notes that report them."""
    settings = factory.base.settings
    notes = [NETWORK_PATH] * settings.loss_properties.singular
    if "alpha" in settings.regularizer:
        return {}, notes
    if settings.model_spec.penalised:
        options = ({"regularizer.name": name} for name in ("lasso", "ridge"))
        changes = next(filter(factory.accepts, options), {"regularizer.name": "ridge"})
        name = changes["regularizer.name"]
        chosen = settings.regularizer["name"]
        reason = "No regularizer is chosen" if chosen == "none" else f"{chosen} has no α"
        return changes, [f"{reason}, so this is the path of {name}.", *notes]
    model = DEFAULT_MODEL[settings.task]
    note = f"{settings.model_spec.name} takes no penalty, so this is the lasso path of {model}."
    return _switch_model(factory, model) | {"regularizer.name": "lasso"}, [note]


def default_alphas(factory: SetupFactory, values: Values, n_values: int) -> list[float]:
    """Return values of α from a negligible penalty to one that shrinks nearly everything."""
    setup = factory(values)
    problem, _ = without_absent_classes(make_problem(setup.settings, setup.train))
    if setup.settings.balances_classes:
        problem = with_balanced_classes(problem)
    design, weights = problem.design, problem.sample_weight
    lasso, _ = Penalty.read({**setup.settings.regularizer, "alpha": 1.0})
    with np.errstate(all="ignore"):
        if lasso:  # every coefficient is zero once α passes the largest gradient at zero
            y = problem.y[:, None]
            y = y == np.arange(problem.n_classes) if problem.n_classes else y
            residuals = y - np.average(y, axis=0, weights=weights)
            if weights is not None:
                residuals *= weights[:, None]
            gradient = design.T @ residuals / problem.total_weight
            top, decades = 1.1 * np.abs(gradient).max() / lasso, 3
        else:
            centred = design - np.average(design, axis=0, weights=weights)
            variances = np.average(centred**2, axis=0, weights=weights)
            top, decades = 100 * problem.total_weight * variances.mean(), 6
    top = float(top) if 1e-100 < top < 1e100 else 1.0
    return [
        float(f"{alpha:.3g}") for alpha in spaced_values(top / 10**decades, top, n_values, log=True)
    ]


def default_runs(factory: SetupFactory) -> list[tuple[str, Values]]:
    """Compare the experiment with other optimizers if it has a choice, else other models."""
    settings = factory.base.settings
    if settings.model_spec.objective:
        own = settings.optimizer_spec.name
        given = factory.experiment.section("optimizer")
        reset = {f"optimizer.{key}": None for key in given if key not in ("init", "weights")}
        others = {name: reset | {"optimizer.name": name} for name in OPTIMIZERS}
    else:
        own = settings.model_spec.name
        others = {name: _switch_model(factory, name) for name in MODELS}
    possible = ((name, run) for name, run in others.items() if name != own and factory.accepts(run))
    return [(own, {}), *possible]


def _switch_model(factory: SetupFactory, name: str) -> dict[str, Any]:
    sections = ("model", "regularizer", "optimizer", "stop")
    reset = {f"{s}.{key}": None for s in sections for key in factory.experiment.section(s)}
    return reset | {"model.name": name}


def _numeric_parameters(factory: SetupFactory, section: str) -> dict[str, Parameter]:
    parameters = factory.base.settings.applicable(section)
    return {p.name: p for p in parameters if p.kind in ("int", "float") and p.usual}


def _usual_values(parameter: Parameter, n_values: int, limit: float = math.inf) -> list[Any]:
    assert parameter.usual
    low, high = parameter.usual
    values = spaced_values(
        low, min(high, limit), n_values, log=parameter.log, whole=parameter.kind == "int"
    )
    return [value if isinstance(value, int) else float(f"{value:.3g}") for value in values]


def _degrees(factory: SetupFactory, n_values: int) -> list[int]:
    """List the degrees that give at most `MAX_TERMS` terms."""
    numeric = sum(not column.categories for column in factory.base.train.columns)
    return [
        degree
        for degree in range(1, max(n_values, 10) + 1)
        if numeric
        and math.comb(numeric + degree, degree) <= MAX_TERMS
        and factory.accepts({"features.degree": degree})
    ]

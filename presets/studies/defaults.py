"""What to vary when a study names nothing: the key that most changes the model's flexibility."""

import math
from typing import Any

import numpy as np

from fitscope.solvers.common.parameters import Parameter
from fitscope.solvers.core.resolution import DEFAULT_MODEL
from fitscope.solvers.linear.penalty import split_alpha
from fitscope.solvers.studies import Values
from fitscope.solvers.training.problem import make_problem

from .grids import spaced
from .setup_factory import Builder

ALPHA = "regularizer.alpha"
FLEXIBILITY = ("max_depth", "k", "C", "var_smoothing")
MOST_TERMS = 300
OPTIMIZERS = ("batch-gd", "mini-batch", "momentum", "adam", "lbfgs")
MODELS = ("linear", "logistic", "naive-bayes", "knn", "svm", "tree", "forest", "gradient-boosting")

Lists = dict[str, list[Any]]


def default_grid(kind: str, builder: Builder) -> Lists:
    settings, amount = builder.base.settings, 7 if kind == "bias-variance" else 12
    if settings.regularizer["name"] != "none" and "alpha" in settings.regularizer:
        return {ALPHA: alphas(builder, {}, amount)}
    model, optimizer = (_numbers(builder, section) for section in ("model", "optimizer"))
    if kind == "search" and "learning_rate" in optimizer:
        return {"optimizer.learning_rate": _usual(optimizer["learning_rate"], 9)}
    if kind == "search" and model.keys() >= {"C", "gamma"}:
        return {"model.gamma": _usual(model["gamma"], 5), "model.C": _usual(model["C"], 6)}
    model.pop("threshold", None)
    if name := next((name for name in (*FLEXIBILITY, *model) if name in model), None):
        most = max(2, len(builder.base.train) // 2) if name == "k" else math.inf
        return {f"model.{name}": _usual(model[name], amount, most)}
    # A model with an objective of its own shape, such as a wave, is no sum of terms.
    additive = settings.model_spec.penalised or not settings.model_spec.objective
    if additive and len(degrees := _degrees(builder, amount)) > 2:
        return {"features.degree": degrees}
    if builder.accepts(ridge := {"regularizer.name": "ridge"}):
        return {"regularizer.name": ["ridge"], ALPHA: alphas(builder, ridge, amount)}
    if settings.steps.iterative:
        return {"stop.max_steps": [1, 2, 3, 5, 10, 20]}
    return {"features.scale": ["none", "standard", "minmax"]}


def penalty_for_a_path(builder: Builder) -> tuple[Values, list[str]]:
    """The changes after which the experiment has an α, and what to tell of them."""
    settings = builder.base.settings
    if "alpha" in settings.regularizer:
        return {}, []
    if settings.model_spec.penalised:
        options = ({"regularizer.name": name} for name in ("lasso", "ridge"))
        changes = next(filter(builder.accepts, options), {"regularizer.name": "ridge"})
        name = changes["regularizer.name"]
        return changes, [f"No regularizer is chosen, so this is the path of {name}."]
    model = DEFAULT_MODEL[settings.task]
    note = f"{settings.model['name']} takes no penalty, so this is the lasso path of {model}."
    return _another_model(builder, model) | {"regularizer.name": "lasso"}, [note]


def alphas(builder: Builder, values: Values, amount: int) -> list[float]:
    """From a penalty that hardly acts to one that leaves next to nothing, for these rows."""
    setup = builder(values)
    design, train = make_problem(setup.settings, setup.train).design, setup.train
    lasso, _ = split_alpha({**setup.settings.regularizer, "alpha": 1.0})
    with np.errstate(all="ignore"):
        if lasso:  # every weight is zero once α passes the largest slope of the loss at zero
            y = train.y[:, None] == np.arange(train.n_classes) if train.n_classes else train.y
            top, decades = 1.1 * np.abs(design.T @ (y - y.mean(axis=0))).max() / len(y) / lasso, 3
        else:
            top, decades = 100 * len(design) * design.var(axis=0).mean(), 6
    top = float(top) if 1e-100 < top < 1e100 else 1.0
    return [float(f"{alpha:.3g}") for alpha in spaced(top / 10**decades, top, amount, log=True)]


def default_runs(builder: Builder) -> list[tuple[str, Values]]:
    """The experiment as it stands against other optimizers, or against other models."""
    settings = builder.base.settings
    if settings.model_spec.objective:
        own = settings.optimizer["name"]
        given = builder.experiment.section("optimizer")
        reset = {f"optimizer.{key}": None for key in given if key not in ("init", "weights")}
        others = {name: reset | {"optimizer.name": name} for name in OPTIMIZERS}
    else:
        own = settings.model["name"]
        others = {name: _another_model(builder, name) for name in MODELS}
    possible = ((name, run) for name, run in others.items() if name != own and builder.accepts(run))
    return [(own, {}), *possible]


def _another_model(builder: Builder, name: str) -> dict[str, Any]:
    sections = ("model", "regularizer", "optimizer", "stop")
    reset = {f"{s}.{key}": None for s in sections for key in builder.experiment.section(s)}
    return reset | {"model.name": name}


def _numbers(builder: Builder, section: str) -> dict[str, Parameter]:
    parameters = builder.base.settings.applicable(section)
    return {p.name: p for p in parameters if p.kind in ("int", "float") and p.usual}


def _usual(parameter: Parameter, amount: int, most: float = math.inf) -> list[Any]:
    assert parameter.usual
    low, high = parameter.usual
    values = spaced(low, min(high, most), amount, log=parameter.log, whole=parameter.kind == "int")
    return [value if isinstance(value, int) else float(f"{value:.3g}") for value in values]


def _degrees(builder: Builder, amount: int) -> list[int]:
    """As high as the number of terms stays modest."""
    numeric = sum(not column.categories for column in builder.base.train.columns)
    return [
        degree
        for degree in range(1, max(amount, 10) + 1)
        if numeric
        and math.comb(numeric + degree, degree) <= MOST_TERMS
        and builder.accepts({"features.degree": degree})
    ]

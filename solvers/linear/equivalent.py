"""The same estimator in scikit-learn, with α converted."""

from ..core.contract import Problem
from ..core.settings import Settings
from ..core.specs import SklearnEquivalent
from .penalty import split_alpha

_EXACT = ("normal-equation", "coordinate-descent", "newton", "lbfgs", "interior-point")
_TIGHT = "tol=1e-10, max_iter=100_000"


def equivalent(problem: Problem, settings: Settings) -> SklearnEquivalent:
    lasso, ridge = split_alpha(settings.regularizer)
    write = {"linear": _regression, "logistic": _logistic, "linear-svm": _hinge}
    name, arguments, caveat = write[settings.model["name"]](problem, settings, lasso, ridge)
    if not settings.model["intercept"]:
        arguments.append("fit_intercept=False")
    imports = [f"from sklearn.{'svm' if 'SVC' in name else 'linear_model'} import {name}"]
    call = f"{name}({', '.join(arguments)})"
    if name == "SVC" and problem.n_classes > 2:
        imports.append("from sklearn.multiclass import OneVsRestClassifier")
        call = f"OneVsRestClassifier({call})"
    if not caveat and (optimizer := settings.optimizer["name"]) not in _EXACT:
        caveat = f"This finds the optimum that {optimizer} approaches, not the point it stops at."
    return SklearnEquivalent(tuple(imports), call, caveat)


_Written = tuple[str, list[str], str]
"""The class, its arguments and a caveat."""


def _regression(problem: Problem, settings: Settings, lasso: float, ridge: float) -> _Written:
    if not lasso:
        if ridge:
            return "Ridge", [f"alpha={ridge:.15g}"], ""
        fragile = settings.features["degree"] > 3
        caveat = "LinearRegression loses digits on high powers, so its weights may differ."
        return "LinearRegression", ["tol=1e-14"], caveat if fragile else ""
    if not ridge:
        return "Lasso", [f"alpha={lasso:.15g}", _TIGHT], ""
    alpha = lasso + ridge / len(problem.y)
    return "ElasticNet", [f"alpha={alpha:.15g}", f"l1_ratio={lasso / alpha:.15g}", _TIGHT], ""


def _logistic(problem: Problem, settings: Settings, lasso: float, ridge: float) -> _Written:
    """scikit-learn minimises C·Σ loss + r‖w‖₁ + (1 − r)‖w‖²/2."""
    name, strength = "LogisticRegression", 2 * (lasso * len(problem.y) + ridge)
    if not strength:
        caveat = "If the classes are separable there is no optimum, and the weights will differ."
        return name, ['C=float("inf")', _TIGHT], caveat
    arguments = [f"C={1 / strength:.15g}"]
    if lasso:
        mix = 2 * lasso * len(problem.y) / strength
        arguments += [f"l1_ratio={mix:.15g}", 'solver="saga"', "random_state=0"]
    return name, [*arguments, _TIGHT], ""


def _hinge(problem: Problem, settings: Settings, lasso: float, ridge: float) -> _Written:
    if ridge and not lasso:
        box = f"C={1 / (2 * ridge):.15g}"
        if settings.model["intercept"]:
            return "SVC", ['kernel="linear"', box, "tol=1e-8"], ""
        return "LinearSVC", ['loss="hinge"', box, _TIGHT], ""
    arguments, alpha = ['loss="hinge"'], 2 * (lasso + ridge / len(problem.y))
    if alpha:
        mix = 2 * lasso / alpha
        arguments += ['penalty="elasticnet"', f"alpha={alpha:.15g}", f"l1_ratio={mix:.15g}"]
    else:
        arguments.append("penalty=None")
    caveat = "Both are approximate minimisers of the hinge loss, so their weights will differ."
    return "SGDClassifier", [*arguments, "random_state=0"], caveat

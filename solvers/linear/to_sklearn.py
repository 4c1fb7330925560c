"""The same estimator in scikit-learn, with α converted."""

from ..core.contract import Problem
from ..core.settings import Settings
from ..core.specs import SklearnEquivalent
from ..optimizers.to_sklearn import defence_caveat
from .config import LinearConfig, RegressionConfig

TIGHT = "tol=1e-10, max_iter=100_000"
# libsvm's kernel has single precision, so it may never meet this tolerance. The limit is its own.
LIBSVM_TIGHT = "tol=1e-8, max_iter=10_000_000"


def regression(problem: Problem, settings: Settings) -> SklearnEquivalent:
    write = {"squared": _least_squares, "huber": _huber, "absolute": _absolute}
    return write[RegressionConfig.read(settings.model).loss](problem, settings)


def _least_squares(problem: Problem, settings: Settings) -> SklearnEquivalent:
    lasso, ridge = settings.penalty
    if lasso and ridge:
        alpha = lasso + ridge / problem.total_weight
        mix = f"l1_ratio={lasso / alpha:.15g}"
        return _call(settings, "ElasticNet", [f"alpha={alpha:.15g}", mix, TIGHT])
    if lasso:
        return _call(settings, "Lasso", [f"alpha={lasso:.15g}", TIGHT])
    if ridge:
        return _call(settings, "Ridge", [f"alpha={ridge:.15g}"])
    caveat = "LinearRegression loses digits on high powers, so its weights may differ."
    is_fragile = settings.feature_config.degree > 3
    return _call(settings, "LinearRegression", ["tol=1e-14"], caveat * is_fragile)


def _huber(problem: Problem, settings: Settings) -> SklearnEquivalent:
    """scikit-learn's Huber loss is half of ours."""
    loss = ['loss="huber"', f"epsilon={RegressionConfig.read(settings.model).delta:.15g}"]
    caveat = (
        "SGDRegressor only approaches this optimum, so its weights will differ a little. "
        "HuberRegressor also fits the scale of the errors, and so has another objective."
    )
    return _call(settings, "SGDRegressor", [*loss, *_sgd_regressor(problem, settings, 1)], caveat)


def _absolute(problem: Problem, settings: Settings) -> SklearnEquivalent:
    """The pinball loss of the median is half of the absolute loss."""
    lasso, ridge = settings.penalty
    if not ridge:
        return _call(settings, "QuantileRegressor", ["quantile=0.5", f"alpha={lasso:.15g}"])
    if not lasso:
        arguments = ["epsilon=0", f"C={1 / (2 * ridge):.15g}"]
        if LinearConfig.read(settings.model).intercept:
            return _call(settings, "SVR", ['kernel="linear"', *arguments, LIBSVM_TIGHT])
        return _call(settings, "LinearSVR", [*arguments, TIGHT])
    arguments = ['loss="epsilon_insensitive"', "epsilon=0", *_sgd_regressor(problem, settings, 2)]
    caveat = "SGDRegressor only approaches this optimum, so its weights will differ a little."
    return _call(settings, "SGDRegressor", arguments, caveat)


def logistic(problem: Problem, settings: Settings) -> SklearnEquivalent:
    """scikit-learn minimises C·Σ loss + r‖w‖₁ + (1 − r)‖w‖²/2."""
    (lasso, ridge), name = settings.penalty, "LogisticRegression"
    if not (strength := 2 * (lasso * problem.total_weight + ridge)):
        caveat = "If the classes are separable there is no optimum, and the weights will differ."
        return _call(settings, name, ['C=float("inf")', TIGHT], caveat)
    arguments = [f"C={1 / strength:.15g}"]
    if lasso and problem.design.any():  # saga fails on terms that are all 0
        mix = 2 * lasso * problem.total_weight / strength
        arguments += [f"l1_ratio={mix:.15g}", 'solver="saga"', "random_state=0"]
    return _call(settings, name, [*arguments, TIGHT])


def linear_svm(problem: Problem, settings: Settings) -> SklearnEquivalent:
    lasso, ridge = settings.penalty
    if lasso or not ridge:
        caveat = "Both are approximate minimisers of the hinge loss, so their weights will differ."
        arguments = ['loss="hinge"', *_sgd_penalty(problem, settings, 2)]
        return _call(settings, "SGDClassifier", arguments, caveat)
    box = f"C={1 / (2 * ridge):.15g}"
    if not LinearConfig.read(settings.model).intercept:
        return _call(settings, "LinearSVC", ['loss="hinge"', box, TIGHT])
    svc = _call(settings, "SVC", ['kernel="linear"', box, LIBSVM_TIGHT])
    if problem.n_classes == 2:
        return svc
    imports = (*svc.imports, "from sklearn.multiclass import OneVsRestClassifier")
    return SklearnEquivalent(imports, f"OneVsRestClassifier({svc.call})", svc.caveat)


def _sgd_regressor(problem: Problem, settings: Settings, factor: float) -> list[str]:
    patient = ['learning_rate="adaptive"', "tol=1e-6", "max_iter=100_000"]
    return [*patient, *_sgd_penalty(problem, settings, factor)]


def _sgd_penalty(problem: Problem, settings: Settings, factor: float) -> list[str]:
    """`factor` is 2 where scikit-learn's loss equals ours, and 1 where it is half of ours."""
    lasso, ridge = settings.penalty
    if not (alpha := lasso + ridge / problem.total_weight):
        return ["penalty=None", "random_state=0"]
    mix = f"l1_ratio={lasso / alpha:.15g}"
    return ['penalty="elasticnet"', f"alpha={factor * alpha:.15g}", mix, "random_state=0"]


def _call(
    settings: Settings, name: str, arguments: list[str], caveat: str = ""
) -> SklearnEquivalent:
    if not LinearConfig.read(settings.model).intercept:
        arguments = [*arguments, "fit_intercept=False"]
    caveat = defence_caveat(settings) or caveat
    if not caveat and not (optimizer := settings.optimizer_spec).exact:
        caveat = (
            f"This finds the optimum that {optimizer.name} approaches, not the point it stops at."
        )
    module = "svm" if name.endswith(("SVC", "SVR")) else "linear_model"
    imports = (f"from sklearn.{module} import {name}",)
    return SklearnEquivalent(imports, f"{name}({', '.join(arguments)})", caveat)

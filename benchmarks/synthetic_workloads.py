"""Workloads on dense synthetic data, which can be made in any size."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pkgutil import resolve_name

import numpy as np
from sklearn.datasets import make_classification
from sklearn.linear_model import lasso_path
from sklearn.metrics import log_loss
from sklearn.preprocessing import scale
from workload import FITSCOPE, INTELEX, SKLEARN, Race, both, held_out_race, objective_race, peer

from fitscope.solvers import fit
from fitscope.solvers.runtime.threads import thread_count
from fitscope.solvers.studies.paths import coefficient_path

HELD_OUT = 10_000


@dataclass
class Workload:
    race: Callable[[int], Race]
    n_samples: int
    target: float
    against: str | None = None
    """The peer that the target names; None for the fastest."""
    growth: float = 10
    """How many times larger the scaling run is."""

    def __call__(self) -> Race:
        return self.race(self.n_samples)


def regression(n_samples, n_features):
    random = np.random.default_rng(0)
    X = random.standard_normal((n_samples, n_features))
    return X, X @ random.standard_normal(n_features) + random.standard_normal(n_samples)


def sparse_regression(n_samples, n_features=2000):
    """Neighbouring columns correlate at 0.6, and 100 weights are not zero."""
    random = np.random.default_rng(0)
    X = random.standard_normal((n_features, n_samples))
    for j in range(1, n_features):
        X[j] = 0.6 * X[j - 1] + 0.8 * X[j]
    X = np.ascontiguousarray(X.T - X.mean(axis=1))
    weights = np.zeros(n_features)
    weights[random.choice(n_features, 100, replace=False)] = random.standard_normal(100)
    y = X @ weights + random.standard_normal(n_samples)
    y -= y.mean()
    return X, y, np.abs(X.T @ y).max() / n_samples


def classification(n_samples, n_features):
    X, y = make_classification(
        n_samples + HELD_OUT,
        n_features,
        n_informative=max(2, n_features // 2),
        n_redundant=n_features // 10,
        flip_y=0.05,
        random_state=0,
    )
    X = np.ascontiguousarray(scale(X))
    return X[:n_samples], y[:n_samples], X[n_samples:], y[n_samples:]


def squared_error(X, y):
    return lambda model: float(np.mean((model.predict(X) - y) ** 2))


def weights_of(model):
    return np.ravel(model.coefficients if hasattr(model, "coefficients") else model.coef_)


def least_squares(n_samples):
    X, y = regression(n_samples, 100)
    calls = {
        FITSCOPE: partial(fit, X, y, task="regression", model="linear"),
        SKLEARN: peer("sklearn.linear_model:LinearRegression", X, y),
        INTELEX: peer("sklearnex.linear_model:LinearRegression", X, y),
    }
    return objective_race(calls, "MSE", squared_error(X, y), 1e-9)


def sgd(n_samples, n_features=50):
    X, y = regression(n_samples, n_features)
    # scikit-learn halves the squared loss, so its rate is twice ours for the same steps.
    rate = 1e-4 if n_samples > 1000 else 5e-3
    optimizer = {"name": "sgd", "learning_rate": rate, "schedule": "constant"}
    stop = {"max_steps": 10, "tolerance": 0}
    same = {"penalty": None, "learning_rate": "constant", "max_iter": 10, "tol": None}
    calls = {
        FITSCOPE: partial(fit, X, y, task="regression", optimizer=optimizer, stop=stop),
        SKLEARN: peer(
            "sklearn.linear_model:SGDRegressor", X, y, eta0=2 * rate, random_state=0, **same
        ),
    }
    return objective_race(calls, "MSE", squared_error(X, y), 0.005 if n_samples > 1000 else 0.03)


def lasso(n_samples):
    X, y, largest = sparse_regression(n_samples)
    alpha = largest / 1000
    penalty = {"name": "lasso", "alpha": alpha}
    calls = {
        FITSCOPE: partial(
            fit, X, y, task="regression", regularizer=penalty, stop={"tolerance": 1e-6}
        ),
        SKLEARN: peer("sklearn.linear_model:Lasso", X, y, alpha=alpha, tol=1e-6),
        "skglm": peer("skglm:Lasso", X, y, alpha=alpha, tol=1e-6),
    }

    def objective(model):
        return squared_error(X, y)(model) + 2 * alpha * np.abs(weights_of(model)).sum()

    return objective_race(calls, "objective", objective, 1e-5)


def path(n_samples):
    X, y, largest = sparse_regression(n_samples)
    alphas = np.geomspace(largest, largest / 1000, 100)

    def by_skglm():
        return resolve_name("skglm:Lasso")(tol=1e-6, fit_intercept=False).path(X, y, alphas)[1]

    def ours():
        models = coefficient_path(X, y, alphas, task="regression", stop={"tolerance": 1e-6})
        return np.column_stack([model.coefficients for model in models])

    def objective(weights):
        errors = np.mean((X @ weights - y[:, None]) ** 2, axis=0)
        return float(np.mean(errors + 2 * alphas * np.abs(weights).sum(axis=0)))

    calls = {
        FITSCOPE: ours,
        SKLEARN: lambda: lasso_path(X, y, alphas=alphas, tol=1e-6)[1],
        "skglm": by_skglm,
    }
    return objective_race(calls, "mean objective", objective, 1e-4)


def logistic(n_samples):
    X, y, _, _ = classification(n_samples, 50)
    ridge = {"name": "ridge", "alpha": 0.5}
    calls = {
        FITSCOPE: partial(fit, X, y, task="classification", model="logistic", regularizer=ridge),
        SKLEARN: peer("sklearn.linear_model:LogisticRegression", X, y, C=1),
        INTELEX: peer("sklearnex.linear_model:LogisticRegression", X, y, C=1),
    }

    def objective(model):
        return log_loss(y, model.predict_proba(X)) + 0.5 / n_samples * np.sum(
            weights_of(model) ** 2
        )

    return objective_race(calls, "objective", objective, 1e-6)


def classifiers(model, peers, n_samples, n_features=20):
    X, y, X_new, y_new = classification(n_samples, n_features)
    calls = {FITSCOPE: partial(fit, X, y, task="classification", model=model)}
    calls |= {name: peer(reference, X, y, **keys) for name, (reference, keys) in peers.items()}
    return held_out_race(calls, "classification", dict.fromkeys(calls, X_new), y_new)


def svm(n_samples, n_features=20, C=1.0):
    keys = {"C": C, "gamma": 1 / n_features}
    return classifiers({"name": "svm", **keys}, both("svm:SVC", **keys), n_samples, n_features)


def svm_at_scale(n_samples):
    race = svm(n_samples)
    del race.calls[SKLEARN]  # it takes several minutes
    return race


def tree(n_samples, n_features=20):
    # intelex has no single tree: this forest is one exact tree on every row and feature.
    one_tree = {"n_estimators": 1, "bootstrap": False, "max_features": None, "random_state": 0}
    exact = one_tree | {"max_bins": n_samples, "min_bin_size": 1}
    peers = {
        SKLEARN: ("sklearn.tree:DecisionTreeClassifier", {"random_state": 0}),
        INTELEX: ("sklearnex.ensemble:RandomForestClassifier", exact),
    }
    return classifiers("tree", peers, n_samples, n_features)


def forest(n_samples, n_features=20):
    peers = both("ensemble:RandomForestClassifier", n_jobs=thread_count(), random_state=0)
    if n_samples < 1000:  # threads only slow scikit-learn down here
        peers[SKLEARN] = ("sklearn.ensemble:RandomForestClassifier", {"random_state": 0})
    return classifiers({"name": "forest", "members": 100}, peers, n_samples, n_features)


def adaboost(n_samples, n_features=20):
    peers = {SKLEARN: ("sklearn.ensemble:AdaBoostClassifier", {"n_estimators": 100})}
    return classifiers({"name": "adaboost", "members": 100}, peers, n_samples, n_features)


def gradient_boosting(n_samples):
    shape = {"max_depth": 6, "learning_rate": 0.1}
    histogram = shape | {"max_iter": 100, "max_leaf_nodes": None, "early_stopping": False}
    threaded = shape | {"n_estimators": 100, "n_jobs": thread_count()}
    peers = {
        SKLEARN: ("sklearn.ensemble:HistGradientBoostingClassifier", histogram),
        "LightGBM": ("lightgbm:LGBMClassifier", threaded | {"num_leaves": 64, "verbose": -1}),
        "XGBoost": ("xgboost:XGBClassifier", threaded),
    }
    return classifiers({"name": "gradient-boosting", "members": 100, **shape}, peers, n_samples)


def naive_bayes(n_samples):
    return classifiers("naive-bayes", {SKLEARN: ("sklearn.naive_bayes:GaussianNB", {})}, n_samples)


WORKLOADS = {
    "least-squares": Workload(least_squares, 200_000, 10, SKLEARN),
    "sgd": Workload(sgd, 200_000, 5),
    "lasso": Workload(lasso, 5000, 1),
    "lasso-path": Workload(path, 5000, 1.5),
    "logistic": Workload(logistic, 100_000, 1),
    "svm": Workload(svm, 10_000, 2),
    "svm-c100": Workload(partial(svm, C=100.0), 10_000, 1.2, growth=3),
    "svm-100k": Workload(svm_at_scale, 100_000, 1.3, growth=1),
    "tree": Workload(tree, 100_000, 4),
    "forest": Workload(forest, 20_000, 2),
    "adaboost": Workload(adaboost, 20_000, 10),
    "gradient-boosting": Workload(gradient_boosting, 100_000, 1),
    "naive-bayes": Workload(naive_bayes, 1_000_000, 3),
} | {
    f"small-{race.__name__}": Workload(partial(race, n_features=2), 500, 4, SKLEARN, growth=1)
    for race in (sgd, svm, tree, forest, adaboost)
}

"""Every model on every data set that it applies to."""

from dataclasses import replace
from functools import partial

import numpy as np
from data_sets import LOADERS, REGRESSION, DataSet, load
from sklearn.metrics import log_loss
from workload import FITSCOPE, SKLEARN, Race, both, held_out_race, objective_race, peer

from fitscope.solvers import fit
from fitscope.solvers.runtime.threads import thread_count


def kind(data: DataSet) -> str:
    return "Regressor" if data.task == "regression" else "Classifier"


def race(data, ours, theirs, peers, **sections) -> Race:
    """fitscope on one form of the data, and the peers on another or the same."""
    calls = {FITSCOPE: partial(fit, ours.X, ours.y, task=data.task, **sections)}
    calls |= {name: peer(path, theirs.X, theirs.y, **keys) for name, (path, keys) in peers.items()}
    new_rows = dict.fromkeys(calls, theirs.X_new) | {FITSCOPE: ours.X_new}
    return held_out_race(calls, data.task, new_rows, ours.y_new)


def on_table(data, model, peers) -> Race:
    return race(data, data.table, data.codes, peers, model=model)


def on_scaled(data, model, peers, **sections) -> Race:
    return race(data, data.scaled, data.scaled, peers, model=model, **sections)


def tree(data):
    peers = {SKLEARN: (f"sklearn.tree:DecisionTree{kind(data)}", {"random_state": 0})}
    return on_table(data, {"name": "tree", "categories": "two-way"}, peers)


def forest(data):
    keys = {"n_estimators": 60, "n_jobs": thread_count(), "random_state": 0}
    peers = both(f"ensemble:RandomForest{kind(data)}", **keys)
    return on_table(data, {"name": "forest", "members": 60}, peers)


def boosting(data):
    shape = {"max_depth": 6, "learning_rate": 0.1}
    histogram = shape | {"max_iter": 20, "max_leaf_nodes": None, "early_stopping": False}
    threaded = shape | {"n_estimators": 20, "n_jobs": thread_count()}
    types = ["c" if j in data.categorical else "q" for j in range(data.codes.X.shape[1])]
    peers = {
        SKLEARN: (
            f"sklearn.ensemble:HistGradientBoosting{kind(data)}",
            histogram | {"categorical_features": data.categorical or None},
        ),
        "LightGBM": (
            f"lightgbm:LGBM{kind(data)}",
            threaded
            | {"num_leaves": 64, "verbose": -1}
            | {"fit_keys": {"categorical_feature": data.categorical}},
        ),
        "XGBoost": (
            f"xgboost:XGB{kind(data)}",
            threaded | {"enable_categorical": True, "feature_types": types},
        ),
    }
    return on_table(
        data, {"name": "gradient-boosting", "members": 20, "min_leaf": 20, **shape}, peers
    )


def adaboost(data):
    """The classes are numbered so that both libraries settle a tied leaf alike.

    scikit-learn takes the first class; fitscope the commoner, and then the one with the lower mean
    in the first column. One tie changes every later stump, and so the error.
    """
    X, y = data.codes.X, data.codes.y
    ranks = np.lexsort((np.bincount(y, X[:, 0]), -np.bincount(y))).argsort()
    codes = replace(data.codes, y=ranks[y], y_new=ranks[data.codes.y_new])
    peers = {SKLEARN: ("sklearn.ensemble:AdaBoostClassifier", {"random_state": 0})}
    return race(data, codes, codes, peers, model="adaboost")


def knn(data):
    peers = both(f"neighbors:KNeighbors{kind(data)}", n_jobs=thread_count())
    return replace(on_scaled(data, "knn", peers), with_predicting=True)


def svm(data):
    return on_scaled(data, "svm", both("svm:SVR" if data.task == "regression" else "svm:SVC"))


def naive_bayes(data):
    return on_scaled(data, "naive-bayes", {SKLEARN: ("sklearn.naive_bayes:GaussianNB", {})})


def word_counts(distribution):
    """Both libraries get the same dense counts."""
    data, name = load("sms"), f"sklearn.naive_bayes:{distribution.title()}NB"
    model = {"name": "naive-bayes", "distribution": distribution}
    return race(data, data.codes, data.codes, {SKLEARN: (name, {})}, model=model)


def softmax(data):
    """The peers stop at their default tolerance, and fitscope's objective must be as low."""
    X, y = data.scaled.X, data.scaled.y
    peers = both("linear_model:LogisticRegression", C=1, max_iter=1000)
    calls = on_scaled(data, "logistic", peers, regularizer={"name": "ridge", "alpha": 0.5}).calls

    def objective(model):
        weights = model.coef_ if hasattr(model, "coef_") else model.coefficients
        return log_loss(y, model.predict_proba(X)) + 0.5 / len(y) * np.sum(weights**2)

    return objective_race(calls, "objective", objective, 1e-6, data.scaled.X_new)


def network(data):
    """64 ReLU units, trained by Adam at a constant rate for 10 epochs in batches of 64."""
    same = {"hidden_layer_sizes": (64,), "alpha": 0, "batch_size": 64, "max_iter": 10}
    peers = {SKLEARN: (f"sklearn.neural_network:MLP{kind(data)}", same | {"random_state": 0})}
    return on_scaled(
        data,
        {"name": "mlp", "hidden": [64]},
        peers,
        optimizer={"name": "adam", "learning_rate": 1e-3, "batch_size": 64},
        stop={"max_steps": 10, "tolerance": 0},
    )


MODELS = (tree, forest, boosting, adaboost, knn, svm, softmax, naive_bayes, network)
CLASSES_ONLY = (adaboost, softmax, naive_bayes)

WORKLOADS = {
    f"{model.__name__.replace('_', '-')}/{name}": lambda model=model, name=name: model(load(name))
    for model in MODELS
    for name in LOADERS
    if not (model in CLASSES_ONLY and name in REGRESSION)
} | {f"{name}-bayes/sms": partial(word_counts, name) for name in ("multinomial", "bernoulli")}

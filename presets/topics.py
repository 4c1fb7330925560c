"""The built-in presets by topic, in teaching order. Each is listed exactly once."""

USER_TOPIC = "Your presets"

TOPICS = {
    "Fitting a line": (
        "first-fit",
        "line-exact",
        "line-descent",
        "huber-outlier",
        "normal-equation-vs-descent",
    ),
    "The learning rate and scaling": (
        "three-learning-rates",
        "line-diverges",
        "find-learning-rate",
        "line-search",
        "engel",
        "scaled-vs-unscaled",
    ),
    "Stochastic descent and other optimizers": (
        "line-sgd",
        "line-mini-batch",
        "batch-vs-stochastic",
        "sorted-rows",
        "momentum",
        "adagrad",
        "rmsprop",
        "adam",
        "optimizer-race",
        "local-minimum",
    ),
    "Overfitting and validation": (
        "quadratic",
        "overfitting",
        "validation-curve",
        "learning-curve-underfit",
        "learning-curve-overfit",
        "bias-variance",
        "cross-validation",
    ),
    "Regularization": (
        "ridge",
        "ridge-path",
        "lasso",
        "lasso-path",
        "elastic-net-steadier",
        "find-alpha",
        "early-stopping",
    ),
    "Logistic regression": (
        "iris-logistic",
        "cancer-threshold",
        "iris-softmax",
    ),
    "Support vector machines": (
        "linear-svm",
        "circles-poly",
        "moons-svm",
        "svm-grid",
        "sine-svr",
    ),
    "Naive Bayes and nearest neighbours": (
        "penguins-bayes",
        "spirals-knn",
    ),
    "Decision trees": (
        "tennis-id3",
        "iris-tree",
        "sine-tree",
    ),
    "Ensembles": (
        "moons-voting",
        "moons-bagging",
        "wine-forest",
        "circles-adaboost",
        "sine-boosting",
        "classifiers-on-moons",
    ),
    "Data of your own": ("paint",),
}

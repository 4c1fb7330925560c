"""Put a script together: its heading, imports, rows, training and scoring."""

import re

import numpy as np

from fitscope.solvers.common.errors import InputError
from fitscope.solvers.core.contract import Problem
from fitscope.solvers.core.settings import Settings
from fitscope.solvers.core.specs import SklearnEquivalent
from fitscope.solvers.training.problem import make_problem

from ...preparation import PreparedExperiment
from .code_text import comment, indented, merge_imports
from .preprocessing import CLASSES, preprocessing_code
from .rows import rows_code
from .training import training_code

_MODULES = {
    "config_context": "sklearn",
    "make_pipeline": "sklearn.pipeline",
    "make_column_transformer": "sklearn.compose",
    "SimpleImputer": "sklearn.impute",
    "FunctionTransformer": "sklearn.preprocessing",
    **dict.fromkeys(
        ("StandardScaler", "MinMaxScaler", "PolynomialFeatures", "OneHotEncoder", "OrdinalEncoder"),
        "sklearn.preprocessing",
    ),
}
_METRICS = {
    "regression": {"mse": "mean_squared_error", "r2": "r2_score"},
    "classification": {"accuracy": "accuracy_score"},
}
_LARGEST_TERMS = {
    r"\b(DecisionTree|RandomForest|GradientBoosting)\w+": float(np.finfo(np.float32).max),
    r"\bQuantileRegressor": 1e15,  # the limit of HiGHS, its solver
}


def script_for(prepared: PreparedExperiment) -> str:
    """Write a script that trains the model and prints lines such as "validation accuracy: 0.95"."""
    settings = prepared.settings
    problem = make_problem(settings, prepared.train)
    equivalent = _equivalent(problem, settings)
    _check_range(equivalent.call, prepared, problem)
    rows = rows_code(prepared)
    preprocessing = preprocessing_code(prepared, problem)
    training, caveats = training_code(preprocessing, equivalent.call, problem, settings)
    classes = [code for name, code in CLASSES.items() if name in training]
    if classes := [*classes, *dict.fromkeys(equivalent.definitions)]:
        training = "\n" + "\n\n\n".join([*classes, training])
    body = "\n\n".join([rows.code, training, _scoring(prepared)])
    if rows.appendix:
        body = f"def main():\n{indented(body)}\n\n\n{rows.appendix}\n\nmain()"

    imports = [*rows.imports, *equivalent.imports, "import numpy as np"]
    imports += [f"from sklearn.metrics import {name}" for name in _METRICS[settings.task].values()]
    imports += [f"from {m} import {name}" for name, m in _MODULES.items() if name in training]
    title = prepared.experiment.title or f"{settings.model_spec.name} on {prepared.source.title}"
    heading = [comment(f"{title.rstrip('.')}: exported by fitscope.")]
    caveats = (equivalent.caveat, *preprocessing.caveats, *caveats, *_stop_caveats(settings))
    if (n_rows := prepared.sizes["train"]) > len(prepared.train):
        sample = f"this script fits a sample of {len(prepared.train):,}"
        caveats = (*caveats, f"fitscope streams {n_rows:,} training rows; {sample}.")
    if caveat := " ".join(filter(None, caveats)):
        heading.append(comment(f"Not an exact equivalent. {caveat}"))
    gap = "\n\n\n" if body.startswith("def ") else "\n\n"
    return "\n#\n".join(heading) + f"\n\n{merge_imports(imports)}{gap}{body}\n"


def _equivalent(problem: Problem, settings: Settings) -> SklearnEquivalent:
    spec = settings.model_spec
    if spec.equivalent:
        return spec.equivalent(problem, settings)
    dummy = "DummyClassifier" if problem.n_classes else "DummyRegressor"
    return SklearnEquivalent(
        (f"from sklearn.dummy import {dummy}",),
        f"{dummy}()",
        f"scikit-learn has no {spec.name} model, so a constant prediction takes its place.",
    )


def _check_range(estimator: str, prepared: PreparedExperiment, problem: Problem) -> None:
    for pattern, limit in _LARGEST_TERMS.items():
        designs = (problem.preprocessor.design(rows.X) for rows in prepared.sets.values())
        if (found := re.search(pattern, estimator)) and any(abs(X).max() >= limit for X in designs):
            raise InputError(
                f"scikit-learn's {found[0]} takes no value beyond {limit:.2g}, so the script would "
                "fail. Set features.scale to standard."
            )


def _stop_caveats(settings: Settings) -> list[str]:
    caveats = []
    if settings.steps.iterative and settings.stopping.patience:
        caveats.append("fitscope stops early, by the validation rows; this script does not.")
    if settings.stopping.seconds:
        caveats.append("This script has no time limit.")
    return caveats


def _scoring(prepared: PreparedExperiment) -> str:
    settings = prepared.settings
    predicted, threshold = "model.predict(X[rows])", settings.threshold
    if prepared.train.target.fit_log:
        predicted = f"np.exp({predicted})"
    if settings.n_classes == 2 and threshold != 0.5:
        # A model with no probabilities has its score read as log-odds.
        predicted = (
            f"(\n        model.predict_proba(X[rows])[:, 1] >= {threshold}\n"
            '        if hasattr(model, "predict_proba")\n'
            f"        else 1 / (1 + np.exp(-model.decision_function(X[rows]))) >= {threshold}\n"
            "    )"
        )
    sets = ", ".join(f'("{name}", {name})' for name in prepared.sets)
    lines = [f"for name, rows in [{sets}]:", f"    predicted = {predicted}"]
    weights = "" if prepared.train.sample_weight is None else ", sample_weight=weights[rows]"
    for name, function in _METRICS[settings.task].items():
        lines.append(f"    {name} = {function}(y[rows], predicted{weights})")
        lines.append(f'    print(f"{{name}} {name}: {{{name}:.8g}}")')
    return "\n".join(lines)

"""An experiment as a short scikit-learn script, with the same rows, split and preprocessing."""

import textwrap
from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby

import numpy as np

from fitscope.solvers.core.contract import Problem
from fitscope.solvers.core.settings import Settings
from fitscope.solvers.core.specs import SklearnEquivalent
from fitscope.solvers.training.problem import make_problem

from ..preparation import PreparedExperiment
from .script_rows import WIDTH, comment, rows_code

_HOMES = {
    "make_pipeline": "sklearn.pipeline",
    "make_column_transformer": "sklearn.compose",
    "SimpleImputer": "sklearn.impute",
    **dict.fromkeys(
        ("StandardScaler", "MinMaxScaler", "PolynomialFeatures", "OneHotEncoder", "OrdinalEncoder"),
        "sklearn.preprocessing",
    ),
}
_RANGE_SCALER = """\
class RangeScaler(MinMaxScaler):
    def transform(self, X):
        return X * self.scale_  # a shift would act as an intercept


"""
_METRICS = {
    "regression": {"mse": "mean_squared_error", "r2": "r2_score"},
    "classification": {"accuracy": "accuracy_score"},
}


def script_for(prepared: PreparedExperiment) -> str:
    """The script prints lines such as "validation accuracy: 0.95"."""
    settings = prepared.settings
    problem = make_problem(settings, prepared.train)
    equivalent = _equivalent(problem, settings)
    steps, lead = _preprocessing(prepared, problem)
    rows = rows_code(prepared)
    metrics = _METRICS[settings.task]

    pipeline = _call("make_pipeline", [*steps, equivalent.call]) if steps else equivalent.call
    training = f"{lead}model = {pipeline}\nmodel.fit(X[train], y[train])"
    if "RangeScaler" in training:
        training = "\n" + _RANGE_SCALER + training
    body = "\n\n".join([rows.code, training, _scoring(prepared, problem)])
    if rows.appendix:
        body = f"def main():\n{textwrap.indent(body, '    ')}\n\n\n{rows.appendix}\n\nmain()"

    imports = [*rows.imports, *equivalent.imports, "import numpy as np"]
    imports += [f"from sklearn.metrics import {name}" for name in metrics.values()]
    imports += [f"from {home} import {name}" for name, home in _HOMES.items() if name in training]
    title = prepared.experiment.title or f"{settings.model['name']} on {prepared.source.title}"
    heading = [comment(f"{title.rstrip('.')}: exported by fitscope.")]
    if caveats := _caveats(equivalent, settings):
        heading.append(comment("Not an exact equivalent. " + " ".join(caveats)))
    gap = "\n\n\n" if body.startswith("def ") else "\n\n"
    return "\n#\n".join(heading) + f"\n\n{_merged(imports)}{gap}{body}\n"


def _equivalent(problem: Problem, settings: Settings) -> SklearnEquivalent:
    if declared := settings.model_spec.equivalent:
        return declared(problem, settings)
    stand_in = "DummyClassifier" if problem.n_classes else "DummyRegressor"
    return SklearnEquivalent(
        (f"from sklearn.dummy import {stand_in}",),
        f"{stand_in}()",
        f"scikit-learn has no {settings.model['name']} model, so a constant guess holds its place.",
    )


def _caveats(equivalent: SklearnEquivalent, settings: Settings) -> list[str]:
    caveats = [equivalent.caveat] if equivalent.caveat else []
    if settings.steps.iterative and settings.stop["patience"]:
        caveats.append("fitscope stops early, by the validation rows; this script does not.")
    if settings.steps.iterative and settings.stop["seconds"]:
        caveats.append("This script has no time limit.")
    return caveats


def _preprocessing(prepared: PreparedExperiment, problem: Problem) -> tuple[list[str], str]:
    """The pipeline's steps, and any definitions that they need. They give fitscope's design."""
    X, preprocessor = prepared.source.data.X, problem.preprocessor
    columns, seen, degree = range(X.shape[1]), preprocessor.seen, preprocessor.degree
    numeric = [column for column in columns if column not in seen]
    fill = ["SimpleImputer(keep_empty_features=True)"] * bool(np.isnan(X[:, numeric]).any())
    scale = _scaler(prepared.settings)
    if not seen:
        expand = [f"PolynomialFeatures({degree}, include_bias=False)"] * (degree > 1)
        return [*fill, *expand, *scale], ""

    groups = {"numbers": [*fill, *scale]} if numeric else {}
    groups["categories"] = _encoder(problem, X)
    runs = groupby(columns, lambda column: "categories" if column in seen else "numbers")
    parts = [f"({name}, {list(run)})" for name, run in runs]
    if degree > 1 and numeric:
        products = f"PolynomialFeatures((2, {degree}), include_bias=False)"
        groups["products"] = [*fill, products, *scale]
        parts.append(f"(products, {numeric})")
    lead = "".join(f"{name} = {_chained(steps)}\n" for name, steps in groups.items())
    return ["columns"], f"{lead}columns = {_call('make_column_transformer', parts)}\n"


def _scaler(settings: Settings) -> list[str]:
    """With no intercept nothing is shifted, since a shift would act as one."""
    centred = settings.model.get("intercept", True)
    match settings.features["scale"]:
        case "standard":
            return ["StandardScaler()" if centred else "StandardScaler(with_mean=False)"]
        case "minmax":
            return ["MinMaxScaler()" if centred else "RangeScaler()"]
    return []


def _encoder(problem: Problem, X: np.ndarray) -> list[str]:
    preprocessor, steps = problem.preprocessor, []
    gaps = any(not np.isin(X[:, i], codes).all() for i, codes in preprocessor.seen.items())
    if gaps:  # a category that training never saw counts as missing
        steps.append('OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=np.nan)')
        steps.append('SimpleImputer(strategy="most_frequent", keep_empty_features=True)')
    if preprocessor.encoding == "codes":
        return steps or ["OrdinalEncoder()"]
    drop = "first" if preprocessor.encoding == "dummy" else "if_binary"
    return [*steps, f'OneHotEncoder(drop="{drop}", sparse_output=False)']


def _scoring(prepared: PreparedExperiment, problem: Problem) -> str:
    settings = prepared.settings
    predicted, threshold = "model.predict(X[rows])", settings.model["threshold"]
    if problem.n_classes == 2 and threshold != 0.5:
        # A model with no probabilities has its score read as log-odds.
        predicted = (
            f"(\n        model.predict_proba(X[rows])[:, 1] >= {threshold}\n"
            '        if hasattr(model, "predict_proba")\n'
            f"        else 1 / (1 + np.exp(-model.decision_function(X[rows]))) >= {threshold}\n"
            "    )"
        )
    sets = ", ".join(f'("{name}", {name})' for name in prepared.sets)
    lines = [f"for name, rows in [{sets}]:", f"    predicted = {predicted}"]
    for name, function in _METRICS[settings.task].items():
        lines.append(f'    print(f"{{name}} {name}: {{{function}(y[rows], predicted):.8g}}")')
    return "\n".join(lines)


def _chained(steps: list[str]) -> str:
    if len(steps) > 1:
        return _call("make_pipeline", steps)
    return steps[0] if steps else '"passthrough"'


def _call(function: str, arguments: list[str]) -> str:
    line = f"{function}({', '.join(arguments)})"
    if len(line) <= WIDTH - 18 and "\n" not in line:
        return line
    return f"{function}(\n" + "".join(textwrap.indent(f"{a},\n", "    ") for a in arguments) + ")"


def _merged(imports: Iterable[str]) -> str:
    """Sorted, with one line for each module."""
    plain = set()
    names: defaultdict[str, set[str]] = defaultdict(set)
    for line in imports:
        module, found, imported = line.removeprefix("from ").partition(" import ")
        if found:
            names[module] |= {name.strip() for name in imported.split(",")}
        else:
            plain.add(line)
    lines = (f"from {module} import {', '.join(sorted(names[module]))}" for module in sorted(names))
    return "\n".join([*sorted(plain), *lines])

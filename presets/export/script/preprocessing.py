"""The scikit-learn transformers that give fitscope's design matrix."""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.core.contract import Problem
from fitscope.solvers.core.settings import Settings
from fitscope.solvers.preprocessing.categories import missing_code
from fitscope.solvers.preprocessing.preprocessor import Preprocessor
from fitscope.solvers.training.powers import MAX_CANCELLATION, distant_column

from ...preparation import PreparedExperiment
from .code_text import call

MAX_LISTED = 12
REQUEST_WEIGHTS = ".set_fit_request(sample_weight=True)"

CLASSES = {
    "RangeScaler": """\
class RangeScaler(MinMaxScaler):
    def transform(self, X):
        return X * self.scale_  # a shift would act as an intercept""",
    "WeightedImputer": """\
class WeightedImputer(SimpleImputer):
    def fit(self, X, y=None, sample_weight=None):
        super().fit(X)
        for j in np.flatnonzero(~np.isnan(X).all(axis=0)):
            known = ~np.isnan(X[:, j])
            self.statistics_[j] = np.average(X[known, j], weights=sample_weight[known])
        return self""",
}
"""The transformers that scikit-learn lacks, which a script defines if it uses them."""


class PreprocessingCode(NamedTuple):
    steps: list[str]
    """The transformers of the pipeline, in order."""
    definitions: str = ""
    """Assignments that the steps refer to."""
    caveats: tuple[str, ...] = ()


def preprocessing_code(prepared: PreparedExperiment, problem: Problem) -> PreprocessingCode:
    """Write the steps that fill, encode, expand and scale the columns."""
    preprocessor = problem.preprocessor
    X, weighted = prepared.source.data.X, prepared.source.data.sample_weight is not None
    columns, categorical, degree = range(X.shape[1]), preprocessor.seen, preprocessor.degree
    numeric = [column for column in columns if column not in categorical]
    fill = [_mean_imputer(weighted)] if np.isnan(X[:, numeric]).any() else []
    scale = _scaler(prepared.settings, preprocessor, weighted)
    centre, caveats = _centring(prepared.settings, problem, weighted)
    words = {i for i, column in enumerate(preprocessor.columns) if column.counted_word and scale}
    if not (categorical or words):
        expand = [f"PolynomialFeatures({degree}, include_bias=False)"] if degree > 1 else []
        return PreprocessingCode([*fill, *centre, *expand, *scale], caveats=caveats)

    groups = {"numbers": [*fill, *scale]} if len(numeric) > len(words) else {}
    groups |= {"words": []} if words else {}
    encoders = {column: tuple(_encoder(preprocessor, X, column)) for column in categorical}
    names = {
        steps: f"categories_{i + 1}" if i else "categories"
        for i, steps in enumerate(dict.fromkeys(encoders.values()))
    }
    groups |= {name: list(steps) for steps, name in names.items()}
    group_of = dict.fromkeys(words, "words") | {i: names[steps] for i, steps in encoders.items()}
    runs = groupby(columns, lambda i: group_of.get(i, "numbers"))
    parts = [f"({name}, {_positions(list(run))})" for name, run in runs]
    if degree > 1 and numeric:
        products = f"PolynomialFeatures((2, {degree}), include_bias=False)"
        groups["products"] = [*fill, *centre, products, *scale]
        parts.append(f"(products, {numeric})")
    definitions = "".join(f"{name} = {chained(steps)}\n" for name, steps in groups.items())
    definitions += f"columns = {call('make_column_transformer', parts)}\n"
    return PreprocessingCode(["columns"], definitions, caveats)


def _positions(run: list[int]) -> str:
    """Write consecutive column numbers."""
    return str(run) if len(run) <= MAX_LISTED else f"list(range({run[0]}, {run[-1] + 1}))"


def chained(steps: list[str]) -> str:
    """Write the steps as one estimator."""
    if len(steps) > 1:
        return call("make_pipeline", steps)
    return steps[0] if steps else '"passthrough"'


def _mean_imputer(weighted: bool) -> str:
    if weighted:
        return f"WeightedImputer(keep_empty_features=True){REQUEST_WEIGHTS}"
    return "SimpleImputer(keep_empty_features=True)"


def _centring(
    settings: Settings, problem: Problem, weighted: bool
) -> tuple[list[str], tuple[str, ...]]:
    """The step that keeps a linear model's powers from cancelling, or a caveat if none can."""
    is_linear = "intercept" in settings.model
    if not (is_linear and (column := distant_column(problem, MAX_CANCELLATION))):
        return [], ()
    if settings.model["intercept"] and not any(settings.penalty):  # centring changes no optimum
        return ["StandardScaler()" + REQUEST_WEIGHTS * weighted], ()
    if any(settings.penalty) and settings.feature_config.scale != "none":
        return [], ()
    return [], (f"The powers of {column} are so alike that scikit-learn may miss the optimum.",)


def _scaler(settings: Settings, preprocessor: Preprocessor, weighted: bool) -> list[str]:
    centred = settings.model.get("intercept", True)  # a shift would act as an intercept
    match settings.feature_config.scale:
        case "standard":
            scaler = "StandardScaler()" if centred else "StandardScaler(with_mean=False)"
            return [scaler + REQUEST_WEIGHTS if weighted else scaler]
        case "minmax":
            return ["MinMaxScaler()" if centred else "RangeScaler()"]
        case "shared":
            return _shared_scaler(preprocessor)
    return []


def _shared_scaler(preprocessor: Preprocessor) -> list[str]:
    """Write the training rows' range as numbers, since no scaler of scikit-learn shares one."""
    assert preprocessor.shift is not None and preprocessor.scale is not None
    numeric = [i for i, (c, _) in enumerate(preprocessor.sources) if c not in preprocessor.seen]
    if not numeric:
        return []
    shift, scale = float(preprocessor.shift[numeric[0]]), float(preprocessor.scale[numeric[0]])
    shifted = f"(X {'-+'[shift < 0]} {abs(shift)!r})" if shift else "X"
    return [f"FunctionTransformer(lambda X: {shifted} / {scale!r})"]


def _encoder(preprocessor: Preprocessor, X: Floats, index: int) -> list[str]:
    """Write the steps that fill and encode one category column."""
    steps, codes = [], preprocessor.seen[index].tolist()
    if not np.isin(X[:, index], codes).all():
        # Unknown categories become NaN, and so do missing ones unless they are a category.
        arguments = ['handle_unknown="use_encoded_value"', "unknown_value=np.nan"]
        if missing_code(preprocessor.columns[index]) in codes:
            arguments.append(f"encoded_missing_value={len(codes) - 1}")
        # scikit-learn's "most_frequent" takes no weights, and breaks ties by the categories' names.
        most_frequent = codes.index(preprocessor.fill[index])
        constant = f'strategy="constant", fill_value={most_frequent}, keep_empty_features=True'
        steps += [call("OrdinalEncoder", arguments), f"SimpleImputer({constant})"]
    if preprocessor.encoding == "codes":
        return steps or ["OrdinalEncoder()"]
    drop = 'drop="first", ' if index in preprocessor.references else ""
    return [*steps, f"OneHotEncoder({drop}sparse_output=False)"]

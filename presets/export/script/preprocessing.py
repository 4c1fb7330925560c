"""The scikit-learn transformers that give fitscope's design matrix."""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.core.settings import Settings
from fitscope.solvers.preprocessing.preprocessor import Preprocessor

from ...preparation import PreparedExperiment
from .code_text import call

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
            cells, counts = X[known, j], sample_weight[known]
            if self.strategy == "mean":
                self.statistics_[j] = np.average(cells, weights=counts)
            else:
                self.statistics_[j] = np.bincount(cells.astype(int), counts).argmax()
        return self""",
}
"""The transformers that scikit-learn lacks, which a script defines if it uses them."""


class PreprocessingCode(NamedTuple):
    steps: list[str]
    """The transformers of the pipeline, in order."""
    definitions: str = ""
    """Assignments that the steps refer to."""


def preprocessing_code(
    prepared: PreparedExperiment, preprocessor: Preprocessor
) -> PreprocessingCode:
    """Write the steps that fill, encode, expand and scale the columns."""
    X, weighted = prepared.source.data.X, prepared.source.data.sample_weight is not None
    columns, categorical, degree = range(X.shape[1]), preprocessor.seen, preprocessor.degree
    numeric = [column for column in columns if column not in categorical]
    fill = [_imputer("", weighted)] if np.isnan(X[:, numeric]).any() else []
    scale = _scaler(prepared.settings, weighted)
    if not categorical:
        expand = [f"PolynomialFeatures({degree}, include_bias=False)"] if degree > 1 else []
        return PreprocessingCode([*fill, *expand, *scale])

    groups = {"numbers": [*fill, *scale]} if numeric else {}
    groups["categories"] = _encoder(preprocessor, X, weighted)
    runs = groupby(columns, lambda column: "categories" if column in categorical else "numbers")
    parts = [f"({name}, {list(run)})" for name, run in runs]
    if degree > 1 and numeric:
        products = f"PolynomialFeatures((2, {degree}), include_bias=False)"
        groups["products"] = [*fill, products, *scale]
        parts.append(f"(products, {numeric})")
    definitions = "".join(f"{name} = {chained(steps)}\n" for name, steps in groups.items())
    definitions += f"columns = {call('make_column_transformer', parts)}\n"
    return PreprocessingCode(["columns"], definitions)


def chained(steps: list[str]) -> str:
    """Write the steps as one estimator."""
    if len(steps) > 1:
        return call("make_pipeline", steps)
    return steps[0] if steps else '"passthrough"'


def _imputer(strategy: str, weighted: bool) -> str:
    arguments = [f'strategy="{strategy}"'] if strategy else []
    text = f"({', '.join([*arguments, 'keep_empty_features=True'])})"
    if weighted:
        return f"WeightedImputer{text}{REQUEST_WEIGHTS}"
    return f"SimpleImputer{text}"


def _scaler(settings: Settings, weighted: bool) -> list[str]:
    centred = settings.model.get("intercept", True)  # a shift would act as an intercept
    match settings.feature_config.scale:
        case "standard":
            scaler = "StandardScaler()" if centred else "StandardScaler(with_mean=False)"
            return [scaler + REQUEST_WEIGHTS if weighted else scaler]
        case "minmax":
            return ["MinMaxScaler()" if centred else "RangeScaler()"]
    return []


def _encoder(preprocessor: Preprocessor, X: Floats, weighted: bool) -> list[str]:
    steps = []
    # A category that training never saw counts as missing.
    if any(not np.isin(X[:, i], codes).all() for i, codes in preprocessor.seen.items()):
        steps.append('OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=np.nan)')
        steps.append(_imputer("most_frequent", weighted))
    if preprocessor.encoding == "codes":
        return steps or ["OrdinalEncoder()"]
    drop = "first" if preprocessor.encoding == "dummy" else "if_binary"
    return [*steps, f'OneHotEncoder(drop="{drop}", sparse_output=False)']

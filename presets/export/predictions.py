"""A fitted model applied to another table: its predictions, or its scores."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fitscope.solvers.common.data import Column, Data, Floats
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.parameters import Section
from fitscope.solvers.core.contract import Prediction
from fitscope.solvers.evaluation import metrics
from fitscope.solvers.training.model import Model

from ..data.new_rows import Schema
from ..result import FORMAT
from .csv_text import csv_text, decode_target, prediction_columns


@dataclass(frozen=True, eq=False)
class TablePredictions:
    prediction: Prediction
    target: Column
    kept: dict[str, list[str]]
    """The identifiers, and any other columns that are carried along, as they were written."""
    warnings: list[str]

    def as_csv(self, name: str) -> str:
        """Write a line for each row, with the predictions under this name."""
        columns = prediction_columns(self.prediction, self.target, name)
        if clash := next((heading for heading in self.kept if heading in columns), None):
            raise InputError(
                f"{clash} would name both a kept column and a prediction. "
                "Give --as another name, or do not keep that column."
            )
        return csv_text(self.kept | columns)

    def as_json(self) -> dict[str, Any]:
        prediction, target = self.prediction, self.target
        result = {"format": FORMAT, "predictions": decode_target(prediction.values, target)}
        if target.categories:
            result["classes"] = target.categories
        if prediction.probabilities is not None:
            result["probabilities"] = prediction.probabilities
        if self.kept:
            result["kept"] = self.kept
        return result | {"warnings": self.warnings}


@dataclass(frozen=True, eq=False)
class TableScores:
    rows: Data
    scores: dict[str, Any]
    weights_name: str
    warnings: list[str]

    def as_json(self) -> dict[str, Any]:
        target, confusion = self.rows.target, self.scores.get("confusion")
        per_class = metrics.per_class(np.array(confusion)) if confusion else []
        return {
            "format": FORMAT,
            "target": target.name,
            **({"classes": target.categories} if target.categories else {}),
            **({"weights": self.weights_name} if self.weights_name else {}),
            "rows": len(self.rows),
            "metrics": self.scores,
            "per_class": dict(zip(target.categories, per_class, strict=True)),
            "warnings": self.warnings,
        }


def predict_table(
    model: Model, reading: Section, path: str, keep: Sequence[str] = ()
) -> TablePredictions:
    """Predict every row of a table, which is read as `reading` describes."""
    warnings: list[str] = []
    schema = Schema(model.preprocessor.columns, reading, carried=keep, with_ids=True)
    X, kept = schema.read(path, warnings.append)
    warnings += _cautions(model, X)
    return TablePredictions(model.predict_encoded(X), model.target, kept, warnings)


def score_table(model: Model, reading: Section, path: str, target_name: str = "") -> TableScores:
    """Score the labelled rows of a table. Its target is in the training column unless named."""
    warnings: list[str] = []
    target = replace(model.target, name=target_name or model.target.name)
    schema = Schema(model.preprocessor.columns, reading, target)
    schema = replace(schema, weights=schema.training["weights"])
    rows = schema.read_labelled(path, warnings.append).data
    warnings += _cautions(model, rows.X)
    scores = metrics.score_rows(rows, model.predict_encoded(rows.X))
    return TableScores(rows, scores, schema.weights * (rows.sample_weight is not None), warnings)


def _cautions(model: Model, X: Floats) -> list[str]:
    warnings = model.preprocessor.unseen(X)
    if n_incomplete := int(np.isnan(X).any(axis=1).sum()):
        warnings.append(
            f"Missing values, in {n_incomplete:,} of {len(X):,} rows, are treated as in training."
        )
    if model.status == "interrupted":
        warnings.append(f"This model's training was interrupted. {model.message}")
    if model.status == "stalled":
        warnings.append(f"This model's training did not reach the optimum. {model.message}")
    return warnings

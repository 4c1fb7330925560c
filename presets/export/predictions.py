"""A fitted model applied to another table: its predictions, or its scores."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fitscope.solvers.common.data import Column, Data, Floats
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.parameters import Section
from fitscope.solvers.core.contract import Prediction
from fitscope.solvers.evaluation import metrics
from fitscope.solvers.studies.trial import join_predictions
from fitscope.solvers.studies.trial_setup import concatenate
from fitscope.solvers.training.model import Model

from ..data.new_rows import Schema
from ..result import FORMAT
from .csv_text import csv_text, decode_target, prediction_columns

CHUNK_CELLS = 10_000_000
CSV_ROWS = 50_000


@dataclass(frozen=True, eq=False)
class TablePredictions:
    prediction: Prediction
    target: Column
    kept: dict[str, list[str]]
    """The identifiers, and any other columns that are carried along, as they were written."""
    warnings: list[str]

    def csv_parts(self, name: str) -> Iterator[str]:
        """Write a line for each row, some at a time, with the predictions under this name."""
        values, probabilities = self.prediction.values, self.prediction.probabilities
        for start in range(0, len(values), CSV_ROWS):
            rows = slice(start, start + CSV_ROWS)
            part = Prediction(values[rows], None if probabilities is None else probabilities[rows])
            columns = prediction_columns(part, self.target, name)
            if clash := next((heading for heading in self.kept if heading in columns), None):
                raise InputError(
                    f"{clash} would name both a kept column and a prediction. "
                    "Give --as another name, or do not keep that column."
                )
            text = csv_text({key: cells[rows] for key, cells in self.kept.items()} | columns)
            yield text.partition("\n")[2] if start else text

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
    schema = replace(_schema(model, reading), carried=keep, with_ids=True)
    predictor, kept = _ChunkPredictor(model), dict[str, list[str]]()
    for X, texts in schema.chunks(path, predictor.reading_warnings.append):
        predictor.add(X)
        for name, cells in texts.items():
            kept.setdefault(name, []).extend(cells)
    return TablePredictions(predictor.prediction(), model.target, kept, predictor.warnings())


def score_table(model: Model, reading: Section, path: str, target_name: str = "") -> TableScores:
    """Score the labelled rows of a table. Its target is in the training column unless named."""
    schema = _schema(model, reading)
    target = replace(model.target, name=target_name or model.target.name)
    schema = replace(schema, target=target, weights=schema.training["weights"])
    predictor, labels = _ChunkPredictor(model), []
    formula = schema.training["derive"].get(model.target.name)
    if formula and target.name != model.target.name:
        predictor.reading_warnings.append(
            f"The model predicts {model.target.name} = {formula}, and {target.name} is scored as "
            "it is, without that formula."
        )
    for data, _, _ in schema.labelled_chunks(path, predictor.reading_warnings.append):
        predictor.add(data.X)
        labels.append(replace(data, X=np.empty((len(data), 0))))
    rows = concatenate(labels)
    scores = metrics.score_rows(rows, predictor.prediction())
    weights_name = "" if rows.sample_weight is None else schema.weights
    return TableScores(rows, scores, weights_name, predictor.warnings())


def _schema(model: Model, reading: Section) -> Schema:
    stream = reading.get("stream") is True
    return Schema(model.preprocessor.columns, reading, stream=stream, max_cells=CHUNK_CELLS)


class _ChunkPredictor:
    """Predicts a table chunk after chunk, and counts what deserves a warning."""

    def __init__(self, model: Model) -> None:
        self.reading_warnings: list[str] = []
        self._model, self._parts = model, list[Prediction]()
        self._n_rows = self._n_incomplete = 0
        self._unseen = Counter[int]()

    def add(self, X: Floats) -> None:
        self._parts.append(self._model.predict_encoded(X))
        self._n_rows += len(X)
        self._n_incomplete += int(np.isnan(X).any(axis=1).sum())
        self._unseen.update(self._model.preprocessor.count_unseen(X))

    def prediction(self) -> Prediction:
        return join_predictions(self._parts)

    def warnings(self) -> list[str]:
        model, n_rows = self._model, self._n_rows
        found = self.reading_warnings + model.preprocessor.unseen_warnings(self._unseen, n_rows)
        if self._n_incomplete:
            found.append(
                f"Missing values, in {self._n_incomplete:,} of {n_rows:,} rows, are treated as in "
                "training."
            )
        if model.status == "interrupted":
            found.append(f"This model's training was interrupted. {model.message}")
        if model.status == "stalled":
            found.append(f"This model's training did not reach the optimum. {model.message}")
        return found

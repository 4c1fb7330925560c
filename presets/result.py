"""The result of a finished run, which both the JSON output and the report show."""

import json
import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from fitscope.solvers.common.formatting import count
from fitscope.solvers.core.capabilities import HasSummary
from fitscope.solvers.core.contract import Diagnosis, Prediction
from fitscope.solvers.evaluation import metrics
from fitscope.solvers.linear.inference.api import infer_from_problem
from fitscope.solvers.linear.inference.table import LEVEL, CoefficientTable, Inference
from fitscope.solvers.linear.inference.validity import (
    NoInferenceError,
    check_settings,
    check_size,
    is_regression_model,
)
from fitscope.solvers.training.diagnostics import diagnose
from fitscope.solvers.training.loop import Run
from fitscope.solvers.training.model import Model

from .experiment import SECTIONS, TOP_KEYS, Experiment
from .preparation import SETS, PreparedExperiment

FORMAT = 1


@dataclass(frozen=True, eq=False)
class Result:
    prepared: PreparedExperiment
    run: Run

    @cached_property
    def model(self) -> Model:
        return self.run.snapshot()

    @cached_property
    def experiment(self) -> Experiment:
        """The resolved experiment, with its keys in the order in which presets are written."""
        tables = self.prepared.resolved().tables
        keys = (key for key in (*TOP_KEYS, *SECTIONS) if tables.get(key, {}) != {})
        return Experiment({key: tables[key] for key in keys})

    @property
    def diverged(self) -> bool:
        return self.model.status == "diverged"

    @cached_property
    def diagnosis(self) -> Diagnosis | None:
        return diagnose(self.run, self.model, self.prepared.sets)

    @cached_property
    def predictions(self) -> dict[str, Prediction]:
        """The predictions for each set that has rows. A run that diverged has none."""
        sets = {} if self.diverged else self.prepared.sets
        return {name: self.model.predict_encoded(rows.X) for name, rows in sets.items()}

    @cached_property
    def baseline(self) -> dict[str, dict[str, Any]]:
        """The scores of always predicting the training mean, or the most frequent class."""
        train = self.prepared.train
        return {
            name: metrics.score_rows(rows, metrics.baseline_prediction(train, len(rows)))
            for name, rows in self.prepared.sets.items()
        }

    @cached_property
    def scores(self) -> dict[str, dict[str, Any]]:
        if self.diverged:
            return {name: dict.fromkeys(scores) for name, scores in self.baseline.items()}
        sets = self.prepared.sets
        return {name: metrics.score_rows(sets[name], p) for name, p in self.predictions.items()}

    @cached_property
    def inference(self) -> Inference | NoInferenceError:
        """The coefficients' standard errors, or the reason that they would be invalid."""
        if obstacle := inference_obstacle(self.prepared, self.run):
            return obstacle
        if self.model.status == "interrupted":  # Ctrl-C must not wait for them
            return NoInferenceError("the run was interrupted", "Let it finish.")
        train = self.prepared.train
        try:
            inference = infer_from_problem(self.model, self.run.problem, train)
        except NoInferenceError as error:
            return error.with_traceback(None)
        held_out = [name for name in SETS[1:] if self.prepared.data_section.get(name)]
        if not (keys := " and ".join(f"data.{name}=0" for name in held_out)):
            return inference
        note = f"Only the {count(len(train), 'training row')} count; set {keys} to use all."
        return replace(inference, notes=(*inference.notes, note))

    @cached_property
    def parameters(self) -> dict[str, Any]:
        model, predictor = self.model, self.model.predictor
        found: dict[str, Any] = {}
        if model.coefficients is not None:
            found |= {"intercept": model.intercept, "coefficients": model.coefficients}
            if model.coefficients.ndim == 2:
                found["classes"] = model.classes[model.trained_classes]
        if (importances := model.importances) is not None:
            found["importances"] = importances
        if isinstance(predictor, HasSummary):
            found = {**found, **predictor.summary(), **found}
        found = dict.fromkeys(found) if self.diverged else found
        if is_regression_model(model.settings):
            found |= _inference_keys(self.inference)
        if model.privacy:
            found["privacy"] = asdict(model.privacy)
        return {**found, "terms": model.terms}

    @property
    def warnings(self) -> list[str]:
        return list(dict.fromkeys([*self.prepared.warnings, *self.model.warnings]))

    def as_json(self) -> dict[str, Any]:
        model, run, diagnosis = self.model, self.run, self.diagnosis
        result: dict[str, Any] = {
            "format": FORMAT,
            "status": model.status,
            "message": model.message,
            "steps": model.steps,
            "best_step": run.best_step,
            "objective": None if self.diverged else model.objective,
            "experiment": self.experiment.tables,
            "data": describe_data(self.prepared),
            "metrics": {"train": {}, "validation": {}} | self.scores,
            "baseline": self.baseline,
            "per_class": self._per_class(),
            "parameters": self.parameters,
            "diagnosis": diagnosis and {"message": diagnosis.message, "remedy": diagnosis.remedy},
            "seconds": {"fit": run.seconds, "compile": run.compile_seconds},
            "warnings": self.warnings,
        }
        return {key: to_json_types(value) for key, value in result.items()}

    def _per_class(self) -> dict[str, Any]:
        names = self.model.target.categories
        return {
            name: dict(zip(names, metrics.per_class(np.array(matrix)), strict=True))
            for name, scores in self.scores.items()
            if (matrix := scores.get("confusion"))
        }


def inference_obstacle(prepared: PreparedExperiment, run: Run) -> NoInferenceError | None:
    """The reason that a run will have no standard errors, if it is known before training."""
    try:
        check_settings(run.settings, run.problem.n_classes)
        if prepared.data_section.get("stream"):
            return NoInferenceError(
                "the rows are streamed", "They need every training row; set data.stream to false."
            )
        check_size(*run.problem.design.shape)
    except NoInferenceError as error:
        return error.with_traceback(None)
    return None


def _inference_keys(inference: Inference | NoInferenceError) -> dict[str, Any]:
    if isinstance(inference, NoInferenceError):
        return {"inference": {"reason": str(inference)}}
    details: dict[str, Any] = {"distribution": "normal", "level": LEVEL}
    if math.isfinite(freedom := inference.degrees_of_freedom):
        details |= {"distribution": "t", "degrees_of_freedom": freedom}
        details["residual_sd"] = inference.residual_sd
    details |= {"notes": inference.notes, "aliased": inference.aliased}
    if reduced := inference.reduced:
        details["reduced"] = {"estimates": reduced.estimates, **_table_keys(reduced)}
    return {**_table_keys(inference), "inference": details}


def _table_keys(table: CoefficientTable) -> dict[str, Any]:
    return {key: getattr(table, key) for key in ("standard_errors", "p_values", "intervals")}


def describe_data(prepared: PreparedExperiment) -> dict[str, Any]:
    source, data = prepared.source, prepared.source.data
    return {
        "task": data.task,
        "target": data.target.name,
        **({"classes": data.target.categories} if data.n_classes else {}),
        **({"weights": source.weights_name} if source.weights_name else {}),
        "rows": len(data),
        **{name: len(prepared.rows[name]) for name in SETS},
        "features": [column.name for column in data.columns],
        "ignored": source.ignored,
        "dropped_rows": source.dropped_rows,
        "columns": [
            {"name": c.name, "kind": c.kind, "role": c.role, "missing": c.missing}
            for c in source.columns
        ],
        "notes": source.notes,
    }


def to_json_types(value: Any) -> Any:
    """Convert a value to JSON's types, with None for any number that is not finite."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): to_json_types(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_json_types(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def json_text(value: Any, *, indented: bool = False) -> str:
    """Write strict JSON in ASCII, so that no terminal can misread it."""
    return json.dumps(
        to_json_types(value), allow_nan=False, indent=2 if indented else None, default=str
    )

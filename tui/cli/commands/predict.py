"""fitscope predict: a saved model's predictions for a new table."""

import numpy as np

from fitscope.presets.data.loading import read_new_rows
from fitscope.presets.data.readers.keys import READING
from fitscope.presets.export.command import read_assignment
from fitscope.presets.export.csv_text import csv_text, decode_target, prediction_columns
from fitscope.presets.export.model_file import load_model
from fitscope.presets.result import FORMAT
from fitscope.solvers.common.parameters import Section, read_section

from ..console import Console, write_utf8
from ..exit_status import OK
from ..interruption import InterruptHandler
from ..options import Flags
from ..progress import ProgressBar


def print_predictions(model_path: str, table: str, flags: Flags) -> int:
    """Print the predictions as CSV or JSON, and return the exit status."""
    console = Console(flags)
    console.report_plugins()
    warnings: list[str] = []
    with InterruptHandler(), ProgressBar(console.terminal) as progress:
        progress.show("Loading")
        model = load_model(model_path)
        reading = _reading(model.reading, flags)
        rows = read_new_rows(table, model.preprocessor.columns, reading, warnings.append)
        progress.show("Predicting")
        prediction = model.predict_encoded(rows)

    warnings += model.preprocessor.unseen(rows)
    if n_incomplete := int(np.isnan(rows).any(axis=1).sum()):
        warnings.append(
            f"Missing values, in {n_incomplete:,} of {len(rows):,} rows, are treated as in "
            "training."
        )
    if model.status == "interrupted":
        warnings.append(f"This model's training was interrupted. {model.message}")
    if model.status == "stalled":
        warnings.append(f"This model's training did not reach the optimum. {model.message}")
    for warning in warnings:
        console.print_error(f"Warning: {warning}")

    if not flags.json:
        write_utf8(csv_text(prediction_columns(prediction, model.target)))
        return OK
    result = {"format": FORMAT, "predictions": decode_target(prediction.values, model.target)}
    if model.target.categories:
        result["classes"] = model.target.categories
    if prediction.probabilities is not None:
        result["probabilities"] = prediction.probabilities
    console.print_json(result | {"warnings": warnings})
    return OK


def _reading(saved: Section, flags: Flags) -> Section:
    """Return the keys for reading the table: those of training, overridden by --set."""
    pairs = map(read_assignment, flags.assignments)
    given = {key.removeprefix("data."): value for key, value in pairs if value is not None}
    checked = read_section("data", (p for p in READING if p.name != "categories"), given)
    # The training columns' own formats would take priority over the ones given here.
    forgotten: Section = {"spellings": {}} if given.keys() & {"decimal", "dates"} else {}
    return {**saved, **forgotten, **{key: checked[key] for key in given}}

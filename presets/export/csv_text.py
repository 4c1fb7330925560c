"""Results as CSV that a spreadsheet can open: numbers in full, and no text that it would run."""

import csv
import io
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from fitscope.solvers.common.data import Column, Floats
from fitscope.solvers.core.contract import Prediction
from fitscope.solvers.training.history import History
from fitscope.solvers.training.streamed_history import finest

from ..result import Result

Columns = Mapping[str, Sequence[Any]]

_NUMBER = re.compile(r"[+-]?\d+\.?\d*(e[+-]?\d+)?", re.IGNORECASE)
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")


def csv_text(columns: Columns) -> str:
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(map(_cell, columns))
    writer.writerows(zip(*(map(_cell, cells) for cells in columns.values()), strict=True))
    return stream.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return value if math.isfinite(value) else ""
    if not isinstance(value, str):
        return value
    text = _CONTROL.sub(lambda control: repr(control[0])[1:-1], value)
    # A spreadsheet shows a cell that starts with an apostrophe as text.
    formula = text.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(text)
    return f"'{text}" if formula else text


def decode_target(values: Floats, target: Column) -> list[Any]:
    """Return numbers as they are, and class codes as their names."""
    if not target.categories:
        return list(values.tolist())
    return [target.categories[code] for code in values.astype(np.int64).tolist()]


def prediction_columns(
    prediction: Prediction, target: Column, name: str = "prediction"
) -> dict[str, list[Any]]:
    columns = {name: decode_target(prediction.values, target)}
    if prediction.probabilities is not None:
        names = (f"p({name})" for name in target.categories)
        columns |= zip(names, prediction.probabilities.T.tolist(), strict=True)
    return columns


def predictions_csv(result: Result) -> str:
    """Write a line for each row that was scored, in the data's order."""
    prepared, target, source = result.prepared, result.model.target, result.prepared.source
    columns: dict[str, list[Any]] = {}
    numbers = np.arange(source.n_rows - len(source.data), source.n_rows)
    if source.streamed:
        numbers[: len(source.streamed.numbers)] = source.streamed.numbers
    ids = {name: read() for name, read in source.ids.items()}
    for name, prediction in result.predictions.items():
        rows = prepared.rows[name]
        part = {"row": (numbers[rows] + 1).tolist(), "set": [name] * len(rows)}
        part["actual"] = decode_target(prepared.sets[name].y, target)
        if (weights := prepared.sets[name].sample_weight) is not None:
            part["weight"] = weights.tolist()
        part |= prediction_columns(prediction, target)
        if "file" in prepared.data_section or source.dropped_rows or source.n_test_rows:
            assert source.source_rows is not None
            part["source_row"] = [row + 1 or "" for row in source.source_rows[rows].tolist()]
        named = {
            f"{key} (id)" if key in part else key: [cells[row] for row in rows.tolist()]
            for key, cells in ids.items()
        }
        for heading, cells in (named | part).items():
            columns.setdefault(heading, []).extend(cells)
    order = np.argsort(columns["row"]).tolist()
    return csv_text({heading: [cells[i] for i in order] for heading, cells in columns.items()})


def history_csv(history: History) -> str:
    loss = history.loss_name.lower().replace(" ", "_")
    steps, history = finest(history)
    columns: dict[str, Sequence[float]] = {
        "step": steps,
        "seconds": history.seconds,
        "objective": history.objective,
        f"train_{loss}": history.train,
        f"validation_{loss}": history.validation,
    }
    return csv_text({heading: cells for heading, cells in columns.items() if cells})


def rows_csv(rows: Iterable[Mapping[str, Any]]) -> str:
    """Write flat records as lines. A key that a record lacks gives an empty cell."""
    rows = list(rows)
    headings = dict.fromkeys(key for row in rows for key in row)
    return csv_text({heading: [row.get(heading) for row in rows] for heading in headings})

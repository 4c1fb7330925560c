"""A fitted model with its preprocessing, saved and loaded. Loading never runs code."""

import math
from collections.abc import Mapping
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar, get_args

import numpy as np

from fitscope.solvers.common.data import Column, Ints, Unit
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.parameters import Section
from fitscope.solvers.core.array_reader import ArrayReader
from fitscope.solvers.core.capabilities import Storable
from fitscope.solvers.core.contract import Status
from fitscope.solvers.core.privacy import Privacy
from fitscope.solvers.core.resolution import resolve
from fitscope.solvers.core.settings import Settings
from fitscope.solvers.preprocessing.categories import Encoding, missing_code
from fitscope.solvers.preprocessing.labels import narrowed
from fitscope.solvers.preprocessing.preprocessor import MAX_TERMS, Preprocessor
from fitscope.solvers.training.model import Model

from ..data.selection import READING_VERSION
from ..preparation import PreparedExperiment
from .archive import Arrays, pack, unpack
from .saved_model import SavedModel
from .writing import write_atomically

Kind = TypeVar("Kind")

_PREDICTOR = "predictor/"


def can_save(settings: Settings) -> bool:
    return settings.model_spec.restore is not None and all(map(can_save, settings.members))


def save_fit(model: Model, path: Path | str, *, force: bool = False) -> None:
    """Save a model for `load_model` and `fitscope predict`.

    Args:
        model: What `fit`, `train` or `load_model` gave.
        path: The model file.
        force: Overwrite an existing file.

    Raises:
        ValueError: The run diverged, its plugin cannot be saved, or the file cannot be written.

    Example:
        >>> from tempfile import TemporaryDirectory
        >>> from fitscope.solvers import fit
        >>> with TemporaryDirectory() as folder:
        ...     save_fit(fit([0, 1], [1, 3], task="regression"), f"{folder}/line.fitscope")
    """
    units = {column.name: column.unit for column in model.preprocessor.columns if column.unit}
    reading = {"version": READING_VERSION, "units": units}
    content = _packed(model, "", model.reading if isinstance(model, SavedModel) else reading)
    write_atomically(path, content, force)


def save_model(
    model: Model, prepared: PreparedExperiment, path: Path | str, force: bool = False
) -> None:
    """Save an experiment's model, with the way in which its table was read."""
    write_atomically(path, model_bytes(model, prepared), force)


def model_bytes(model: Model, prepared: PreparedExperiment) -> bytes:
    return _packed(model, prepared.experiment.title, prepared.source.reading)


def _packed(model: Model, title: str, reading: Section) -> bytes:
    if model.status == "diverged":
        raise InputError(f"The run diverged, so there is no model to save. {model.message}")
    if not (can_save(model.settings) and isinstance(model.predictor, Storable)):
        raise cannot_save(model.settings)
    preprocessor = model.preprocessor
    header = {
        "fitscope": version("fitscope"),
        "title": title,
        "status": model.status,
        "message": model.message,
        "steps": model.steps,
        "objective": model.objective,
        "seed": model.settings.seed,
        "settings": model.settings.tables(),
        "encoding": preprocessor.encoding,
        "columns": [_column_table(column) for column in preprocessor.columns],
        "target": _column_table(model.target),
        "reading": reading,
    }
    if model.privacy:
        header["privacy"] = asdict(model.privacy)
    labels = [] if model.labels is None else model.labels.tolist()
    if labels and _are_labels_of(labels, model.target):
        header["labels"] = labels
    arrays: dict[str, Any] = {"classes": model.trained_classes, "fill": preprocessor.fill}
    arrays |= {f"seen/{column}": codes for column, codes in preprocessor.seen.items()}
    if preprocessor.shift is not None:
        arrays |= {"shift": preprocessor.shift, "spread": preprocessor.scale}
    arrays |= {_PREDICTOR + name: array for name, array in model.predictor.arrays().items()}
    return pack(header, arrays)


def cannot_save(settings: Settings) -> InputError:
    return InputError(
        f"This {settings.model_spec.name} model cannot be saved: its plugin declares no restore. "
        "Keep its preset instead, which trains the same model again."
    )


def load_model(path: Path | str) -> SavedModel:
    """Load a model that `--save` or `save_fit` wrote. Every array is checked, and no code runs.

    Args:
        path: The model file.

    Returns:
        A `Model` whose predictions are identical to those of the one that was saved. It takes a
        table's path, a data frame, or rows with the training features in their order.

    Raises:
        ValueError: The file cannot be read, is damaged, or has a newer format.

    Example:
        >>> from tempfile import TemporaryDirectory
        >>> from fitscope.solvers import fit
        >>> with TemporaryDirectory() as folder:
        ...     save_fit(fit([0, 1], [1, 3], task="regression"), f"{folder}/line.fitscope")
        ...     model = load_model(f"{folder}/line.fitscope")
        >>> model.predict([2, 3]).round(4)
        array([5., 7.])
    """
    header, arrays = unpack(Path(path))
    try:
        return _model(header, arrays)
    except InputError as error:
        raise InputError(f"Cannot use {path}. {error}") from None


def _model(header: Mapping[str, Any], arrays: Arrays) -> SavedModel:
    reader = ArrayReader(arrays, (), 0)
    target = _column(header.get("target"))
    n_classes = len(target.categories)
    # Only the keys that applied were saved, so any that a later release adds take their defaults.
    settings = resolve(
        _entry(header, "settings", dict),
        "classification" if n_classes else "regression",
        n_classes,
        _entry(header, "seed", int),
    )
    restore = settings.model_spec.restore
    if not (restore and can_save(settings)):
        raise cannot_save(settings)
    preprocessor = _preprocessor(header, reader, settings.feature_config.degree)
    trained = _codes(reader, "classes", n_classes)
    reader.require(len(trained) >= 2 or not n_classes, "it has fewer than two classes")
    reader.require(header.get("status") in get_args(Status), "its status is unknown")
    objective, labels = header.get("objective"), header.get("labels")
    reader.require(labels is None or _are_labels_of(labels, target), "labels are not its classes")
    model = SavedModel(
        settings,
        preprocessor,
        restore(ArrayReader(arrays, preprocessor.terms, len(trained), _PREDICTOR), settings),
        target,
        trained,
        status=header["status"],
        message=_entry(header, "message", str),
        steps=_entry(header, "steps", int),
        objective=objective if isinstance(objective, float) else math.nan,
        labels=narrowed(np.array(labels, object)) if labels else None,
        privacy=_privacy(header["privacy"]) if "privacy" in header else None,
        reading=_entry(header, "reading", dict),
    )
    _ = model.schema.derivation  # so that a damaged expression is refused now
    return model


def _privacy(table: Any) -> Privacy:
    delta, noise, rate = (_entry(table, key, float) for key in ("delta", "noise", "sampling_rate"))
    epsilon = math.inf if table.get("epsilon") is None else _entry(table, "epsilon", float)
    not_covered = tuple(map(str, _entry(table, "not_covered", list)))
    return Privacy(epsilon, delta, noise, rate, _entry(table, "updates", int), not_covered)


def _preprocessor(header: Mapping[str, Any], reader: ArrayReader, degree: int) -> Preprocessor:
    units = _entry(header, "reading", dict).get("units")
    columns = tuple(_with_unit(_column(table), units) for table in _entry(header, "columns", list))
    reader.require(len(columns) > 0, "it has no columns")
    is_word = [column.unit == "words" for column in columns]
    reader.require(is_word == sorted(is_word), "its word counts are not its last columns")
    reader.require(header.get("encoding") in get_args(Encoding), "its encoding is unknown")
    fill = reader.floats("fill", (len(columns),))
    encoding = header["encoding"]
    if header["format"] == 1 and encoding == "one-hot":
        encoding = "drop-if-binary"  # what that word meant in format 1
    seen = {
        index: _codes(reader, f"seen/{index}", missing_code(column) + 1)
        for index, column in enumerate(columns)
        if column.categories
    }
    reader.require(
        all(fill[i] in codes and fill[i] < missing_code(columns[i]) for i, codes in seen.items()),
        "fill is not a known category",
    )
    products = math.comb(len(columns) - len(seen) + degree, degree) - 1
    reader.require(degree == 1 or products <= MAX_TERMS, "it has too many terms")

    preprocessor = Preprocessor(columns, encoding, degree, fill, seen)
    if "shift" not in reader and "spread" not in reader:
        return preprocessor
    shift, scale = (reader.floats(n, (len(preprocessor.terms),)) for n in ("shift", "spread"))
    reader.require((scale > 0).all(), "spread is not positive")
    return replace(preprocessor, shift=shift, scale=scale)


def _codes(reader: ArrayReader, name: str, n_categories: int) -> Ints:
    codes = reader.ints(name, (None,), 0, n_categories)
    reader.require((np.diff(codes) > 0).all(), f"{name} is out of order")
    return codes


def _column_table(column: Column) -> dict[str, Any]:
    flags = {"fit_log": column.fit_log, "counts_word": column.counted_word}
    table = {"name": column.name, "categories": column.categories}
    return table | {key: True for key, is_set in flags.items() if is_set}


def _column(table: Any) -> Column:
    categories = tuple(_entry(table, "categories", list))
    if not all(isinstance(category, str) for category in categories):
        raise _damaged("categories")
    fit_log, counts_word = (table.get(key) is True for key in ("fit_log", "counts_word"))
    if categories and (fit_log or counts_word):
        raise _damaged("categories")
    return Column(_entry(table, "name", str), categories, "words" if counts_word else "", fit_log)


def _with_unit(column: Column, units: Any) -> Column:
    """Tell the column whether it held dates or times, which a frame to predict must hold too."""
    unit = str(units.get(column.name)) if isinstance(units, dict) else ""
    kind = unit.split(" as ")[0]  # "times as hours:minutes" are times
    known = (each for each in get_args(Unit) if each == kind and each != "words")
    return replace(column, unit=column.unit or next(known, ""))


def _are_labels_of(labels: Any, target: Column) -> bool:
    """Whether these are the classes as numbers or booleans. Other labels are saved as text only."""
    return (
        isinstance(labels, list)
        and all(isinstance(label, int | float) and abs(label) < math.inf for label in labels)
        and tuple(map(str, labels)) == target.categories
    )


def _entry(table: Any, key: str, kind: type[Kind]) -> Kind:
    value = table.get(key) if isinstance(table, dict) else None
    if not isinstance(value, kind):
        raise _damaged(key)
    return value


def _damaged(key: str) -> InputError:
    return InputError(f"The model file is damaged at {key!r}. Train and save the model again.")

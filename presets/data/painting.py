"""The rows of a blank data set, which are all painted: they come from data.edits."""

from dataclasses import replace

import numpy as np

from fitscope.solvers.common.data import Column, Data
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.parameters import Section

from .datasets import Dataset
from .edits import apply_edits
from .keys import SELECTION
from .loaded_data import ColumnReport, LoadedData


def painted_rows(dataset: Dataset, section: Section) -> LoadedData:
    """Return the points painted so far, of which there may be none."""
    *features, target = columns = dataset.table(section, 0).columns
    own = {"target": target.name, "task": dataset.task, "image": "none"}
    for key in SELECTION:
        if section[key.name] not in (key.default, own.get(key.name)):
            raise InputError(f"The columns of {dataset.name} are fixed. Remove data.{key.name}.")
    empty = Data(
        np.empty((0, len(features))),
        np.empty(0),
        tuple(Column(feature.name) for feature in features),
        Column(target.name, target.read().categories),
    )
    reports = tuple(
        ColumnReport(c.name, c.kind, "target" if c is target else "feature", 0, c.detail)
        for c in columns
    )
    source = LoadedData(dataset.name, empty, reports, limits=dataset.limits)
    # They are the data itself, and not changes to it, so they are split like any other rows.
    return replace(source, data=apply_edits(source, section["edits"]).data)


def check_enough_painted(source: LoadedData) -> None:
    """Raise InputError if too little has been painted to train on."""
    data = source.data
    if len(data) < 2:
        raise InputError(
            f"{source.title} has {'one point' if len(data) else 'no points'}. "
            "Paint some in the app, or list them in data.edits."
        )
    if data.n_classes and data.y.min() == data.y.max():
        raise InputError("Every point is of one class. Paint some of another.")

"""Reading a table as a run would, and comparing what was read."""

from pathlib import Path

import numpy as np

from fitscope.presets.data.loading import load_data, read_data_section
from fitscope.presets.data.new_rows import Schema

CASES = Path(__file__).parents[1] / "cases"


def load(seed=0, **keys):
    return load_data(read_data_section(keys), seed)


def read_new_rows(path, columns, reading=None, warn=lambda warning: None):
    """A new table in a fitted model's columns, with −1 for an unknown category."""
    return Schema(columns, reading or {}).read(path, warn).X


def read_for(source, path, **reading):
    """The rows of a file, as a model that was trained on `source` reads them."""
    return read_new_rows(str(path), source.data.columns, {**source.reading, **reading})


def columns_of(source):
    """The features and the target by name, as numbers or labels, with None where missing."""
    data = source.data
    pairs = zip((*data.columns, data.target), (*data.X.T, data.y), strict=True)
    return {column.name: [_cell(value, column) for value in cells] for column, cells in pairs}


def _cell(value, column):
    if np.isnan(value):
        return None
    return column.categories[int(value)] if column.categories else float(value)

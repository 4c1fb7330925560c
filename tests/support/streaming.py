"""Small files that stream in many chunks."""

import numpy as np

from fitscope.presets.data.streaming import split, survey
from fitscope.presets.experiment import Experiment
from fitscope.presets.preparation import prepare
from fitscope.solvers.optimizers.streaming import chunks, settings


def shrink_limits(monkeypatch):
    """Make a few thousand rows as hard to stream as a few million."""
    for module, limits in {
        survey: {"READ_CELLS": 4000, "READ_ROWS": 100, "MAX_SAMPLE_ROWS": 200},
        split: {"MAX_SET_ROWS": 300},
        chunks: {"MAX_CHUNK_ROWS": 700},
        settings: {"PLANNED_ROWS": 80_000},
    }.items():
        for name, value in limits.items():
            monkeypatch.setattr(module, name, value)


def write_table(path, columns):
    rows = zip(*(np.asarray(cells).tolist() for cells in columns.values()), strict=True)
    path.write_text("\n".join(",".join(map(str, row)) for row in [columns, *rows]) + "\n")
    return path


def sorted_columns(n_rows=4000):
    """Features, weights, and three targets, with the rows sorted by all of those."""
    random = np.random.default_rng(0)
    X = (random.normal(size=(n_rows, 3)) * [1, 50, 1] + [0, 900, 0]).round(3)
    score = X[:, 0] - (X[:, 1] - 900) / 80
    noisy = score + random.logistic(size=n_rows)
    columns = {"a": X[:, 0], "b": X[:, 1], "c": X[:, 2], "w": random.integers(1, 6, n_rows)}
    columns |= {"price": np.exp(5 + noisy / 10).round(2), "grade": np.digitize(noisy, [-1, 1.5])}
    columns["sold"] = (noisy > 1.5) * 1
    return {name: cells[np.argsort(noisy)] for name, cells in columns.items()}


def streamed(path, **keys):
    keys = {key.replace("__", "."): value for key, value in keys.items()}
    return prepare(Experiment().with_values({"data.file": str(path), "data.stream": True} | keys))

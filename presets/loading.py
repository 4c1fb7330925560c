"""The data section of a preset: its keys, and the rows that they describe."""

from typing import Any

import numpy as np

from fitscope.solvers.data import Column, Data
from fitscope.solvers.parameters import Parameter, Section, read_section

from .sections import SPLIT
from .source import Progress, Source


def data_parameters(given: Section) -> tuple[Parameter, ...]:
    """The keys that the data set or file named in this section takes, but for name and file."""
    return (Parameter("task", "text", "auto", ""), *SPLIT)


def read_data_section(given: Section) -> dict[str, Any]:
    """The checked section with its defaults. It has either a name or a file."""
    keys = {key: value for key, value in given.items() if key != "name"}
    return {"name": given.get("name", "line"), **read_section("data", data_parameters(given), keys)}


def load_source(section: Section, seed: int, progress: Progress | None = None) -> Source:
    random = np.random.RandomState(seed)
    if section["name"] == "line":
        x = 2 * random.rand(100, 1)
        return Source(
            "line", Data(x, 4 + 3 * x[:, 0] + random.randn(100), (Column("x"),), Column("y"))
        )
    X = random.randn(200, 2)
    y = (X[:, 0] * X[:, 1] > 0).astype(np.float64)
    return Source("xor", Data(X, y, (Column("x1"), Column("x2")), Column("class", ("0", "1"))))

import numpy as np
import pytest

from fitscope.presets.experiment import Experiment
from fitscope.presets.preparation import prepare


@pytest.fixture(scope="session")
def trained():
    """Trains on dotted keys, and gives what was prepared and the model."""

    def train(values):
        prepared = prepare(Experiment().with_values(values))
        return prepared, prepared.start(history=False).finish()

    return train


@pytest.fixture(scope="session")
def mixed_table(tmp_path_factory):
    """Numbers and categories, both with missing values; a target for each task; and weights."""
    random = np.random.default_rng(0)
    lines = ["size,colour,weight,shape,count,fraction,price,grade"]
    for row in range(120):
        size, weight, noise = random.normal(size=3)
        colour, shape = random.integers(3), random.integers(2)
        price = 2 * size - weight + colour + noise / 2
        cells = [
            "NA" if row % 17 == 3 else f"{10 + 3 * size:.5f}",
            "" if row % 19 == 5 else ["red", "green", "blue"][colour],
            f"{weight:.5f}",
            ["round", "square"][shape],
            str([9, 1, 2][colour] + 4 * (size > 0) if row % 10 else 0),
            f"{np.exp(size + noise):.3f}",
            f"{price:.5f}",
            ["low", "middle", "top"][int(np.digitize(price, [0, 2]))],
        ]
        lines.append(",".join(cells))
    path = tmp_path_factory.mktemp("tables") / "mixed.csv"
    path.write_text("\n".join(lines) + "\n")
    return {"data.file": str(path), "data.features": ["size", "colour", "weight", "shape"]}

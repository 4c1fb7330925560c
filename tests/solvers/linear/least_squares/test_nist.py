"""The certified coefficients of NIST's Statistical Reference Datasets."""

import json

import numpy as np
import pytest
from support.linear import theta

from fitscope.solvers import fit

NIST = ["Norris", "Pontius", "NoInt1", "NoInt2", "Filip", "Longley"]
NIST += [f"Wampler{number}" for number in range(1, 6)]


@pytest.mark.parametrize("scale", ["none", "standard", "minmax"])
@pytest.mark.parametrize("name", NIST)
def test_nist_to_ten_digits(public_data, name, scale):
    certified = json.loads((public_data / "nist/certified.json").read_text())[name]
    table = np.loadtxt(public_data / f"nist/{name}.csv", delimiter=",", skiprows=1)
    model = fit(
        table[:, :-1],
        table[:, -1],
        task="regression",
        model={"name": "linear", "intercept": certified["intercept"]},
        features={"degree": certified["degree"], "scale": scale},
    )
    found = theta(model) if certified["intercept"] else model.coefficients
    np.testing.assert_allclose(found, certified["coefficients"], rtol=1e-10)
    if name == "Filip":  # its powers cancel, and refinement must still reach its coefficients
        np.testing.assert_allclose(found, certified["coefficients"], rtol=1e-13)
    assert model.warnings == ()

"""The duality gap, by which coordinate descent stops."""

import pytest
from support.linear import (
    penalty,
    real,
    started,
)


@pytest.mark.parametrize("data", ["diabetes", "breast_cancer", "wine"])
@pytest.mark.parametrize("ratio", [0, 0.5, 1])
def test_the_duality_gap_bounds_the_distance_from_the_optimum(data, ratio):
    run = started(*real(data), regularizer=penalty(0.02, ratio), optimizer="coordinate-descent")
    best = run.replay().finish().objective
    while not run.ending:
        run.advance(1)
        assert run.stepper.gap() >= run.stepper.objective() - best * (1 + 1e-12)

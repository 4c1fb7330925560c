import numpy as np
import pytest
from scipy.interpolate import RegularGridInterpolator

from fitscope.tui.plots.grids import resampled


def centres(n_cells):
    return (np.arange(n_cells) + 0.5) / n_cells


@pytest.mark.parametrize("shape", [(3, 4), (20, 17)])
def test_resampling_is_bilinear(shape):
    field = np.random.default_rng(0).normal(size=(5, 8))
    known = centres(5), centres(8)
    interpolate = RegularGridInterpolator(known, field, bounds_error=False, fill_value=None)
    wanted = np.meshgrid(*map(centres, shape), indexing="ij")
    assert resampled(field[None], *shape)[0] == pytest.approx(interpolate(tuple(wanted)))

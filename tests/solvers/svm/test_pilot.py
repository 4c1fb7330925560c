"""The whole kernel matrix of wide data is computed only if there are many support vectors."""

import numpy as np
import pytest
from support.svm import assert_optimal, fit_svm

from fitscope.solvers.svm import stepper


@pytest.mark.parametrize(
    ("n_classes", "distance", "n_matrix_rows"), [(2, 0, 600), (2, 20, 0), (0, 0, 600)]
)
def test_well_separated_classes_get_no_whole_matrix(
    n_classes, distance, n_matrix_rows, monkeypatch
):
    X, y = np.random.default_rng(0).normal(size=(600, 100)), np.arange(600) % 2
    X[:, 0] += distance * y
    matrices, compute = [], stepper.whole_matrix
    monkeypatch.setattr(
        stepper, "whole_matrix", lambda *given: matrices.append(compute(*given)) or matrices[0]
    )
    assert_optimal(fit_svm(X, y, n_classes), 1e-3)
    assert len(matrices[0].rows) == n_matrix_rows

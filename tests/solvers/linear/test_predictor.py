"""The classes that a linear classifier chooses from its scores."""

import numpy as np
import pytest

from fitscope.solvers.linear.predictor import LogisticPredictor


@pytest.mark.parametrize("n_classes", [3, 256, 300])
def test_the_first_of_the_highest_scores_wins(n_classes):
    scores = np.random.default_rng(0).integers(0, n_classes, (200, n_classes)).astype(float)
    predictor = LogisticPredictor(np.zeros(n_classes), np.eye(n_classes))
    assert np.array_equal(predictor.predict_values(scores), scores.argmax(axis=1))
    assert np.array_equal(predictor.predict(scores).values, scores.argmax(axis=1))

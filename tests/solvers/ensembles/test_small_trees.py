import numpy as np
import pytest
from support.trees import mixed, start, task_of, untidy

from fitscope.solvers.ensembles import forest


def many_categories(_):
    """Their routes outgrow the first room for them."""
    return [[f"k{i}"] for i in range(300)], np.random.default_rng(0).normal(size=300)


@pytest.mark.parametrize(
    ("table", "n_classes"), [(mixed, 0), (mixed, 2), (untidy, 0), (untidy, 5), (many_categories, 0)]
)
def test_trees_grown_in_one_call_are_those_grown_one_at_a_time(monkeypatch, table, n_classes):
    (X, y), calls, grow = table(n_classes), [], forest.grow_small_trees
    weights = np.random.default_rng(0).random(len(y))
    run = start(X, y, task_of(n_classes), weights, name="forest", members=5)
    monkeypatch.setattr(forest, "grow_small_trees", lambda *given: calls.append(1) or grow(*given))
    together = run.finish()
    monkeypatch.setattr(forest, "are_small", lambda setup: False)
    alone = run.replay().finish()
    assert calls
    assert together.objective == alone.objective
    for name, array in alone.predictor.arrays().items():
        np.testing.assert_array_equal(together.predictor.arrays()[name], array, name)

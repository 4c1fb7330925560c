"""A backdoor's scores, against scikit-learn on the same poisoned rows."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from support.attacks import mixed_table
from support.studies import column, studied

from fitscope.solvers.common.errors import InputError


def test_a_patch_on_a_few_digits_is_obeyed_and_leaves_the_accuracy():
    values = {"data.name": "digits", "regularizer.name": "ridge", "regularizer.alpha": 0.5}
    result = studied("backdoor", {**values, "attack.target": 7, "attack.fraction": 0.05})
    (row,), detail = result.rows, result.curves[0].detail
    peer = LogisticRegression(C=1, tol=1e-7, max_iter=1000).fit(detail.rows.X, detail.rows.y)
    held_out = detail.victim.held_out
    stamped = held_out.X[held_out.y != 7]
    stamped[:, detail.trigger.columns] = 1
    assert row["accuracy"] == pytest.approx(peer.score(held_out.X, held_out.y), abs=0.003)
    assert row["success"] == pytest.approx(np.mean(peer.predict(stamped) == 7), abs=0.004)
    assert row["success"] > 0.9 and row["clean_success"] < 0.1
    assert row["accuracy"] > row["clean_accuracy"] - 0.02
    changed = np.flatnonzero((detail.rows.X != detail.victim.train.X).any(axis=1))
    assert set(changed) == set(detail.poisoned) and len(changed) == round(0.05 * len(detail.rows))


def test_on_a_table_success_rises_with_the_fraction(tmp_path):
    result = studied("backdoor", {**mixed_table(tmp_path, 400), "model.name": "tree"})
    success = column(result, "success")
    assert result.rows[0]["attack.fraction"] == 0 and success[0] == result.rows[0]["clean_success"]
    assert success[0] < 0.6 and success[-1] > 0.95


def test_regression_is_refused():
    with pytest.raises(InputError, match="this is regression"):
        studied("backdoor", {"data.name": "line"})

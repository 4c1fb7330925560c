"""Membership inference on models that leak and on ones that do not."""

import numpy as np
import pytest
from scipy.stats import norm
from sklearn.metrics import roc_auc_score, roc_curve
from support.attacks import trained, write_table
from support.studies import column, studied

from fitscope.solvers.attacks.membership.inference import likelihood_ratios, shadow_membership


@pytest.fixture
def random_labels(tmp_path):
    rng = np.random.default_rng(0)
    features = {f"x{i}": rng.standard_normal(1000).round(4) for i in range(8)}
    table = write_table(tmp_path, {**features, "y": rng.choice(list("abcd"), 1000)})
    return {**table, "data.validation": 0.5}


def test_a_strongly_regularised_model_leaks_next_to_nothing():
    ridge = {"regularizer.name": "ridge", "regularizer.alpha": 1e5}
    result = studied("membership", {"data.name": "moons", "data.rows": 3000, **ridge})
    assert [row["attack.method"] for row in result.rows] == ["loss", "shadow"]
    assert column(result, "auc") == pytest.approx(0.5, abs=0.05)
    assert column(result, "tpr_at_1pct_fpr").max() < 0.04


def test_a_deep_forest_on_random_labels_gives_its_rows_away(random_labels):
    result = studied("membership", {**random_labels, "model.name": "forest"})
    assert column(result, "auc").min() > 0.98 and column(result, "tpr_at_1pct_fpr").min() > 0.8


@pytest.mark.parametrize(
    "values",
    [
        {"data.name": "digits", "model.name": "logistic", "regularizer.name": "ridge"},
        {"data.name": "moons", "model.name": "knn", "data.noise": 0.5, "data.rows": 1000},
        {"data.name": "sine", "model.name": "forest", "data.rows": 600},
    ],
)
def test_the_loss_attack_agrees_with_scikit_learn(values):
    prepared, model, held_out = trained(values)
    X, y = np.vstack([prepared.train.X, held_out.X]), np.append(prepared.train.y, held_out.y)
    prediction, is_member = model.predict_encoded(X), np.arange(len(y)) < len(prepared.train)
    if held_out.n_classes:
        scores = prediction.probabilities[np.arange(len(y)), y.astype(int)]
    else:
        scores = -np.abs(prediction.values - y)
    false_positive, true_positive, _ = roc_curve(is_member, scores, drop_intermediate=False)
    (row,) = studied("membership", {**values, "attack.method": "loss"}).rows
    assert row["auc"] == pytest.approx(roc_auc_score(is_member, scores), abs=1e-6)
    assert row["tpr_at_1pct_fpr"] == pytest.approx(true_positive[false_positive <= 0.01].max())


def test_shadows_see_what_the_loss_alone_does_not():
    result = studied("membership", {"data.name": "digits", "model.name": "forest"})
    (loss, shadow), (_, low_end) = column(result, "auc"), column(result, "tpr_at_1pct_fpr")
    assert shadow > loss + 0.1 and low_end > 0.02


def test_the_shadow_score_is_a_gaussian_likelihood_ratio():
    rng, is_member = np.random.default_rng(1), shadow_membership(8, 50, 0)
    shadows, observed = rng.standard_normal((8, 50)) * (1 + is_member), rng.standard_normal(50)
    sides = [shadows.T[mask.T].reshape(50, 4) for mask in (is_member, ~is_member)]
    inside, outside = (norm.logpdf(observed, s.mean(1), s.var(1).mean() ** 0.5) for s in sides)
    assert np.ptp(likelihood_ratios(observed, shadows, is_member) - (inside - outside)) < 1e-12


@pytest.mark.parametrize("shadows", [2, 3])
def test_very_few_shadows_still_find_a_leak(random_labels, shadows):
    keys = {"model.name": "tree", "attack.method": "shadow", "attack.shadows": shadows}
    assert studied("membership", random_labels | keys).rows[0]["auc"] > 0.7


def test_too_few_held_out_rows_for_one_percent_are_reported():
    result = studied("membership", {"data.name": "iris", "model.name": "svm"})
    assert any("30 held-out rows" in warning for warning in result.warnings)

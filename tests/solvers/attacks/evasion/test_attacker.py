"""What every evasion attack keeps to, and the choice among them."""

from dataclasses import dataclass, replace

import numpy as np
import pytest
from support.attacks import NORMS, adversarial, attacker_of, mixed_table, trained

from fitscope.solvers.common.errors import InputError
from fitscope.solvers.core.capabilities import Weights
from fitscope.solvers.core.contract import Prediction

NETWORK = {"model.name": "mlp", "stop.max_steps": 20}


@pytest.mark.parametrize("norm", NORMS)
@pytest.mark.parametrize(
    ("model", "method", "chosen"),
    [
        ({"model.name": "logistic"}, "auto", "exact"),
        ({"model.name": "tree"}, "auto", "exact"),
        ({"model.name": "tree", "features.degree": 2}, "auto", "query"),
        ({"model.name": "svm"}, "auto", "pgd"),
        (NETWORK, "fgsm", "fgsm"),
        ({"model.name": "knn"}, "auto", "query"),
        ({"model.name": "naive-bayes"}, "transfer", "transfer"),
    ],
)
def test_an_attack_keeps_to_its_threat_model(tmp_path, model, method, chosen, norm):
    prepared, fitted, rows = trained({**mixed_table(tmp_path, n_classes=3), **model})
    keys = {"norm": norm, "units": "sd", "bounds": "range", "steps": 12, "substitute": "logistic"}
    attacker = attacker_of(prepared, fitted, method=method, **keys)
    X, distances = adversarial(attacker, rows, np.array([0.25, 0.5, 1, 2]))
    assert attacker.method == chosen and attacker.is_exact == (chosen == "exact")

    train, is_found = prepared.train.X, np.isfinite(distances)
    is_number = np.array([column.name in ("a", "income", "c") for column in rows.columns])
    assert np.array_equal(X[:, ~is_number], rows.X[:, ~is_number])
    assert np.array_equal(np.isnan(X), np.isnan(rows.X))
    assert not (np.fmax(np.nanmax(train, axis=0), rows.X) < X).any()
    assert not (np.fmin(np.nanmin(train, axis=0), rows.X) > X).any()
    deviations = np.where(np.isnan(train), np.nanmean(train, axis=0), train).std(axis=0)
    moved = np.linalg.norm(np.nan_to_num(X - rows.X) / deviations, norm, axis=1)
    assert (moved[is_found] <= distances[is_found] + 1e-6).all()
    assert (fitted.predict_encoded(X).values != rows.y)[is_found].all()
    assert ((distances > 0) & is_found).sum() >= 8


@pytest.mark.parametrize("norm", NORMS)
@pytest.mark.parametrize("model", ["logistic", "tree"])
def test_a_search_never_beats_the_exact_attack_and_is_mostly_near_it(model, norm):
    prepared, fitted, rows = trained({"data.name": "penguins", "model.name": model})
    exact, found = (
        adversarial(attacker_of(prepared, fitted, norm=norm, units="sd", method=method), rows)[1]
        for method in ("exact", "query")
    )
    can_be_fooled = (exact > 0) & np.isfinite(exact)
    ratios = found[can_be_fooled] / exact[can_be_fooled]
    assert ratios.min() > 1 - 1e-9 and np.median(ratios) < 1.05


@dataclass
class Disc:
    """A plugin's predictor that gives only classes, and has weights that do not decide them."""

    def predict(self, design):
        return Prediction((np.linalg.norm(design, axis=1) < 0.7).astype(float))

    def weights(self):
        return Weights(np.zeros(1), np.ones((1, 2)))


def test_a_plugin_that_gives_only_classes_is_searched():
    prepared, model, rows = trained({"data.name": "circles", "features.scale": "none"})
    model = replace(model, predictor=Disc())
    rows = replace(rows, y=model.predict_encoded(rows.X).values)
    attacker = attacker_of(prepared, model, norm=2)
    expected = np.abs(np.linalg.norm(rows.X, axis=1) - 0.7)
    assert attacker.method == "query"
    assert adversarial(attacker, rows)[1] == pytest.approx(expected, rel=0.03)


def test_pixels_stay_within_their_range_unless_told_otherwise():
    prepared, model, rows = trained({"data.name": "digits", **NETWORK})
    rows = rows.take(np.arange(20))
    bounded, free = (
        adversarial(attacker_of(prepared, model, bounds=bounds), rows, np.array([0.3]))[0]
        for bounds in ("auto", "none")
    )
    assert (bounded.min(), bounded.max()) == (0, 1) and free.min() == pytest.approx(-0.3)


@pytest.mark.parametrize(
    ("values", "method", "message"),
    [
        ({"data.name": "moons", "model.name": "svm"}, "exact", "Set attack.method to pgd"),
        ({"data.name": "moons", "model.name": "forest"}, "pgd", "to query or transfer"),
        ({"data.name": "moons", "model.name": "tree"}, "fgsm", "to exact or transfer"),
        ({"data.name": "tennis", "data.validation": 0.3}, "auto", "no feature here is a number"),
        ({"data.name": "line", "data.validation": 0.3}, "auto", "this is regression"),
    ],
)
def test_an_attack_that_does_not_apply_says_why(values, method, message):
    prepared, model, _ = trained(values)
    with pytest.raises(InputError, match=message):
        attacker_of(prepared, model, method=method)

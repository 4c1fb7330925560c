"""The exact attack on linear models, against the closed form and linear programs."""

import numpy as np
import pytest
from scipy.optimize import linprog, minimize
from support.attacks import DUAL, NORMS, adversarial, attacker_of, mixed_table, trained, write_table
from support.studies import column, studied

RIDGE = {"regularizer.name": "ridge"}
EPSILONS = [0, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3]


@pytest.mark.parametrize("norm", NORMS)
@pytest.mark.parametrize(
    "model",
    [
        {"model.name": "logistic", **RIDGE},
        {"model.name": "linear-svm", **RIDGE, "features.scale": "minmax"},
        {"model.name": "svm", "model.kernel": "linear"},
    ],
)
def test_a_row_survives_when_its_score_exceeds_epsilon_times_the_dual_norm(model, norm):
    values = {"data.name": "breast-cancer", **model}
    _, fitted, rows = trained(values)
    signed = (2 * rows.y - 1) * (rows.X @ fitted.coefficients + fitted.intercept)
    size = np.linalg.norm(fitted.coefficients, DUAL[norm])
    grid = {"attack.epsilon": EPSILONS}
    result = studied("evasion", {**values, "attack.norm": norm, "study.grid": grid})
    expected = [np.mean(signed > epsilon * size) for epsilon in EPSILONS]
    assert column(result, "accuracy") == pytest.approx(expected)
    assert len(set(expected)) > 3
    assert all(row["exact"] and row["method"] == "exact" for row in result.rows)
    assert result.message.endswith("This is exact.")


@pytest.mark.parametrize("units", ["data", "sd"])
@pytest.mark.parametrize("norm", NORMS)
def test_softmax_has_the_same_rule_for_each_rival(norm, units):
    prepared, model, rows = trained({"data.name": "wine", "model.name": "logistic", **RIDGE})
    W = model.coefficients * (prepared.train.X.std(axis=0) if units == "sd" else 1)
    scores, expected = rows.X @ model.coefficients.T + model.intercept, []
    for row, own in zip(scores, rows.y.astype(int), strict=True):
        rivals = [k for k in range(3) if k != own]
        gaps = [(row[own] - row[k]) / np.linalg.norm(W[own] - W[k], DUAL[norm]) for k in rivals]
        expected.append(max(0, min(gaps)))
    X, distances = adversarial(attacker_of(prepared, model, norm=norm, units=units), rows)
    assert distances == pytest.approx(expected)
    assert (model.predict_encoded(X).values != rows.y).all()


@pytest.mark.parametrize("norm", NORMS)
def test_within_bounds_it_solves_the_convex_program(norm):
    prepared, model, rows = trained({"data.name": "iris", "model.name": "logistic", **RIDGE})
    low, high = prepared.train.X.min(axis=0), prepared.train.X.max(axis=0)
    _, distances = adversarial(attacker_of(prepared, model, norm=norm, bounds="range"), rows)
    _, unbounded = adversarial(attacker_of(prepared, model, norm=norm), rows)
    for x, own, distance in zip(rows.X, rows.y.astype(int), distances, strict=True):
        scores, least = model.coefficients @ x + model.intercept, np.inf
        for rival in {0, 1, 2} - {own}:
            w = model.coefficients[rival] - model.coefficients[own]
            room = np.maximum(np.where(w > 0, high - x, x - low), 0)
            least = min(least, _least_norm(np.abs(w), scores[own] - scores[rival], room, norm))
        assert distance == pytest.approx(least, abs=1e-4)
    assert norm == np.inf or (distances > unbounded + 1e-6).any()


def _least_norm(w, gain, room, norm):
    bounds = [(0, each) for each in room]
    if w @ room < gain:
        return np.inf
    if norm == 1:
        return linprog(np.ones(4), [-w], [-gain], bounds=bounds).fun
    if norm == 2:
        crosses = {"type": "ineq", "fun": lambda d: w @ d - gain}
        return (
            minimize(lambda d: d @ d, room, bounds=bounds, constraints=crosses, tol=1e-12).fun
            ** 0.5
        )
    limits = np.vstack([np.append(-w, 0), np.c_[np.eye(4), -np.ones(4)]])
    return linprog(
        np.eye(5)[4], limits, np.append(-gain, np.zeros(4)), bounds=[*bounds, (0, None)]
    ).fun


def test_a_threshold_moves_the_boundary():
    values = {"data.name": "moons", "model.name": "logistic", "model.threshold": 0.8}
    prepared, model, rows = trained(values)
    signed = (2 * rows.y - 1) * (rows.X @ model.coefficients + model.intercept - np.log(4))
    X, distances = adversarial(attacker_of(prepared, model, norm=2), rows)
    assert distances == pytest.approx(np.maximum(signed, 0) / np.linalg.norm(model.coefficients))
    assert (model.predict_encoded(X).values != rows.y).all()


def test_only_the_numbers_that_a_row_has_count_toward_the_dual_norm(tmp_path):
    prepared, model, rows = trained({**mixed_table(tmp_path), "model.name": "logistic"})
    w = dict(zip(model.terms, np.abs(model.coefficients), strict=True))
    has_c = ~np.isnan(rows.X[:, [c.name for c in rows.columns].index("c")])
    signed = (2 * rows.y - 1) * model.predict_encoded(rows.X).scores
    _, distances = adversarial(attacker_of(prepared, model), rows)
    assert distances == pytest.approx(
        np.maximum(signed, 0) / (w["a"] + w["income"] + w["c"] * has_c)
    )
    assert not has_c.all()


def test_a_far_offset_does_not_round_the_crossing_away(tmp_path):
    x = np.random.default_rng(0).standard_normal((2, 100)).round(3)
    y = np.where(x.sum(axis=0) + np.sin(np.arange(100)) > 0, "b", "a")
    prepared, model, rows = trained(
        write_table(tmp_path, {"a": 1e9 + x[0], "b": 1e9 + x[1], "y": y})
    )
    X, _ = adversarial(attacker_of(prepared, model, units="sd"), rows)
    assert (model.predict_encoded(X).values != rows.y).all()

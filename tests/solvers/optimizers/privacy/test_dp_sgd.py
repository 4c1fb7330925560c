"""DP-SGD is the mechanism that its accountant assumes, and its budget goes with the model."""

import json
import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from sklearn.datasets import load_breast_cancer, load_diabetes, load_digits

from fitscope.presets.export.model_file import load_model, save_fit
from fitscope.solvers import fit, train
from fitscope.solvers.core.registry import registry
from fitscope.solvers.optimizers.objective import EmpiricalRisk
from fitscope.solvers.optimizers.plugin_objective import objective_of
from fitscope.solvers.optimizers.privacy.accountant import epsilon
from fitscope.solvers.testing.cases import Combination
from fitscope.solvers.training.problem import make_problem
from fitscope.tui.cli import main

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(200, 3))
Y = (X @ [1, -1, 0] + RANDOM.normal(0, 0.5, 200) > 0).astype(int)
NETWORK = {"model.hidden": [4, 3]}


def private(rows=X, y=Y, optimizer=None, task="classification", call=fit, **keys):
    return call(rows, y, task=task, optimizer={"name": "dp-sgd", **(optimizer or {})}, **keys)


@pytest.mark.parametrize(
    "case",
    [
        Combination("linear", "dp-sgd", "ridge", 0, {"model.intercept": False}),
        Combination("logistic", "dp-sgd", "none", 3),
        Combination("logistic", "dp-sgd", "adversarial", 2),
        Combination("linear-svm", "dp-sgd", "lasso", 3),
        Combination("mlp", "dp-sgd", "ridge", 0, NETWORK | {"features.scale": "standard"}),
        Combination("mlp", "dp-sgd", "adversarial", 3, NETWORK),
    ],
    ids=str,
)
def test_the_vectorised_clipping_equals_a_loop_over_the_rows(case):
    data = replace(case.sample(), sample_weight=np.linspace(0.2, 3, 60))
    data = data if case.classes else replace(data, y=100 * data.y)
    risk = objective_of(make_problem(case.settings(), data), case.settings())
    theta, rows = np.random.default_rng(0).normal(size=risk.size), np.arange(5, 45)
    clip = np.median(risk.clipped_sum(theta, rows, 1, 0)[1])
    total, norms = risk.clipped_sum(theta, rows, clip, 0)
    expected_total, expected_norms = EmpiricalRisk.clipped_sum(risk, theta, rows, clip, 0)
    assert norms == approx(expected_norms)
    assert total == approx(expected_total)


def test_a_rows_gradient_is_clipped_with_the_dropout_that_it_gets():
    case = Combination("mlp", "dp-sgd", "none", 3, {"model.hidden": [20], "model.dropout": 0.5})
    risk = objective_of(make_problem(case.settings(), case.sample()), case.settings())
    theta = np.random.default_rng(0).normal(size=risk.size)
    for t in range(10):
        total, norms = risk.clipped_sum(theta, np.array([t]), 1e-3, t)
        assert np.linalg.norm(total) == approx(min(1e-3, norms[0]))


@pytest.mark.parametrize("model", ["linear", {"name": "mlp", "hidden": [4]}])
def test_one_row_moves_an_update_by_at_most_twice_the_clip(model):
    """So neither the start nor the automatic rate has read the rows."""

    def after_one_update(rows, y):
        keys = {"batch_size": "all", "clip": 0.5}
        fitted = private(rows, y, keys, "regression", model=model, stop={"max_steps": 1})
        return np.concatenate([array.ravel() for array in fitted.predictor.arrays().values()])

    y, odd_rows = 1e4 + X[:, 0], np.r_[[[1e6, 0, 0]], X[1:]]
    change = after_one_update(X, y) - after_one_update(odd_rows, np.r_[-1e9, y[1:]])
    assert 0 < np.linalg.norm(change) <= 2 / len(y)  # the rate is at most 1/clip


def test_the_noise_has_the_deviation_of_the_accountant():
    keys = {"noise": 3, "clip": 2, "learning_rate": 1, "batch_size": 7, "step": "update"}
    model = private(np.zeros((200, 2000)), Y, keys, stop={"max_steps": 4})
    assert model.coefficients.std() == approx(np.sqrt(4) * 3 * 2 / 7, rel=0.05)


def test_batches_are_poisson_samples_and_are_divided_by_their_expected_size():
    keys = {"noise": 0, "learning_rate": 1, "batch_size": 20, "step": "update"}
    steps = private(np.zeros((200, 1)), np.full(200, 1e6), keys, "regression", train)
    sizes = 20 * np.diff([model.intercept for model in steps])
    assert sizes == approx(sizes.round())
    assert (sizes.mean(), sizes.var()) == (approx(20, rel=0.05), approx(18, rel=0.25))


@pytest.mark.parametrize("regularizer", ["ridge", {"name": "lasso", "alpha": 0.03}])
def test_without_noise_or_clipping_it_finds_the_penalised_optimum(regularizer):
    keys = {"noise": 0, "clip": 1e6, "batch_size": "all", "learning_rate": 4}
    model = private(optimizer=keys, regularizer=regularizer, stop={"max_steps": 300})
    exact = fit(X, Y, task="classification", regularizer=regularizer)
    assert model.coefficients == approx(exact.coefficients, abs=1e-3)


@pytest.mark.parametrize(("step", "updates"), [("epoch", 4), ("update", 1)])
def test_each_snapshot_has_the_budget_of_its_updates(step, updates):
    keys = {"batch_size": 50, "step": step, "noise": 2, "delta": 1e-6}
    models = list(private(optimizer=keys, call=train, stop={"max_steps": 5}))
    expected = [epsilon(0.25, 2, updates * model.steps, 1e-6) for model in models]
    assert [model.privacy.epsilon for model in models] == expected == sorted(set(expected))


def test_early_stopping_pays_for_every_step_that_it_chose_among():
    model = private(validation=(X[:40], 1 - Y[:40]), stop={"patience": 3})
    assert model.status == "early-stopped"
    assert model.privacy.updates == 10 * model.steps > 0


@pytest.mark.parametrize("noise", [0, 1])
def test_a_saved_model_keeps_its_budget(noise, tmp_path):
    model = private(optimizer={"noise": noise}, stop={"max_steps": 2})
    save_fit(model, tmp_path / "model")
    assert load_model(tmp_path / "model").privacy == model.privacy


@pytest.mark.parametrize(
    ("load", "model", "floor"),
    [
        (load_digits, "logistic", 0.85),
        (load_digits, "mlp", 0.8),
        (load_breast_cancer, "linear-svm", 0.9),
        (load_diabetes, "linear", 0.3),
        (load_diabetes, "mlp", 0.2),
    ],
)
def test_the_defaults_give_a_useful_model(load, model, floor):
    rows, y = load(return_X_y=True)
    task = "regression" if load is load_diabetes else "classification"
    scale = "shared" if load is load_digits else "standard"
    fitted = private(rows[::2], y[::2], task=task, model=model, features=scale)
    errors = fitted.predict(rows[1::2]) - y[1::2]
    score = 1 - np.mean(errors**2) / y[1::2].var() if task == "regression" else np.mean(errors == 0)
    assert score > floor
    assert fitted.privacy.epsilon < 10


def test_it_trains_a_plugin_whose_gradient_takes_rows(monkeypatch):
    path = Path(__file__).parents[4] / "docs/example-plugin/fitscope_poisson.py"
    example = runpy.run_path(str(path))

    class FullBatch(example["PoissonObjective"]):
        def gradient(self, theta):
            return super().gradient(theta)

    counts = np.random.default_rng(0).poisson(np.exp(X @ [0.6, -0.4, 0]))
    monkeypatch.setitem(registry().models, "poisson", example["SPEC"])
    model = private(X, counts, task="regression", model="poisson")
    assert model.coefficients == approx([0.6, -0.4, 0], abs=0.25)
    with pytest.raises(ValueError, match="cannot be trained adversarially"):
        fit(X, counts, task="regression", model="poisson", regularizer="adversarial")
    monkeypatch.setitem(registry().models, "poisson", replace(example["SPEC"], objective=FullBatch))
    with pytest.raises(ValueError, match="takes no rows"):
        private(X, counts, task="regression", model="poisson")


def test_an_ensemble_of_private_members_claims_no_budget():
    member = {"name": "logistic", "optimizer": "dp-sgd", "stop": {"max_steps": 1}}
    model = fit(X, Y, task="classification", model={"name": "bagging", "base": member})
    assert model.privacy is None
    assert "covers that member alone" in model.warnings[0]


def output(capsys, *arguments):
    with pytest.raises(SystemExit, match="0"):
        main([*arguments, "--data", "moons", "--model", "logistic", "--optimizer", "dp-sgd"])
    return capsys.readouterr().out


def test_the_result_and_the_report_give_the_budget(capsys):
    privacy = json.loads(output(capsys, "--json"))["parameters"]["privacy"]
    mechanism = (privacy[key] for key in ("sampling_rate", "noise", "updates", "delta"))
    assert privacy["epsilon"] == epsilon(*mechanism)
    report = " ".join(output(capsys, "--headless").split())
    assert "Privacy: ε = 6.87" in report
    assert "ε does not cover: the scaling of the features" in report


def test_no_noise_is_no_privacy(capsys):
    result = json.loads(output(capsys, "--json", "--set", "optimizer.noise=0"))
    assert result["parameters"]["privacy"]["epsilon"] is None
    assert "no privacy guarantee" in result["warnings"][0]


@pytest.mark.parametrize("model", ["logistic", "mlp"])
def test_the_equivalent_in_scikit_learn_says_that_it_is_undefended(model):
    case = Combination(model, "dp-sgd", "adversarial", 2)
    settings = case.settings()
    caveat = settings.model_spec.equivalent(make_problem(settings, case.sample()), settings).caveat
    assert "no adversarial training and no differential privacy" in caveat

"""Every step of the course runs, and what its text claims is true."""

import numpy as np
import pytest
from pytest import approx

from fitscope.presets.lessons import lesson_paths, load_lesson
from fitscope.presets.preparation import prepare
from fitscope.presets.studies import plan
from fitscope.solvers.evaluation.metrics import baseline_prediction, score
from fitscope.solvers.training.diagnostics import diagnose

BEST_LINE_LOSS = 0.806585


class Seen:
    """What a learner sees once a step has played."""

    def __init__(self, step):
        self.prepared = prepare(step.experiment)
        self.run = self.prepared.start()
        self.model = self.run.finish()
        self.history = self.run.history
        sets = self.prepared.sets
        scores = {
            n: score(d.y, self.model.predict_encoded(d.X), d.n_classes) for n, d in sets.items()
        }
        self.train, self.valid = scores["train"], scores.get("validation")
        diagnosis = diagnose(self.run, self.model, sets)
        self.diagnosis = diagnosis.message if diagnosis else ""
        if step.experiment.get("study.kind"):
            *_, self.study = plan(step.experiment).run()

    def column(self, key):
        return np.array([row[key] for row in self.study.rows])

    def figure(self, key):
        return self.model.predictor.summary()[key]


def test_least_squares(steps):
    clean, outlier, cost = steps("least-squares")
    assert (clean.model.intercept, *clean.model.coefficients) == approx((4.215, 2.770), abs=5e-4)
    assert outlier.model.coefficients[0] == approx(2.0, abs=0.1)
    assert cost.column("data.columns").tolist() == [50, 100, 200, 400, 800]
    assert set(cost.column("status")) == {"converged"}


def test_learning_rate(steps):
    slow, good, too_large, over = steps("learning-rate")
    assert slow.train["mse"] == approx(0.88, abs=0.005)
    assert (good.run.steps, too_large.run.steps) == approx((265, 240), abs=5)
    assert good.train["mse"] == approx(BEST_LINE_LOSS, abs=1e-6)
    assert over.model.status == "diverged"
    assert "0.484" in over.diagnosis


def test_scaling(steps):
    too_large, safe, scaled = steps("scaling")
    assert too_large.model.status == "diverged"
    assert 1 / np.mean(too_large.prepared.train.X**2) < 1e-6
    assert abs(safe.model.intercept) < 1
    assert (scaled.run.steps, scaled.model.intercept) == (2, approx(103, abs=0.5))


def test_descent(steps):
    batch, noisy, cooled, mini, in_order, shuffled = steps("descent")

    def shaking(seen):
        return np.linalg.norm(np.diff(seen.history.positions[-8:], axis=0), axis=1).mean()

    assert (np.diff(batch.history.train) < 0).all()
    assert batch.train["mse"] > 1.05 * BEST_LINE_LOSS
    assert noisy.history.train[1] < 0.05 * noisy.history.train[0]
    assert max(noisy.history.train[-8:]) > 1.05 * BEST_LINE_LOSS
    assert cooled.train["mse"] < 1.01 * BEST_LINE_LOSS
    assert mini.train["mse"] < batch.train["mse"]
    assert shaking(mini) < shaking(noisy) / 2
    assert in_order.valid["confusion"][1] == [0, 4, 6]
    assert np.trace(shuffled.valid["confusion"]) == 29


def test_local_minima(steps):
    frequencies = [abs(seen.figure("frequency")) for seen in steps("local-minima")]
    assert frequencies == approx([3.4, 2, 2], abs=0.05)


def test_overfitting(steps):
    line, parabola, overfitted, more_rows = steps("overfitting")
    assert min(line.train["mse"], line.valid["mse"]) > 2
    assert (parabola.train["mse"], parabola.valid["mse"]) == approx((1, 1), abs=0.5)
    assert overfitted.train["mse"] < parabola.train["mse"]
    assert overfitted.valid["mse"] > 2 * parabola.valid["mse"]
    assert (more_rows.train["mse"], more_rows.valid["mse"]) == approx((1, 1), abs=0.15)


def test_learning_curves(steps):
    (line_train, line_valid), (curve_train, curve_valid) = (
        (seen.column("train.mse"), seen.column("validation.mse"))
        for seen in steps("learning-curves")
    )
    assert line_valid[-1] == approx(line_train[-1], rel=0.15)
    assert line_train[-1] > 2
    gap = curve_valid - curve_train
    assert gap[0] > 10 * gap[-1] > 0
    assert curve_valid[-1] < line_valid[-1]


def test_bias_variance(steps):
    stiff, wide = steps("bias-variance")
    assert (stiff.column("bias2") > 3 * stiff.column("variance")).all()
    assert 0 < wide.column("error").argmin() < len(wide.study.rows) - 1
    assert wide.column("bias2")[-1] < wide.column("bias2")[0]
    assert wide.column("variance")[-1] > wide.column("variance")[0]
    assert (wide.column("error") > wide.column("noise")).all()


def test_regularization(steps):
    regularized, ridge, lasso, copies, net = steps("regularization")
    overfitted = steps("overfitting")[2]
    assert overfitted.valid["mse"] == approx(4.7, abs=0.05)
    assert regularized.train["mse"] > overfitted.train["mse"]
    assert regularized.valid["mse"] < overfitted.valid["mse"]
    assert ridge.model.coefficients.all()
    assert np.flatnonzero(lasso.model.coefficients).tolist() == [0, 1, 2, 3]
    assert not copies.model.coefficients[:4].all()
    assert np.flatnonzero(net.model.coefficients).tolist() == [0, 1, 2, 3]


def test_early_stopping(steps):
    endless, stopped = steps("early-stopping")
    assert stopped.run.best_step == approx(200, abs=25)
    assert endless.train["mse"] < stopped.train["mse"]
    assert (stopped.valid["mse"], endless.valid["mse"]) == approx((1.6, 79), rel=0.02)


def test_cross_validation(steps):
    folds, search = steps("cross-validation")
    errors = folds.column("validation.mse")
    assert len(errors) == 5
    assert errors.max() > 1.5 * errors.min()
    assert search.study.winner == {"features.degree": 2}


def test_logistic(steps):
    iris, even, wary, separable = steps("logistic")
    assert -iris.model.intercept / iris.model.coefficients[0] == approx(1.7, abs=0.05)
    assert even.valid["accuracy"] == approx(0.85, abs=0.005)
    assert even.valid["confusion"][1] == [11, 53]
    held_out = even.prepared.sets["validation"]
    baseline = score(held_out.y, baseline_prediction(even.prepared.train, len(held_out)), 2)
    assert baseline["accuracy"] == approx(0.63, abs=0.005)
    assert wary.valid["confusion"][1][0] == 2
    assert wary.valid["confusion"][0][1] == approx(2 * even.valid["confusion"][0][1], abs=1)
    assert wary.valid["roc_auc"] == even.valid["roc_auc"]
    assert "separable" in separable.diagnosis


def test_svm(steps):
    hard, soft, ring, islands, smooth = steps("svm")
    assert (len(hard.prepared.train), hard.figure("support_vectors")) == (120, 3)
    assert soft.figure("support_vectors") == approx(60, abs=3)
    assert np.linalg.norm(soft.model.coefficients) < np.linalg.norm(hard.model.coefficients)
    assert min(ring.train["accuracy"], ring.valid["accuracy"]) > 0.98
    assert islands.train["accuracy"] == 1
    assert islands.valid["accuracy"] < 0.8
    assert smooth.figure("support_vectors") < islands.figure("support_vectors") / 4
    assert smooth.valid["accuracy"] > 0.95


def test_naive_bayes(steps):
    penguins, xor = steps("naive-bayes")
    assert penguins.valid["accuracy"] > 0.9
    assert xor.valid["accuracy"] == approx(0.5, abs=0.15)


def test_neighbours(steps):
    one, many, raw, scaled = steps("neighbours")
    assert one.train["accuracy"] == 1 > many.train["accuracy"]
    assert one.valid["accuracy"] < min(0.9, many.valid["accuracy"])
    variances = dict(zip(raw.model.terms, raw.prepared.train.X.var(axis=0), strict=True))
    assert variances["proline"] > 0.99 * sum(variances.values())
    assert raw.valid["accuracy"] < 0.8
    assert scaled.valid["accuracy"] > 0.9


def test_trees(steps):
    tennis, full, pruned = steps("trees")
    best, second = tennis.run.stepper.candidates(0)[:2]
    assert tennis.model.predictor.node(0).impurity == approx(0.940, abs=5e-4)
    assert [tennis.model.terms[split.term] for split in (best, second)] == ["outlook", "humidity"]
    assert (best.gain, second.gain) == approx((0.247, 0.152), abs=5e-4)
    assert (full.figure("leaves"), full.train["accuracy"], pruned.figure("leaves")) == (40, 1, 4)
    assert pruned.valid["accuracy"] - full.valid["accuracy"] == approx(0.04, abs=0.005)


def test_ensembles(steps):
    forest, boosted, full_rate, low_rate = steps("ensembles")
    tree = steps("trees")[1]
    assert (tree.valid["accuracy"], forest.valid["accuracy"]) == approx((0.845, 0.9), abs=0.002)
    assert boosted.history.train[1] == approx(1 / 3, abs=0.03)
    assert boosted.valid["accuracy"] > 0.95
    assert full_rate.train["mse"] < 0.01
    assert "risen since" in full_rate.diagnosis
    assert low_rate.valid["mse"] == approx(2 / 3 * full_rate.valid["mse"], rel=0.08)


@pytest.fixture
def steps():
    return lambda name: [Seen(step) for step in load_lesson(name).steps]


@pytest.mark.parametrize("name", lesson_paths())
def test_every_lesson_has_its_claims_checked_and_fits_the_panel(name):
    assert f"test_{name.replace('-', '_')}" in globals()
    for step in load_lesson(name).steps:
        assert all(0 < len(text) <= 240 for text in (step.text, step.question, step.answer))

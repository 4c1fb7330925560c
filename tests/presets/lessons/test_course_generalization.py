"""What the lessons on overfitting, regularization and validation claim is true."""

import numpy as np
from pytest import approx
from support.claims import answers, questions

FEW_REPEATS = {"study.repeats": 20}
ENDS_ONLY = {"study.sizes": 2}
X = np.linspace(-3, 3, 1000)
WAVE = 1.5 * np.sin(2 * X)
BIAS2_OF_BEST_LINE = np.var(WAVE - np.polyval(np.polyfit(X, WAVE, 1), X))


def on_seeds(*outcomes):
    """Yield these outcomes together, for the seed that is shown and for each other one."""
    return zip(*(outcome.seeds() for outcome in outcomes), strict=True)


def train(outcome):
    return outcome.train["mse"]


def valid(outcome):
    return outcome.valid["mse"]


def curves(outcome):
    return outcome.column("train.mse"), outcome.column("validation.mse")


def test_overfitting():
    steps = answers("overfitting")
    for line, wild, parabola, more_rows in on_seeds(*steps[:3], steps[4]):
        assert train(line) > 1.5 * train(parabola) > 1.5 * train(wild)
        assert valid(parabola) < min(valid(line), valid(wild))
        assert valid(wild) > 3 * train(wild)
        assert 0.8 < valid(more_rows) < 1.2
    line, wild, parabola, three, more_rows = steps
    assert valid(wild) > valid(line)
    assert list(map(valid, three.compared)) == [valid(line), valid(parabola), valid(wild)]
    met = [d for d in range(1, 16) if valid(parabola.changed({"features.degree": d})) < 1.3]
    assert met == [2, 3, 4]
    for rows in (200, 300, 700, 1000):
        assert valid(more_rows.changed({"data.rows": rows})) < 1.2


def test_learning_curves():
    asked, told = (
        [each.changed(ENDS_ONLY) if each.experiment.get("study.kind") else each for each in steps]
        for steps in (questions("learning-curves"), answers("learning-curves"))
    )
    assert len(asked[0].result.prepared.train) == 3
    for line, longer in on_seeds(*told[:2]):
        training, validation = curves(line)
        assert training[0] < training[-1] / 2
        assert validation[0] > 1.5 * validation[-1]
        assert validation[-1] == approx(training[-1], rel=0.1)
        assert curves(longer)[1][-1] == approx(validation[-1], rel=0.25)
        assert curves(longer)[1][-1] > 2 * longer.study.noise_variance
    for few, many in on_seeds(asked[2], told[2]):
        assert valid(few.compared[0]) < valid(few.compared[1])
        assert valid(many.compared[0]) > 1.5 * valid(many.compared[1])
    for few, many in on_seeds(asked[3], told[3]):
        (few_train, few_valid), (many_train, many_valid) = curves(few), curves(many)
        assert few_valid[-1] - few_train[-1] > many_valid[-1] - many_train[-1]
        assert (many_train[-1], many_valid[-1]) == approx((1, 1), abs=0.25)
    for stiff, flexible in on_seeds(asked[4], told[4]):
        assert valid(flexible) < 0.2 < valid(stiff.changed({"data.rows": 5000})) / 3
        assert curves(stiff)[0][-1] > 5 * stiff.study.noise_variance


def test_bias_variance():
    lines, pair, degrees, more_rows, cured = answers("bias-variance")
    # Every degree gets the same samples, so the third step's study has the first two in it.
    assert pair.study.rows == degrees.study.rows[::4]
    assert lines.study.rows == degrees.study.rows[:1]
    for each in degrees.seeds():
        bias2, variance = each.column("bias2"), each.column("variance")
        assert bias2[0] > 5 * variance[0]
        assert variance[-1] > 5 * max(bias2[-1], variance[0])
        assert bias2[0] > bias2[1] > 5 * bias2[2]
        assert variance[2] < variance[3] < variance[4]
        assert each.study.winner == {"features.degree": 5}
        assert (each.column("error") > each.column("noise")).all()
    for each in more_rows.changed(FEW_REPEATS).seeds():
        few, many = each.study.rows
        assert many["variance"] < few["variance"] / 10
        assert many["bias2"] < 0.01
    for line, curve in on_seeds(questions("bias-variance")[4].changed(FEW_REPEATS), cured):
        few, many = line.study.rows
        assert many["variance"] < few["variance"] / 10
        assert (few["bias2"], many["bias2"]) == approx((BIAS2_OF_BEST_LINE,) * 2, rel=0.1)
        assert valid(curve) < 1.4 < valid(line)
    assert cured.study.rows[1]["bias2"] + cured.study.rows[1]["variance"] < 0.05


def test_regularization():
    asked, told = questions("regularization"), answers("regularization")
    for wild, ridge, flat in on_seeds(asked[0], told[0], asked[1]):
        assert train(wild) < train(ridge) < train(flat) / 2
        assert valid(ridge) < valid(wild)
        assert np.linalg.norm(wild.run.stepper.position()) > 10 * np.linalg.norm(
            ridge.run.stepper.position()
        )
    for alpha, is_met in ((0.001, False), (0.07, True), (1.5, True), (10, False)):
        assert (valid(told[1].changed({"regularizer.alpha": alpha})) < 1.2) == is_met
    for ridge, lasso in on_seeds(asked[2], told[2]):
        assert ridge.model.coefficients.all()
        assert lasso.model.coefficients[:4].all()
        assert np.count_nonzero(lasso.model.coefficients[4:]) <= 1
    assert not told[2].model.coefficients[4:].any()
    for corner in told[4].seeds():
        ridge, lasso = (each.model.coefficients for each in corner.compared)
        assert ridge.all()
        assert np.flatnonzero(lasso).tolist() == [0]
        both_matter = corner.compared[1].changed({"data.useful": 2})
        assert both_matter.model.coefficients.all()
    for copies, net in on_seeds(*told[5:]):
        assert 0 < np.count_nonzero(copies.model.coefficients[:4]) < 4
        weights = net.model.coefficients
        assert weights[:4] == approx(weights[:4].mean(), rel=0.05)
        assert np.flatnonzero(weights).tolist() == [0, 1, 2, 3]
    assert np.flatnonzero(told[5].model.coefficients).tolist() == [1, 2, 3]
    lasso, net = (each.run.settings.penalty.lasso for each in told[5:])
    assert net == approx(lasso)


def test_early_stopping():
    asked, told = questions("early-stopping"), answers("early-stopping")
    assert len(told[0].result.prepared.train) == 22
    for start, long, short, patient in on_seeds(asked[0], told[0], told[1], told[3]):
        assert valid(start) < start.history.validation[0] / 2
        assert (np.diff(long.history.train) < 0).all()
        assert valid(long) > 1.5 * valid(short)
        assert valid(short) == approx(min(long.history.validation), rel=0.05)
        useless = [np.linalg.norm(each.model.coefficients[4:]) for each in (short, long)]
        assert useless[1] > 1.5 * useless[0]
        assert patient.run.steps == patient.run.best_step + 300
        assert valid(patient) == approx(min(patient.history.validation))
        assert valid(patient) < patient.history.validation[-1]
    sizes = abs(told[2].model.coefficients)
    assert min(sizes[5], sizes[12]) > sizes[0]
    assert np.mean(abs(asked[2].model.coefficients) < sizes) > 0.5
    for epochs in (10, 15, 20, 30):
        solved = told[1].changed({"stop.max_steps": epochs})
        assert (valid(solved) < 3.2, solved.diagnosis) == (True, "")
    assert told[3].diagnosis == ""
    for hasty, patient in on_seeds(asked[4], told[4]):
        assert valid(patient) <= valid(hasty)
        assert valid(patient) < 2
    for patience in (20, 500):
        assert valid(told[4].changed({"stop.patience": patience})) == valid(told[4])


def test_cross_validation():
    five, ten, degrees, search = answers("cross-validation")
    for each in five.seeds():
        errors = each.column("validation.mse")
        assert errors.max() > 1.5 * errors.min()
    assert (five.study.partition.sizes, ten.study.partition.sizes) == ((10,) * 5, (5,) * 10)
    winners = set()
    for each in degrees.seeds():
        winners.add(each.study.winner["features.degree"])
        assert curves(each)[0].argmin() == 9
    assert 1 < min(winners) < max(winners) < 10
    assert curves(degrees)[1][1:4] == approx(curves(degrees)[1].min(), rel=0.15)
    assert len(search.result.prepared.sets["validation"]) == 10
    for alpha in (0.5, search.study.winner["regularizer.alpha"], 1.5):
        assert valid(search.changed({"regularizer.alpha": alpha})) < 1.3

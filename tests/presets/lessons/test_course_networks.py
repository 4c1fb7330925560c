"""What the lessons on networks claim is true, on the seed that they show and on others.

Most of their steps run a built-in preset, and so check that preset's sentence too.
"""

from functools import partial

import numpy as np
from pytest import approx
from support import claims
from support.claims import meets_goal

from fitscope.presets.result import Result

answers = partial(claims.answers, history=False)
questions = partial(claims.questions, history=False)


def pairs(first, second):
    return zip(first.seeds(), second.seeds(), strict=True)


def layers(outcome):
    return outcome.model.predictor.layers()


def statistics(outcome):
    problem = outcome.run.problem
    return outcome.model.predictor.statistics(problem.design, problem.y)


def gradient_sizes(outcome):
    return np.array([layer.gradient_size for layer in statistics(outcome)])


def starting_gradient_sizes(outcome):
    prepared = outcome.result.prepared
    start, problem = Result(prepared, prepared.start()), outcome.run.problem
    found = start.model.predictor.statistics(problem.design, problem.y)
    return np.array([layer.gradient_size for layer in found])


def grid(outcome):
    """Return 60×60 points over the training rows."""
    X = outcome.result.prepared.train.X
    return np.column_stack([g.ravel() for g in np.meshgrid(*np.linspace(X.min(0), X.max(0), 60).T)])


def regions(outcome):
    return outcome.model.predict_encoded(grid(outcome)).values.reshape(60, 60)


def boundary_length(outcome):
    return sum(np.count_nonzero(np.diff(regions(outcome), axis=axis)) for axis in (0, 1))


def maps(outcome):
    """Return the outputs of each layer on the grid."""
    return outcome.model.predictor.outputs(outcome.model.preprocessor.design(grid(outcome)))


def curvature(outcome, values):
    """Return the share of each column's variance on the grid that no plane explains."""
    plane = np.column_stack([np.ones(len(values)), grid(outcome)])
    residuals = values - plane @ np.linalg.lstsq(plane, values)[0]
    return residuals.var(axis=0) / values.var(axis=0)


def test_neuron():
    single, both, ring, squares, product = answers("neuron")
    assert curvature(single, maps(single)[-1]) == approx(0, abs=1e-12)
    for each in both.seeds():
        neuron, logistic = each.compared
        assert (layers(neuron)[0].weights < 0).all()
        assert np.mean(regions(neuron) == regions(logistic)) > 0.999
    for plain, curved in pairs(ring, squares):
        assert 0.35 < plain.train["accuracy"] < 0.65
        assert not meets_goal("neuron", 3, plain)
        assert meets_goal("neuron", 3, curved)
        weights = layers(curved)[0].weights[:, 0]
        assert weights[2:].max() < -3 * np.abs(weights[:2]).max()
    for each in product.seeds():
        assert each.valid["accuracy"] > 0.9
        assert layers(each)[0].weights[2, 0] < 0
    for other in ("x1^2", "sin(x1)"):
        assert product.changed({"model.inputs": ["x1", "x2", other]}).train["accuracy"] < 0.7


def test_hidden_layers():
    solved, linear, widened, untangled = answers("hidden-layers")
    assert widened.result.prepared.settings.tables() == solved.result.prepared.settings.tables()
    for tanh, straight in pairs(solved, linear):
        assert meets_goal("hidden-layers", 2, tanh)
        assert straight.train["accuracy"] < 0.65
        assert curvature(straight, maps(straight)[-1]) == approx(0, abs=1e-9)
    assert curvature(solved, np.arctanh(maps(solved)[1])) == approx(0, abs=1e-6)
    deeper = linear.changed({"model.hidden": [4, 4, 4]})
    assert curvature(deeper, maps(deeper)[-1]) == approx(0, abs=1e-9)
    assert not meets_goal("hidden-layers", 2, questions("hidden-layers")[2])
    three = solved.changed({"model.hidden": [3]}).seeds()
    assert {meets_goal("hidden-layers", 2, each) for each in three} == {True, False}
    assert layers(untangled)[-1].weights.shape == (2, 1)
    assert all(each.train["accuracy"] > 0.97 for each in untangled.seeds())


def test_width_and_depth():
    widths, shapes, unit, narrow, built = answers("width-and-depth")
    for each, other in pairs(widths, shapes):
        (two, four, wide), deep = each.compared, other.compared[1]
        assert two.train["log_loss"] > four.train["log_loss"] > wide.train["log_loss"]
        assert boundary_length(wide) > 1.5 * boundary_length(two)
        assert not meets_goal("width-and-depth", 4, four)
        assert wide.result.parameters["weights"] == deep.result.parameters["weights"] == 109
        assert deep.train["log_loss"] < wide.train["log_loss"] / 2
        assert deep.train["accuracy"] > wide.train["accuracy"]
        assert curvature(deep, maps(deep)[3]).max() > 0.5
    layer, index = map(int, unit.experiment.get("view.select"))
    assert curvature(unit, maps(unit)[layer])[index] > 0.5
    # For any weights, the output is a function of the single neuron's sum.
    across = layers(narrow)[0].weights[:, 0]
    points = np.outer(np.linspace(-1, 1, 5), [across[1], -across[0]])
    assert np.ptp(narrow.model.predictor.outputs(points)[-1]) < 1e-9
    assert narrow.train["accuracy"] < 0.85
    assert all(meets_goal("width-and-depth", 4, each) for each in built.seeds())


def test_backpropagation():
    *_, first, second, trained = answers("backpropagation")
    hidden, output = layers(first)
    # By hand: δ is −0.5 at the output, and −0.5 and 1 in the hidden layer.
    assert output.weights[:, 0] == approx([1.1, -1.95])
    assert hidden.weights == approx(np.array([[1.05, 1.9], [2.025, -2.05]]))
    assert first.model.predict_encoded(np.array([[1, 0.5]])).probabilities[0, 1] > 0.5
    unchanged, changed = (layers(second)[0].weights - hidden.weights).T
    assert unchanged == approx(0)
    assert np.abs(changed).min() > 0.01
    assert not meets_goal("backpropagation", 4, second)
    assert meets_goal("backpropagation", 4, trained)
    assert (gradient_sizes(trained) < gradient_sizes(first) / 5).all()
    assert not any(each.diagnosis for each in (first, second, trained))


def test_a_zero_start():
    for each in answers("vanishing-gradients")[0].seeds():
        assert not any(layer.weights.any() for layer in layers(each))
        assert each.result.diagnosis.remedy == {"optimizer.init": "auto"}


def test_vanishing_and_exploding_gradients():
    _, sigmoid, tanh, starts, _ = answers("vanishing-gradients")
    for stuck, cured in pairs(sigmoid, tanh):
        sizes = gradient_sizes(stuck)
        assert (np.diff(sizes) > 0).all()
        assert sizes[0] < sizes[-1] / 300
        assert stuck.train["log_loss"] == approx(np.log(2), abs=0.01)
        assert not meets_goal("vanishing-gradients", 2, stuck)
        assert stuck.result.diagnosis.remedy == {"model.activation": "tanh"}
        assert meets_goal("vanishing-gradients", 2, cured)
        assert gradient_sizes(cured)[0] > gradient_sizes(cured)[-1] / 10
    for each in starts.seeds():
        usual, large = each.compared
        assert meets_goal("vanishing-gradients", 2, usual)
        assert (starting_gradient_sizes(large) > 2000 * starting_gradient_sizes(usual)).all()
        assert large.result.diverged or large.train["accuracy"] < 0.75
        assert large.result.diagnosis.remedy == {"optimizer.init_scale": 1}


def test_dead_units():
    for high, auto in pairs(questions("vanishing-gradients")[4], answers("vanishing-gradients")[4]):
        assert max(layer.dead.mean() for layer in statistics(high)) >= 0.5
        assert not meets_goal("vanishing-gradients", 4, high)
        assert high.result.diagnosis.remedy == {"optimizer.learning_rate": "auto"}
        assert meets_goal("vanishing-gradients", 4, auto)


def test_weight_decay():
    *_, solution, dropped, three = answers("weight-decay")
    for free, each in pairs(claims.answers("weight-decay")[0], three):
        _, decayed, dropout = each.compared
        assert free.train["accuracy"] == 1
        assert free.valid["accuracy"] < 0.85
        assert min(free.history.validation) < free.history.validation[0]
        assert free.valid["log_loss"] > 2 * min(free.history.validation)
        assert decayed.valid["log_loss"] < free.valid["log_loss"] / 2
        for remedy in (decayed, dropout):
            assert remedy.train["accuracy"] < 1
            assert remedy.train["log_loss"] > free.train["log_loss"]
            assert remedy.valid["log_loss"] < free.valid["log_loss"]
            assert boundary_length(remedy) < boundary_length(free)
    assert solution.valid == three.compared[1].valid
    assert dropped.valid == three.compared[2].valid
    assert not meets_goal("weight-decay", 2, questions("weight-decay")[2])
    assert meets_goal("weight-decay", 2, solution)
    crushed = solution.changed({"regularizer.alpha": 100})
    assert max(np.abs(layer.weights).max() for layer in layers(crushed)) < 0.01


def test_digits():
    linear, _, compared, widened, drawn = answers("digits")
    scores = sorted(compared.column("validation.accuracy"))
    assert scores == approx(sorted(each.valid["accuracy"] for each in (linear, drawn)))
    for flat, deep in pairs(linear, drawn):
        assert flat.valid["accuracy"] > 0.9
        assert deep.valid["accuracy"] == approx(flat.valid["accuracy"], abs=0.02)
        assert deep.valid["accuracy"] < 1
        assert 3.5 < deep.result.parameters["weights"] / flat.result.parameters["weights"] < 4
        assert (layers(flat)[0].weights[:, 0].reshape(8, 8)[3:5, 3:5] < -0.3).all()
        held_out = deep.result.prepared.sets["validation"]
        padded = np.pad(held_out.X.reshape(-1, 8, 8), ((0, 0), (0, 0), (2, 2)))
        for shifted in (padded[:, :, :8], padded[:, :, 4:]):
            predicted = deep.model.predict_encoded(shifted.reshape(-1, 64)).values
            assert np.mean(predicted == held_out.y) < 0.3
    assert not meets_goal("digits", 3, questions("digits")[3])
    assert all(meets_goal("digits", 3, each) for each in widened.seeds())

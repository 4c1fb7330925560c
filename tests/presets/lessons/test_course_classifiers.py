"""What the lessons on classifiers claim is true, on the seed that they show and on others."""

from itertools import pairwise

import numpy as np
from pytest import approx
from scipy import ndimage
from support.claims import answers, questions


def pairs(first, second):
    return zip(first.seeds(), second.seeds(), strict=True)


def predicted(outcome, rows):
    return outcome.model.predict_encoded(np.array(rows, np.float64, ndmin=2))


def regions(outcome):
    """Return the predictions on a grid over the training rows."""
    X = outcome.result.prepared.train.X
    grid = np.meshgrid(*np.linspace(np.nanmin(X, axis=0), np.nanmax(X, axis=0), 60).T)
    return predicted(outcome, np.column_stack([g.ravel() for g in grid])).values.reshape(60, 60)


def n_regions(outcome):
    classes = regions(outcome)
    return sum(ndimage.label(classes == code)[1] for code in np.unique(classes))


def boundary_length(outcome):
    classes = regions(outcome)
    return sum(np.count_nonzero(np.diff(classes, axis=axis)) for axis in (0, 1))


def roughness(outcome):
    """Return how far a regression's curve travels up and down."""
    return np.abs(np.diff(predicted(outcome, np.linspace(-3, 3, 600)[:, None]).values)).sum()


def support(outcome):
    return outcome.model.predictor.support().rows


def margins(outcome):
    train = outcome.result.prepared.train
    return (2 * train.y - 1) * predicted(outcome, train.X).scores


def test_logistic():
    curve, loss, separable, contours, even, wary, strict = answers("logistic")
    for each in curve.seeds():
        assert -each.model.intercept / each.model.coefficients[0] == approx(1.6, abs=0.15)
    train = loss.result.prepared.train
    true_class = predicted(loss, train.X).probabilities[np.arange(len(train)), train.y.astype(int)]
    assert train.y[true_class.argmin()] == 1
    assert train.X[true_class.argmin(), 0] == train.X[train.y == 1, 0].min()
    assert all("separable" in each.diagnosis for each in separable.seeds())
    a, b = contours.model.coefficients
    along = predicted(contours, np.outer([-3, 0, 3], [b, -a])).probabilities[:, 1]
    assert along == approx(along[0])
    assert even.valid["confusion"][1] == [11, 53]
    for before, after in pairs(even, wary):
        assert sum(before.valid["confusion"][0]) > 0.6 * np.sum(before.valid["confusion"])
        assert after.valid["recall"] > before.valid["recall"]
        assert after.valid["precision"] < before.valid["precision"]
    for before, after in pairs(wary, strict):
        assert after.valid["recall"] < before.valid["recall"]
        assert after.valid["roc_auc"] == before.valid["roc_auc"]


def test_svm():
    hard, soft, hinge, ring, islands, joined = answers("svm")
    assert len(support(hard)) == 3
    for narrow, wide in pairs(hard, soft):
        assert len(support(narrow)) <= 3
        assert margins(narrow).min() == approx(1, abs=0.01)
        assert len(support(wide)) > 4 * len(support(narrow))
        assert np.linalg.norm(wide.model.coefficients) < np.linalg.norm(narrow.model.coefficients)
        assert set(np.flatnonzero(margins(wide) < 0.99)) <= set(support(wide))
    margin = margins(hinge)
    assert (margin < 0).any()
    assert ((margin > 0) & (margin < 0.99)).any()
    assert np.mean(margin >= 0.99) > 0.5
    for each in ring.seeds():
        assert each.train["accuracy"] > 0.95
        assert n_regions(each) == 2
    for narrow, wide in pairs(islands, joined):
        assert narrow.train["accuracy"] == 1
        assert n_regions(narrow) > n_regions(wide)
        assert narrow.valid["accuracy"] < wide.valid["accuracy"] - 0.1


def test_only_support_vectors_hold_the_street_in_place():
    hard = answers("svm")[0]
    others = np.delete(hard.result.prepared.rows["train"], support(hard)).tolist()
    fewer = hard.changed({"data.edits": [{"remove": row} for row in sorted(others)[::-1]]})
    assert len(fewer.result.prepared.train) == len(support(hard))
    assert fewer.model.coefficients == approx(hard.model.coefficients, rel=0.01)


def test_naive_bayes():
    flipper, both, _, xor, _, product = answers("naive-bayes")
    for one, two in pairs(flipper, both):
        assert one.model.predictor.density(0, np.array([196.0])).argmax() == 1
        assert predicted(one, [196]).values == [0]
        assert one.model.predictor.priors()[0] > 2 * one.model.predictor.priors()[1]
        assert np.mean(regions_along(one) == 1) < 0.2
        assert two.valid["accuracy"] > max(0.85, one.valid["accuracy"] + 0.1)
        mixed = [each.valid["confusion"][1][0] for each in (one, two)]  # Chinstrap as Adelie
        assert mixed[1] < mixed[0] / 2
    train = both.result.prepared.train
    gentoos = train.X[(train.y == 2) & np.isfinite(train.X).all(axis=1)]
    assert np.corrcoef(gentoos.T)[0, 1] > 0.6
    x = np.linspace(-2, 2, 100)
    for plain, combined in pairs(xor, product):
        assert plain.valid["accuracy"] == approx(0.5, abs=0.1)
        assert combined.valid["accuracy"] > 0.8
        for term in (0, 1):
            curves = plain.model.predictor.density(term, x)
            assert curves.min(axis=0).sum() > 0.8 * curves[0].sum()


def regions_along(outcome):
    return predicted(outcome, np.arange(170, 232)[:, None]).values


def test_neighbours():
    five, one, many, panels, raw, scaled = answers("neighbours")
    train, query = five.result.prepared.train, five.experiment.get("view.query")
    assert train.y[np.hypot(*(train.X - query).T).argsort()[:5]].tolist() == [1, 0, 0, 0, 0]
    assert predicted(questions("neighbours")[0], query).values == [1]
    assert predicted(five, query).values == [0]
    for jagged, smooth in pairs(one, many):
        assert jagged.train["accuracy"] == 1 > smooth.train["accuracy"]
        assert jagged.valid["accuracy"] == approx(0.8, abs=0.1)
        assert jagged.valid["accuracy"] < smooth.valid["accuracy"]
        assert boundary_length(jagged) > boundary_length(smooth)
    for each in panels.compared[-1].seeds():
        assert len(each.result.prepared.train) == each.experiment.get("model.k")
        assert n_regions(each) == 1
    for before, after in pairs(raw, scaled):
        variances = before.run.problem.design.var(axis=0)
        assert variances[before.model.terms.index("proline")] > 0.99 * variances.sum()
        assert before.valid["accuracy"] < 0.8
        assert after.valid["accuracy"] > 0.9


def test_trees():
    tennis, _, penguins, full, stairs, limited = answers("trees")
    tree, (best, second, *_) = tennis.model.predictor, tennis.run.stepper.candidates(0)
    assert [tennis.model.terms[split.term] for split in (best, second)] == ["outlook", "humidity"]
    assert (tree.node(0).impurity, best.gain, second.gain) == approx((0.94, 0.247, 0.152), abs=5e-4)
    day = {"outlook": "sunny", "temperature": "hot", "humidity": "normal", "wind": "strong"}
    data = tennis.result.prepared.train
    row = [column.categories.index(day[column.name]) for column in data.columns]
    assert data.target.categories[int(predicted(tennis, row).values[0])] == "yes"
    assert n_regions(penguins) == 3
    for each in full.seeds():
        assert each.train["accuracy"] == 1 > each.valid["accuracy"] + 0.05
    assert len(np.unique(predicted(stairs, np.linspace(-3, 3, 600)[:, None]).values)) == 5
    for spiky, plain in pairs(questions("trees")[-1], limited):
        assert spiky.train["mse"] == 0
        assert plain.valid["mse"] < spiky.valid["mse"]
        assert roughness(plain) < roughness(spiky)


def test_ensembles():
    bagged, compared, boosted, ring, second, growing, shrunk = answers("ensembles")
    for each in bagged.seeds():
        counts = np.array([each.run.stepper.bootstrap_counts(index) for index in range(100)])
        assert (counts.sum(axis=1) == 120).all()
        assert np.mean(counts > 0) == approx(1 - 1 / np.e, abs=0.01)  # 0.63, about two thirds
        assert len(np.unique(counts, axis=0)) == 100
    for tree, forest in pairs(*compared.compared):
        assert tree.valid["accuracy"] < forest.valid["accuracy"]

    design, y = boosted.run.problem.design, boosted.run.problem.y
    first, other = (boosted.model.predictor.member(i).predict(design).values for i in (0, 1))
    weights = boosted.run.stepper.boosting_weights(1, np.arange(len(y)))
    assert np.array_equal(weights > 1, first != y)
    assert not y[first != y].any()
    assert not other.any()
    for stump, many in pairs(questions("ensembles")[3], ring):
        assert stump.valid["accuracy"] < 0.75
        assert many.valid["accuracy"] > 0.9

    design, y = second.run.problem.design, second.run.problem.y
    one, two = (second.model.predictor.stage(n).predict(design).values for n in (1, 2))
    for step in np.unique((two - one).round(9)):
        assert (y - one)[np.isclose(two - one, step)].mean() == approx(step, abs=1e-6)
    for few, many in pairs(*growing.compared):
        assert all(a >= b for a, b in pairwise(many.history.train))
        assert many.valid["mse"] > few.valid["mse"]
        assert roughness(many) > roughness(few)
    for whole, tenth in pairs(*shrunk.compared):
        assert tenth.valid["mse"] < whole.valid["mse"]
        assert roughness(tenth) < roughness(whole)

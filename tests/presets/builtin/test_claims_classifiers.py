"""What the presets on classifiers claim is true, on the seed that they show and on others."""

import numpy as np
import pytest
from pytest import approx
from support.claims import preset
from support.screens import check_preset

from fitscope.presets.topics import TOPICS

TITLES = list(TOPICS)
OWN_TOPICS = TITLES[TITLES.index("Logistic regression") : TITLES.index("Ensembles") + 1]
NAMES = [name for topic in OWN_TOPICS for name in TOPICS[topic]]


def members_right(outcome):
    """Return whether each member is right, for each validation row."""
    data, ensemble = outcome.result.prepared.sets["validation"], outcome.model.predictor
    design, indices = outcome.model.preprocessor.design(data.X), range(len(ensemble.members()))
    return np.array([ensemble.member(i).predict(design).values == data.y for i in indices])


def on_training_rows(outcome):
    train = outcome.result.prepared.train
    return train.y, outcome.model.predict_encoded(train.X)


@pytest.mark.parametrize("name", NAMES)
def test_quoted_numbers_are_on_the_screen_and_nothing_is_diagnosed(name):
    check_preset(name)
    assert not preset(name).diagnosis


@pytest.mark.parametrize("name", ["log-loss", "hinge-loss", "probability-contours", "tree-diagram"])
def test_a_figure_has_no_warnings(name):
    assert not preset(name).result.warnings


def test_newton_finds_the_s_curve_in_a_few_steps():
    assert preset("iris-logistic").run.steps < 10


@pytest.mark.parametrize("name", ["log-loss", "hinge-loss"])
def test_a_loss_has_right_and_wrong_rows_to_show(name):
    assert all(0.8 < each.train["accuracy"] < 1 for each in preset(name).seeds())


def test_a_low_threshold_misses_few_and_flags_many():
    for each in preset("cancer-threshold").seeds():
        (_, false_positives), (false_negatives, _) = each.valid["confusion"]
        assert each.valid["recall"] > 0.9
        assert false_positives > 3 * false_negatives


def test_the_highest_linear_score_wins_in_softmax():
    outcome = preset("iris-softmax")
    scores = outcome.result.prepared.train.X @ outcome.model.coefficients.T
    winners = (scores + outcome.model.intercept).argmax(axis=1)
    assert np.array_equal(winners, on_training_rows(outcome)[1].values)


def test_descent_finds_the_widest_margin():
    exact = preset("linear-svm", {"optimizer.name": "auto"})
    assert preset("linear-svm").model.objective == approx(exact.model.objective, rel=0.01)


@pytest.mark.parametrize("name", ["circles-poly", "moons-svm", "spirals-knn", "circles-adaboost"])
def test_a_curved_boundary_follows_the_classes(name):
    assert all(each.valid["accuracy"] > 0.9 for each in preset(name).seeds())


def test_the_support_vectors_are_the_rows_on_or_outside_the_tube():
    for each in preset("sine-svr").seeds():
        y, prediction = on_training_rows(each)
        errors, rows = np.abs(y - prediction.values), each.model.predictor.support().rows
        assert errors[rows].min() > 0.39
        assert np.delete(errors, rows).max() < 0.41


def test_a_larger_gamma_wants_a_smaller_c():
    grid = {"model.gamma": [0.1, 1, 10], "model.C": "log:0.01:1000:6"}
    for each in preset("svm-grid", {"study.grid": grid}).seeds():
        best = each.column("validation.accuracy").reshape(3, 6).argmax(axis=1)
        assert (np.diff(best) < 0).all()


def test_the_first_split_sets_setosa_apart():
    for each in preset("iris-tree").seeds():
        tree = each.model.predictor
        assert tree.node(tree.node(0).children[0]).counts == (40, 0, 0)


def test_a_leaf_predicts_the_mean_of_its_rows():
    y, prediction = on_training_rows(preset("sine-tree"))
    for value in np.unique(prediction.values):
        assert y[prediction.values == value].mean() == approx(value)


def test_a_lone_mistake_is_outvoted_but_the_best_voter_can_win():
    outcomes = preset("moons-voting").seeds()
    for each in outcomes:
        n_right = members_right(each).sum(axis=0)
        assert each.valid["accuracy"] == approx(np.mean(n_right >= 2))
    shown = members_right(outcomes[0])
    assert (shown.sum(axis=0) == 2).any()
    assert shown.mean(axis=1).max() > outcomes[0].valid["accuracy"]


def test_bagging_beats_its_average_tree():
    for each in preset("moons-bagging").seeds():
        assert each.valid["accuracy"] > members_right(each).mean()


def test_a_few_of_the_wines_features_have_most_of_the_importance():
    for each in preset("wine-forest").seeds():
        assert np.sort(each.model.importances)[-4:].sum() > 0.5


def test_adaboosts_heavy_rows_are_those_with_the_least_of_the_vote():
    for each in preset("circles-adaboost").seeds():
        y, prediction = on_training_rows(each)
        vote = prediction.probabilities[np.arange(len(y)), y.astype(int)]
        weights = each.run.stepper.row_weights()
        is_heavy = weights > 1.5 * weights.mean()
        assert vote[is_heavy].max() < vote[~is_heavy].min()


def test_the_flexible_classifiers_win_on_the_moons():
    for each in preset("classifiers-on-moons").seeds():
        scores = {row["model.name"]: row["validation.accuracy"] for row in each.study.rows}
        stiff = [scores.pop(name) for name in ("logistic", "linear-svm", "naive-bayes")]
        assert min(scores.values()) > max(stiff)

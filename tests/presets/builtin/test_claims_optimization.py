"""The sentences of the presets about fitting a line and about optimizers are true."""

import numpy as np
import pytest
from pytest import approx
from support.claims import preset
from support.screens import check_preset

from fitscope.presets.topics import TOPICS

NAMES = [
    *TOPICS["Fitting a line"],
    *TOPICS["The learning rate and scaling"],
    *TOPICS["Stochastic descent and other optimizers"],
]
EXACT = ["line-exact", "line-descent", "line-search", "momentum", "adagrad", "adam"]
NOISY = ["line-sgd", "line-mini-batch", "rmsprop"]
FIGURES = ["line-residuals", "squared-loss", "cost-along-one-weight", "fan-of-fits"]
RATE = "optimizer.learning_rate"


def path(outcome):
    return np.array(outcome.history.positions)


def moves(outcome):
    """Return the size of each weight's move at each step."""
    return np.abs(np.diff(path(outcome), axis=0))


def best_line(outcome):
    train = outcome.result.prepared.train
    return np.polyfit(train.X[:, 0], train.y, 1)[::-1]


def curvatures(outcome):
    """Return the eigenvalues and eigenvectors of the MSE's Hessian, the gentlest first."""
    x = outcome.result.prepared.train.X[:, 0]
    return np.linalg.eigh(2 * np.array([[1, x.mean()], [x.mean(), np.mean(x**2)]]))


def across_the_valley(outcome):
    return (path(outcome) - best_line(outcome)) @ curvatures(outcome)[1][:, 1]


def losses(outcome):
    return [np.array(history.train) for _, history in outcome.study.histories]


# Its sentence quotes no number, and its study takes seconds.
@pytest.mark.parametrize("name", [name for name in NAMES if name != "normal-equation-vs-descent"])
def test_the_quoted_numbers_are_on_the_screen(name):
    check_preset(name)


@pytest.mark.parametrize("name", [*EXACT, *NOISY, "line-residuals"])
def test_every_optimizer_reaches_the_best_line(name):
    for each in preset(name).seeds():
        tolerance = 0.15 if name in NOISY else 0.01
        assert each.run.stepper.position() == approx(best_line(each), abs=tolerance)


@pytest.mark.parametrize("name", [*EXACT, *NOISY, *FIGURES, "first-fit", "descent-paths"])
def test_an_ordinary_preset_gets_no_diagnosis(name):
    assert preset(name).diagnosis == ""


def test_the_first_fit_improves_with_every_epoch():
    for each in preset("first-fit").seeds():
        assert (np.diff(each.history.train) < 0).all()


def test_one_outlier_pulls_least_squares_and_not_huber():
    for each in preset("huber-outlier").seeds():
        clean = each.changed({"model.loss": "squared", "data.edits": None})
        squared, huber = (
            abs(run.model.coefficients[0] - clean.model.coefficients[0]) for run in each.compared
        )
        assert huber < 0.5 < 2 < squared


def test_descent_along_one_weight_creeps_settles_or_climbs():
    for each in preset("cost-along-one-weight").seeds():
        train = each.result.prepared.train
        best = np.linalg.lstsq(train.X, train.y)[0]
        errors = [path(run)[:, 0] - best for run in each.compared]
        creeps, settles, climbs = (error[1:] / error[:-1] for error in errors)
        assert climbs.max() < -1 < settles.min() <= settles.max() < 0 < 0.8 < creeps.min()


def test_the_fan_creeps_arrives_or_jumps_further_each_time():
    shown = preset("fan-of-fits")
    for each in shown.seeds():
        slow, good = (run.train["mse"] for run in each.compared[:2])
        assert slow > 4 * good
    assert (np.diff(np.abs(across_the_valley(shown.compared[2]))) > 0).all()


def test_three_learning_rates():
    for each in preset("three-learning-rates").seeds():
        slow, good, _ = losses(each)
        slow_epochs, good_epochs = (np.sum(loss > 2 * good[-1]) for loss in (slow, good))
        assert good_epochs <= 6
        assert slow_epochs > 4 * good_epochs


def test_descent_diverges_just_above_the_stable_limit_and_not_below():
    shown = preset("line-diverges")
    assert 2 / curvatures(shown)[0].max() == approx(0.484, abs=5e-4)
    assert shown.changed({RATE: 0.48}).run.status == "converged"
    for each in shown.seeds():
        limit = 2 / curvatures(each)[0].max()
        across = across_the_valley(each.changed({RATE: 1.03 * limit}))
        assert (across[1:] / across[:-1] < -1).all()
        assert each.changed({RATE: 0.97 * limit}).run.status == "converged"


def test_the_best_learning_rate_lies_between_the_slow_and_the_diverging():
    for each in preset("find-learning-rate").seeds():
        errors = each.column("validation.mse")
        assert errors[0] > 20 * errors[each.study.best]
        assert each.column("status")[-1] == "diverged"


def test_the_line_search_only_descends_at_a_rate_that_would_diverge():
    for each in preset("line-search").seeds():
        assert (np.diff(each.history.objective) <= 0).all()
        assert each.changed({"optimizer.schedule": "constant"}).run.status == "diverged"


def test_engels_intercept_moves_only_once_the_income_is_scaled():
    for each in preset("engel").seeds():
        intercept, scaled = best_line(each)[0], each.changed({"features.scale": "standard"})
        assert each.model.intercept < intercept / 100
        assert scaled.model.intercept == approx(intercept)


def test_the_unscaled_wines_loss_hardly_falls():
    for each in preset("scaled-vs-unscaled").seeds():
        unscaled, *scaled = (loss[-1] / loss[0] for loss in losses(each))
        assert unscaled > 0.75 > 0.1 > max(scaled)
    sizes = each.changed({"features.scale": "none"}).result.prepared.train.X.mean(axis=0)
    assert sizes.max() > 1000 * sizes.min()


def test_a_decaying_rate_quiets_stochastic_descent():
    for each in preset("line-sgd").seeds():
        constant = each.changed({"optimizer.schedule": "constant"})
        assert moves(each)[-10:].mean() < moves(constant)[-10:].mean() / 10


def test_smaller_batches_get_further_and_the_stochastic_loss_never_settles():
    for each in preset("batch-vs-stochastic").seeds():
        batch, mini, stochastic = losses(each)
        assert batch[1] > mini[1] > stochastic[1]
        assert np.ptp(stochastic[-10:]) > 0.05 * stochastic.min()


def test_the_fewer_rows_an_update_reads_the_more_the_path_wanders():
    for each in preset("descent-paths").seeds():
        batch, mini, stochastic = (moves(run)[50:].sum() for run in each.compared)
        assert 4 * batch < 2 * mini < stochastic


def test_sorted_rows_favour_the_last_species():
    for each in preset("sorted-rows").seeds():
        _, versicolor, virginica = each.train["confusion"]
        assert versicolor[2] > 10 > virginica[1] == 0
        shuffled = each.changed({"optimizer.sampling": "shuffle"})
        assert shuffled.train["accuracy"] > each.train["accuracy"]


def test_momentum_gathers_speed_and_converges_where_plain_descent_does_not():
    for each in preset("momentum").seeds():
        assert (np.diff(moves(each)[:4], axis=0) > 0).all()
        plain = each.changed({"optimizer.name": "batch-gd"})
        assert (each.run.status, plain.run.status) == ("converged", "max-steps")


@pytest.mark.parametrize("name", ["momentum", "adam"])
def test_momentum_swings_across_the_valley_and_back(name):
    for each in preset(name).seeds():
        across = across_the_valley(each)[:50]
        assert np.sum(across[1:] * across[:-1] < 0) >= 2


def test_the_adaptive_steps_have_the_lengths_that_are_claimed():
    for each in preset("adam").seeds():
        assert moves(each)[:5] == approx(0.3, rel=0.1)
    for each in preset("rmsprop").seeds():
        assert moves(each)[20:70] == approx(0.03, rel=0.25)
    for each in preset("adagrad").seeds():
        assert (np.diff(moves(each)[:10], axis=0) < 0).all()


def test_the_wave_converges_in_a_shallow_dip():
    shown = preset("local-minimum")
    assert (shown.run.status, shown.run.stepper.position()[1]) == (
        "converged",
        approx(3.4, abs=0.05),
    )
    assert "local minimum" in shown.diagnosis


def test_the_plateau_has_almost_no_slope():
    shown = preset("plateau")
    flat = shown.changed({"optimizer.weights": [0.1, 6.0]})
    assert shown.run.stepper.position()[1] == approx(3.565, abs=1e-3)
    assert moves(flat)[0, 1] < moves(shown)[0, 1] / 100

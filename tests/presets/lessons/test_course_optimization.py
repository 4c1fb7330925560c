"""What the lessons on least squares and gradient descent claim is true."""

import numpy as np
from pytest import approx
from support.claims import answers, questions

RATE = "optimizer.learning_rate"


def path(outcome):
    return np.array(outcome.history.positions)


def design(outcome):
    """Return the training rows' terms, with the intercept's column, and their targets."""
    train = outcome.result.prepared.train
    ones = np.ones((len(train), int(outcome.run.settings.model["intercept"])))
    return np.hstack([ones, train.X]), train.y


def best_line(outcome):
    return np.linalg.lstsq(*design(outcome))[0]


def residuals(outcome, theta=None):
    X, y = design(outcome)
    return y - X @ (outcome.run.stepper.position() if theta is None else theta)


def excess(outcome):
    """Return the MSE at each step, as a multiple of the best line's."""
    return np.array(outcome.history.train) / np.mean(residuals(outcome, best_line(outcome)) ** 2)


def curvatures(outcome):
    """Return the eigenvalues and eigenvectors of the MSE's Hessian, the gentlest first."""
    X, _ = design(outcome)
    return np.linalg.eigh(2 * X.T @ X / len(X))


def frequency(outcome):
    return abs(outcome.run.stepper.position()[1])


def finds_the_wave(outcome):
    return frequency(outcome) == approx(2, abs=0.1)


def test_least_squares():
    line, _, sample, outlier, robust, timed = answers("least-squares")
    for each in line.seeds():
        losses = np.sort(residuals(each) ** 2)
        assert losses[-len(losses) // 3 :].sum() > losses.sum() / 2
    for clean, pulled, huber in zip(sample.seeds(), outlier.seeds(), robust.seeds(), strict=True):
        assert clean.run.stepper.position() == approx(best_line(clean))
        assert 0.01 < np.abs(best_line(clean) - (4, 3)).max() < 1
        assert pulled.model.coefficients[0] < clean.model.coefficients[0] / 2
        *others, largest = np.sort(residuals(pulled) ** 2)
        assert largest > sum(others)
        for solution in (huber, huber.changed({"model.loss": "absolute"})):
            assert solution.model.intercept < 5 < pulled.model.intercept
    assert timed.column("data.columns").tolist() == [100, 300, 1000]
    assert set(timed.column("status")) == {"converged"}


def test_learning_rate():
    small, large, too_large, fan, zigzag, solved, _ = answers("learning-rate")
    for each in small.seeds():
        assert (np.diff(path(each)[:, 0], 2) < 0).all()
    assert small.diagnosis == large.diagnosis == ""
    for outcome, direction in ((large, -1), (too_large, 1)):
        for each in outcome.seeds():
            errors = path(each)[:, 0] - best_line(each)
            assert (errors[1:] * errors[:-1] < 0).all()
            assert (np.sign(np.diff(each.history.train)) == direction).all()
    for each in fan.seeds():
        slow, good, wild = (excess(run)[-1] for run in each.compared)
        assert good < 1.25 < 5 < min(slow, wild)
    assert fan.compared[2].run.status == "diverged"
    for each in zigzag.seeds():
        along, across = ((path(each) - best_line(each)) @ curvatures(each)[1])[:7].T
        assert (across[1:] * across[:-1] < 0).all()
        assert (along[1:] / along[:-1] > 0.8).all()
    rates = (0.01, 0.1, 0.15, 0.2, 0.3, 0.5)
    assert [r for r in rates if solved.changed({RATE: r}).history.train[-1] < 0.9] == [0.2, 0.3]
    for each in solved.seeds():
        half_the_limit = 1 / curvatures(each)[0].max()
        assert excess(each.changed({RATE: half_the_limit}))[-1] < 1.1


def test_scaling():
    too_large, safe, standard, three, _ = answers("scaling")
    # The table is fixed, so the other seeds leave out different households.
    for split in ({}, *({"data.validation": 0.2, "seed": seed} for seed in range(1, 6))):
        assert too_large.changed(split).run.status == "diverged"
        stalled, scaled = safe.changed(split), standard.changed(split)
        intercept, weight = best_line(stalled)
        assert stalled.model.intercept < intercept / 100
        X, _ = design(stalled)
        assert np.average(residuals(stalled), weights=X[:, 1]) == approx(0, abs=0.01)  # the floor
        _, minmax, _ = three.changed(split).compared
        assert scaled.run.steps < 10 < minmax.run.steps
        assert scaled.run.status == "converged"
        for each in (scaled, minmax):
            assert (each.model.intercept, *each.model.coefficients) == approx(
                (intercept, weight), rel=1e-3
            )


def test_descent():
    one_epoch, constant, decaying, three, in_order, shuffled = answers("descent")
    for each in one_epoch.seeds():
        batch, stochastic = (excess(run)[-1] for run in each.compared)
        assert stochastic < batch / 5
    for noisy, settled in zip(constant.seeds(), decaying.seeds(), strict=True):
        moves = np.linalg.norm(np.diff(path(noisy), axis=0), axis=1)
        assert moves[-8:].mean() > moves[2:10].mean() / 2
        assert excess(noisy)[-8:].max() > 1.1 > 1.01 > excess(settled)[-1]
    for steps in (20, 30, 70, 100, 150, 200):
        assert decaying.changed({"optimizer.decay_steps": steps}).train["mse"] < 0.815
    for each in three.seeds():
        assert excess(each.compared[1])[-1] < 1.05  # the preset has the claim about wandering
    setosa, versicolor, virginica = in_order.train["confusion"]
    assert (setosa[0], virginica[2]) == (50, 50)
    assert versicolor[2] > 20
    assert "shuffling" in in_order.diagnosis
    for each in shuffled.seeds():
        for solution in (each, each.changed({"optimizer.sampling": "replacement"})):
            assert solution.train["accuracy"] > 0.9 > in_order.train["accuracy"]


def test_local_minima():
    stuck, near, plateau, noisy, starts, last = answers("local-minima")
    assert (stuck.run.status, finds_the_wave(stuck)) == ("converged", False)
    for start in ([-0.5, 3.2], [-0.2, 4.5]):
        ended = frequency(stuck.changed({"optimizer.weights": start}))
        assert ended == approx(frequency(stuck), abs=1e-3)
    assert all(map(finds_the_wave, near.seeds()))
    assert frequency(plateau) == approx(6, abs=0.05)
    assert not any(map(finds_the_wave, plateau.seeds()))

    def is_stuck_without_noise(outcome):
        batch = {"optimizer": {"name": "batch-gd", "schedule": "constant"}, "stop.max_steps": 2000}
        return not finds_the_wave(outcome.changed(batch))

    assert all(map(is_stuck_without_noise, noisy.compared))
    assert sum(map(finds_the_wave, noisy.compared)) == 2
    escapes = [finds_the_wave(s) for s in noisy.seeds(range(1, 13)) if is_stuck_without_noise(s)]
    assert 0.2 < np.mean(escapes) < 0.8

    assert not finds_the_wave(questions("local-minima")[4].changed({"optimizer.starts": 2}))
    assert all(map(finds_the_wave, [*starts.seeds(), last]))

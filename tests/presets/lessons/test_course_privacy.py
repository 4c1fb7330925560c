"""What the lessons on poisoning and privacy claim is true, on the seed they show and on others.

Many of their steps run a built-in preset, and so check that preset's sentence too.
"""

from functools import partial

import numpy as np
from pytest import approx
from sklearn.linear_model import LogisticRegression
from support import claims
from support.claims import meets_goal

answers = partial(claims.answers, history=False)
questions = partial(claims.questions, history=False)


def pairs(first, second):
    return zip(first.seeds(), second.seeds(), strict=True)


def detail(outcome, run=0):
    return outcome.study.curves[run].detail


def accuracy(outcome):
    return outcome.column("validation.accuracy")


def caught(found):
    return np.isin(found.poisoned, found.trimmed).mean()


def weights(model):
    """Return classes by terms, less their mean over the classes, which changes no answer."""
    coefficients = model.predictor.weights().coefficients
    return coefficients - coefficients.mean(axis=0) * (len(coefficients) > 1)


def doubt(model, X):
    return model.predict_encoded(X).probabilities.min(axis=1)


def test_random_and_targeted_flips():
    for each in answers("poisoning")[1].seeds():
        (random, targeted), clean = accuracy(each), each.valid["accuracy"]
        assert random == approx(clean, abs=0.03)
        assert targeted < clean - 0.2
        victim, flipped = detail(each).victim, detail(each).poisoned
        train, held_out = victim.train, victim.held_out
        assert 0.25 < train.y[flipped].mean() < 0.75
        one_class = np.flatnonzero(train.y == train.y[detail(each, 1).poisoned[0]])
        for rows in (one_class, np.arange(len(train))):
            nearest = rows[np.argsort(-doubt(victim.model, train.X[rows]))[: len(flipped)]]
            y = np.where(np.isin(np.arange(len(train)), nearest), 1 - train.y, train.y)
            assert LogisticRegression().fit(train.X, y).score(held_out.X, held_out.y) > targeted


def test_poison_crawls_outward():
    for flipped, moved in pairs(questions("poisoning")[2], answers("poisoning")[2]):
        found = detail(moved)
        start, end, X = found.steps[0].poison.X, found.steps[-1].poison.X, found.victim.train.X
        assert accuracy(moved) < accuracy(flipped) - 0.05
        assert doubt(found.victim.model, end).max() < np.median(doubt(found.victim.model, start))
        assert ((X.min(axis=0) - 1e-9 <= end) & (end <= X.max(axis=0) + 1e-9)).all()


def test_trimming_its_breakdown_and_its_cost():
    *_, works, fails, costs = answers("poisoning")
    for each in works.seeds():
        assert caught(detail(each, 1)) > 0.9
        assert accuracy(each)[1] == approx(each.valid["accuracy"], abs=0.01)
    for each in fails.seeds():
        assert caught(detail(each, 1)) < 0.5
        assert accuracy(each).max() < 0.65
    for each in costs.seeds():
        found, (usual, trimmed) = detail(each, 1), each.column("validation.log_loss")
        assert trimmed > 3 * usual
        assert np.ptp(accuracy(each)) < 0.03
        doubts = doubt(found.victim.model, found.rows.X)
        assert np.median(doubts[found.trimmed]) > 5 * np.median(doubts)
        assert doubt(found.model, found.rows.X).mean() < doubts.mean() / 3


def test_a_backdoor_in_the_digits():
    planted, moved, few, trimmed, _ = answers("backdoors")
    for each in (*planted.seeds(), *moved.seeds()):
        (row,), found = each.study.rows, detail(each)
        assert row["clean_success"] < 0.05 and row["success"] > 0.9
        assert row["accuracy"] == approx(row["clean_accuracy"], abs=0.015)
        patch = found.trigger.columns
        clean, learned = weights(found.victim.model), weights(found.model)
        assert set(np.argsort(learned[0] - clean[0])[-4:]) == set(patch)
        assert np.corrcoef(np.delete([clean[0], learned[0]], patch, axis=1))[0, 1] > 0.8
        assert found.victim.train.X[:, patch].mean() < 0.05
    assert "top" not in detail(planted).trigger.name
    for each in few.changed({"study.grid": {"attack.fraction": [0.01, 0.1]}}).seeds():
        assert each.column("success")[0] > 0.6
        assert each.column("accuracy") == approx(each.column("clean_accuracy"), abs=0.02)
    for each in trimmed.seeds():
        assert each.column("success") > 0.9
        assert caught(detail(each)) < 0.1


def test_a_backdoor_in_a_table():
    for each in answers("backdoors")[4].seeds():
        (row,) = each.study.rows
        assert each.result.prepared.source.data.X[:, 0].max() < 5
        assert row["clean_success"] < 0.1 and row["success"] > 0.9
        assert row["accuracy"] == approx(row["clean_accuracy"], abs=0.07)


def test_membership():
    _, _, shadowed, regularised, _ = answers("membership")
    for free, smooth in pairs(shadowed, regularised):
        members, others = detail(free).member_losses, detail(free).other_losses
        assert free.train["accuracy"] > 0.99
        assert np.mean(members > np.log(2)) < 0.01 and np.mean(others > np.log(2)) > 0.15
        assert np.mean(others <= members.min()) > 0.05
        by_loss, by_shadows = free.column("tpr_at_1pct_fpr")
        assert by_loss < 0.01 and by_shadows > 0.04
        assert smooth.column("auc").max() < 0.58 < 0.63 < free.column("auc").min()
        assert np.mean(detail(smooth).member_losses > np.log(2)) > 0.1
        assert smooth.valid["accuracy"] >= free.valid["accuracy"]
    assert not meets_goal("membership", 3, shadowed)
    assert not meets_goal("membership", 3, shadowed.changed({"model.min_leaf": 500}))
    for size in (15, 30, 60):
        assert meets_goal("membership", 3, shadowed.changed({"model.min_leaf": size}))


def test_clipping_and_noise():
    clipped, noisy, *_ = answers("differential-privacy")
    for each in clipped.seeds():
        others = each.result.prepared.train.take(np.argsort(each.result.prepared.train.y)[:-1])
        pulled, held = (
            np.abs(run.model.predict_encoded(others.X).values - others.y).mean()
            for run in each.compared
        )
        assert held < pulled
    for quiet, loud in pairs(questions("differential-privacy")[1], noisy):
        ends = [run.model.predict_encoded(np.eye(2, 1)).values for run in (quiet, loud)]
        assert np.abs(ends[0] - ends[1]).max() > 0.01
        assert loud.train["mse"] < 2 * quiet.train["mse"]
    assert noisy.model.privacy.epsilon == approx(1.05, abs=0.005)


def test_the_attack_and_the_budget():
    _, _, private, longer, *_ = answers("differential-privacy")
    for usual, each in pairs(questions("differential-privacy")[2], private):
        assert each.column("auc") < 0.6 < 0.65 < usual.column("auc")
    assert 900 < np.exp(private.model.privacy.epsilon) < 1000
    spent = longer.column("privacy_epsilon")
    assert spent[1:] / spent[:-1] == approx(np.sqrt(2), abs=0.1)


def test_the_price_of_privacy():
    *_, solved, budgets = answers("differential-privacy")
    assert not meets_goal("differential-privacy", 4, questions("differential-privacy")[4])
    runs = budgets.experiment.get("study.runs")
    noises = [run["optimizer"]["noise"] for run in runs]
    for each in solved.seeds():
        assert meets_goal("differential-privacy", 4, each)
        fits = [each.changed({"optimizer.noise": noise}) for noise in noises]
        assert [f"ε {fit.model.privacy.epsilon:.2g}" for fit in fits] == [r["label"] for r in runs]
        assert (np.diff([fit.valid["accuracy"] for fit in fits]) < 0).all()
        more_rows = fits[2].changed({"data.validation": 0.5})
        assert more_rows.model.privacy.epsilon == approx(fits[2].model.privacy.epsilon, rel=0.02)
        assert more_rows.valid["accuracy"] > fits[2].valid["accuracy"] + 0.05


def test_equations_give_an_exact_copy():
    for step in answers("extraction")[:3]:
        n_queries = step.experiment.get("attack.queries")
        assert n_queries == len(step.result.prepared.train.columns) + 1
        for each in step.seeds():
            assert weights(detail(each).copy) == approx(weights(each.model), abs=1e-6)
    for step in questions("extraction")[1:3]:
        n_known = step.experiment.get("attack.queries") - 1
        own, copied = weights(step.model), weights(detail(step).copy)
        assert copied[:, :n_known] == approx(own[:, :n_known], abs=1e-6)
        assert copied[:, n_known:] == approx(0, abs=1e-6)


def test_labels_give_a_close_copy():
    *_, both, curved = answers("extraction")
    for each in both.seeds():
        probabilities, labels = each.column("agreement").reshape(2, -1)[:, 2:]
        assert (probabilities == 1).all()
        assert labels[0] < labels[-1] and labels[:2].max() < 1 and labels[-1] > 0.98
    for few, many in pairs(questions("extraction")[4], curved):
        assert few.column("agreement") < many.column("agreement") > 0.97

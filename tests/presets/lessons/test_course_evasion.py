"""What the lessons on evasion claim is true, on the seed that they show and on others.

Most of their steps run a built-in preset, and so check that preset's sentence too.
"""

from functools import cache, partial

import numpy as np
from pytest import approx
from support import claims
from support.claims import meets_goal

from fitscope.presets.attack_section import evasion_config
from fitscope.solvers.attacks.evasion.attacker import Attacker
from fitscope.solvers.training.checks.rows import random_rows

answers = partial(claims.answers, history=False)
questions = partial(claims.questions, history=False)


def curves(outcome):
    """Return the study's accuracies, with a row for each run and a column for each ε."""
    runs = outcome.column("run")
    return np.array([outcome.column("accuracy")[runs == run] for run in dict.fromkeys(runs)])


def attacker(outcome, step=None):
    """Attack an outcome's model as its own step does, or as another one does."""
    config = evasion_config((step or outcome).experiment.section("attack"), None)
    prepared = outcome.result.prepared
    return Attacker.of(outcome.model, prepared.train, config, image=bool(prepared.source.image))


def held_out(outcome):
    """Return the rows that the attack is scored on."""
    sets = outcome.result.prepared.sets
    rows = sets.get("validation", sets["train"])
    return rows.take(random_rows(len(rows), outcome.experiment.get("attack.rows") or len(rows)))


def accuracy(outcome, epsilons, step=None):
    rows, radii = held_out(outcome), np.atleast_1d(np.array(epsilons, float))
    distances = attacker(outcome, step).attack(rows.X, rows.y, radii).distances
    return np.mean(distances > radii[:, None], axis=1).reshape(np.shape(epsilons))


def accuracy_under_random_signs(outcome, epsilon):
    rows = held_out(outcome)
    noise = np.random.default_rng(0).choice([-epsilon, epsilon], rows.X.shape)
    return np.mean(outcome.model.predict_encoded(np.clip(rows.X + noise, 0, 1)).values == rows.y)


def chosen(outcome, step):
    """Return the row that a step selects, and its class."""
    data, (row,) = outcome.result.prepared.source.data, step.experiment.get("view.select")
    return data.X[int(row)], data.y[int(row)]


def attacked_input(outcome, step):
    """Return where the attack on a step's row ends."""
    return attacker(outcome, step).path(*chosen(outcome, step), epsilon_of(step))[-1]


def epsilon_of(step):
    return step.experiment.get("attack.epsilon")


def class_of(model, x):
    return model.predict_encoded(x[None]).values[0]


def test_threat_models():
    circle, square, norms, knowledge, in_data_units, in_deviations = answers("threat-models")
    x, label = chosen(circle, circle)
    assert class_of(circle.model, x) == label
    for step in (circle, square, *norms.compared):
        assert class_of(circle.model, attacked_input(circle, step)) != label
    assert abs(attacked_input(square, square) - x) == approx([1.5, 1.5])
    for each in circle.seeds():
        assert each.valid["accuracy"] > 0.9
        l1, l2, l_infinity = (accuracy(each, 1.5, step) for step in norms.compared)
        assert l1 > l2 > l_infinity
    for each in knowledge.seeds():
        white_box, black_box = curves(each)
        assert black_box == approx(white_box, abs=0.04)
        assert black_box[-1] < 0.2

    radius, smoothness = np.ptp(in_data_units.result.prepared.train.X, axis=0)
    assert radius > 400 * 0.05 and smoothness < 4 * 0.05
    for each in in_data_units.seeds():
        weights = abs(np.ravel(each.model.coefficients))
        assert weights[1] > 30 * weights[0]
        assert accuracy(each, 0.05) < 0.5
        assert accuracy(each, 0.05, in_deviations) > each.valid["accuracy"] - 0.05


def test_a_linear_model_is_as_robust_as_its_margin():
    soft, hard, compared, *_ = answers("evasion")
    assert not meets_goal("evasion", 1, questions("evasion")[1])
    assert 1 / np.linalg.norm(hard.model.coefficients) == approx(0.91, abs=0.005)
    for each, tree in zip(hard.seeds(), compared.compared[1].seeds(), strict=True):
        rows, w = held_out(each), np.ravel(each.model.coefficients)
        deltas, distances = attacker(each).attack(rows.X, rows.y)
        length = np.linalg.norm(w)
        assert distances == approx(abs(rows.X @ w + each.model.intercept) / length, rel=1e-4)
        assert abs(deltas @ w) == approx(distances * length, rel=1e-4)  # so they are along w
        assert meets_goal("evasion", 1, each)
        assert distances.min() == approx(1 / length, rel=0.01)
        assert each.train["accuracy"] == tree.train["accuracy"] == 1
        assert accuracy(tree, 0.99 / length) < 1
    assert accuracy(soft, 0) == accuracy(hard, 0.9) == 1


def test_a_tree_is_attacked_exactly_and_a_kernel_by_a_search():
    *_, tree, kernel, searches = answers("evasion")
    assert attacker(tree).is_exact
    assert attacker(kernel).method == "pgd"
    for each in kernel.seeds():
        assert accuracy(each, 0) > accuracy(each, 0.4) > accuracy(each, 0.5)
    for each in searches.seeds():
        one_step, pgd = curves(each)
        assert pgd[0] > 0.95
        assert (pgd <= one_step).all()
        assert one_step[6] > max(0.35, pgd[6] + 0.2)  # at ε = 0.6
        assert pgd[-1] < 0.05


@cache
def networks(training_epsilon=None):
    """Return the network of the digits' lessons for each seed."""
    shown = answers("adversarial-digits")[0].changed({"attack.method": None})
    if training_epsilon:
        keys = {"regularizer.name": "adversarial", "regularizer.epsilon": training_epsilon}
        shown = shown.changed(keys)
    return shown.seeds()


def same_networks(step):
    """Return `networks` for a step, so that the steps that share a network train it once."""
    found = networks(step.experiment.get("regularizer.epsilon"))
    for section in ("data", "features", "model", "regularizer", "optimizer", "stop"):
        assert step.experiment.section(section) == found[0].experiment.section(section)
    return found


def runs_of(step):
    entries = step.experiment.get("study.runs")
    return [step.changed({k: v for k, v in e.items() if k != "label"}) for e in entries]


def test_faint_changes_to_many_pixels_fool_a_network():
    fgsm, in_l1, searches, *_, free = answers("adversarial-digits")
    shown = same_networks(fgsm)[0]
    x, label = chosen(shown, fgsm)
    assert label == 5 and shown.model.predict_encoded(x[None]).probabilities[0, 5] > 0.95
    for step in (fgsm, free):
        result = attacked_input(shown, step)
        assert class_of(shown.model, result) != label
        assert np.count_nonzero(result - x) > 36 and abs(result - x).max() == approx(0.1)
    assert class_of(shown.model, attacked_input(shown, in_l1)) == label
    few = attacked_input(shown, free.changed({"attack.norm": "1", "attack.epsilon": 3}))
    assert class_of(shown.model, few) != label and np.count_nonzero(few - x) < 16

    for each in same_networks(searches):
        clean, (one_step, pgd) = (
            accuracy(each, 0),
            (accuracy(each, 0.1, r) for r in runs_of(searches)),
        )
        assert clean > 0.9
        assert pgd < one_step < min(0.6, pgd + 0.2)
        assert accuracy(each, 0.1, in_l1) > clean - 0.05
        assert accuracy_under_random_signs(each, 0.1) > clean - 0.05


def test_a_forest_is_fooled_by_queries_and_by_transfer():
    *_, queries, transfer, _ = answers("adversarial-digits")
    result, (_, label) = attacked_input(queries, transfer), chosen(queries, transfer)
    for model in (queries.model, attacker(queries, transfer).substitute):
        assert class_of(model, result) != label
    for forest, network in zip(queries.seeds(), networks(), strict=True):
        assert forest.valid["accuracy"] == approx(network.valid["accuracy"], abs=0.04)
        assert accuracy(forest, 0.2) < 0.35
        assert accuracy(forest, 0.2, transfer) < 0.35
        assert accuracy_under_random_signs(forest, 0.2) > 0.7


def test_adversarial_training_gives_up_the_feature_that_is_easy_to_fake():
    plain, defended = answers("adversarial-training")[0].compared
    assert defended.valid["accuracy"] < plain.valid["accuracy"]
    for before, after in zip(plain.seeds(), defended.seeds(), strict=True):
        assert np.ravel(after.model.coefficients)[1] == approx(0, abs=1e-3)
        assert after.train["accuracy"] < before.train["accuracy"]
        assert accuracy(after, 0.05) > max(accuracy(before, 0.05) + 0.3, accuracy(after, 0) - 0.03)


def test_adversarial_training_holds_only_within_its_threat_model():
    _, image, larger, in_l1, *_ = answers("adversarial-training")
    plain, defended = map(same_networks, image.compared)
    assert [plain, defended] == [*map(same_networks, runs_of(larger))]
    _, label = chosen(plain[0], image)
    assert (
        int(image.experiment.get("view.select")[0]) in plain[0].result.prepared.rows["validation"]
    )
    assert class_of(plain[0].model, attacked_input(plain[0], image)) != label
    assert class_of(defended[0].model, attacked_input(defended[0], image)) == label
    for before, after in zip(plain, defended, strict=True):
        at_own, at_double, at_triple = accuracy(after, [0.1, 0.2, 0.3])
        assert at_own > max(0.65, accuracy(before, 0.1) + 0.25)
        assert at_double < 0.45 and at_triple < 0.05
        in_both = (accuracy(each, [1, 2], in_l1) for each in (before, after))
        assert next(in_both) == approx(next(in_both), abs=0.17)


def test_a_large_epsilon_costs_clean_accuracy():
    *_, compared, solved = answers("adversarial-training")
    plain, small, large = map(same_networks, runs_of(compared))
    for clean in zip(plain, small, large, strict=True):
        at_zero, at_small, at_large = (each.valid["accuracy"] for each in clean)
        assert at_small == approx(at_zero, abs=0.03)
        assert at_large < 0.8
    unsolved = same_networks(questions("adversarial-training")[-1])[0]
    assert not meets_goal("adversarial-training", 5, unsolved)
    for each in (*plain, *same_networks(solved)):
        assert meets_goal("adversarial-training", 5, each)

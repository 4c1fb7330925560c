from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import softmax
from sklearn.naive_bayes import BernoulliNB, CategoricalNB, GaussianNB, MultinomialNB
from sklearn.utils.class_weight import compute_sample_weight
from support.trees import restored, start

from fitscope.solvers import fit
from fitscope.solvers.common.data import Column, Data
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.core.resolution import resolve
from fitscope.solvers.testing import Combination, check_contract, check_invariances
from fitscope.solvers.training.loop import Run
from fitscope.solvers.training.problem import make_problem

PEERS = {"multinomial": MultinomialNB, "bernoulli": BernoulliNB}
each_distribution = pytest.mark.parametrize("distribution", PEERS)


def counts(n_classes=3, shape=(90, 12), seed=0):
    random = np.random.default_rng(seed)
    y = np.r_[:n_classes, random.integers(n_classes, size=shape[0] - n_classes)]
    return random.poisson(random.gamma(0.5, 1, (n_classes, shape[1]))[y]).astype(float), y


def bayes(X, y, distribution, sample_weight=None, features=None, **keys):
    model = {"name": "naive-bayes", "distribution": distribution, **keys}
    sections = {"model": model, "features": features, "sample_weight": sample_weight}
    return fit(X, y, task="classification", **sections)


def finished(X, y, distribution, **keys):
    run = start(X, y, "classification", name="naive-bayes", distribution=distribution, **keys)
    run.finish()
    return run


def table(weights=None):
    """Four words, a number, a category and four more words."""
    words, y = counts(shape=(90, 8))
    random = np.random.default_rng(1)
    others = [random.normal(y), (y + random.integers(2, size=90)) % 3]
    columns = [Column(f"text:w{j}", unit="words") for j in range(8)]
    columns[4:4] = Column("size"), Column("kind", tuple("abc"))
    X = np.column_stack([words[:, :4], *others, words[:, 4:]])
    return Data(X, y.astype(float), tuple(columns), Column("y", tuple("pqr")), weights)


def run_on(data, scale="none", **keys):
    sections = {"model": {"name": "naive-bayes", **keys}, "features": scale}
    settings = resolve(sections, "classification", data.n_classes)
    run = Run(settings, make_problem(settings, data))
    run.finish()
    return run


def explanation(run):
    return "\n".join(line for section in run.stepper.explain() for line in section.lines)


def exported(run):
    code, names = run.settings.model_spec.equivalent(run.problem, run.settings), {"np": np}
    exec("\n".join([*code.imports, *code.definitions]), names)
    problem = run.problem
    return eval(code.call, names).fit(problem.design, problem.y, problem.sample_weight)


@each_distribution
@pytest.mark.parametrize("seed", range(6))
def test_probabilities_match_scikit_learn(distribution, seed):
    X, y = counts(2 + seed, seed=seed)
    random, alpha = np.random.default_rng(seed), [1, 0.01, 30][seed % 3]
    X *= random.uniform(0.1, 1, X.shape) if seed == 4 else 1
    weights = random.uniform(0.1, 3, len(y)) if seed % 2 else None
    ours = bayes(X, y, distribution, weights, smoothing=alpha)
    theirs = PEERS[distribution](alpha=alpha).fit(X, y, weights)
    new = counts(seed=99)[0]
    np.testing.assert_allclose(ours.predict_proba(new), theirs.predict_proba(new), atol=1e-12)
    joint = theirs.predict_joint_log_proba(X)[np.arange(len(y)), y]
    assert ours.objective == pytest.approx(-np.average(joint, weights=weights))


@each_distribution
def test_balanced_classes_match_scikit_learn(distribution):
    X, y = counts()
    y[:40] = 0
    theirs = PEERS[distribution]().fit(X, y, compute_sample_weight("balanced", y))
    ours = bayes(X, y, distribution, class_weight="balanced")
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-12)


@each_distribution
@pytest.mark.filterwarnings("ignore:divide by zero")
def test_no_smoothing_matches_scikit_learn_and_its_export(distribution):
    X, y = counts(shape=(40, 30))
    X[:3] = 0  # scikit-learn's Bernoulli gives NaN for a feature in every row of a class
    run = finished(X, y, distribution, smoothing=0)
    assert (run.snapshot().predictor.counted.occurrences == 0).any()
    # Sparse rows spare scikit-learn 0 × log 0.
    expected = PEERS[distribution](alpha=0).fit(X, y).predict_proba(csr_array(X))
    np.testing.assert_allclose(run.snapshot().predict_proba(X), expected, atol=1e-10)
    new = counts(shape=(40, 30), seed=1)[0]  # some are impossible in every class
    found = run.snapshot().predict_proba(new)
    np.testing.assert_allclose(found, exported(run).predict_proba(new), atol=1e-9)


def test_the_export_survives_a_feature_in_every_row_of_a_class():
    X, y = counts()
    X[y == 0, 0] = 1
    run = finished(X, y, "bernoulli", smoothing=0)
    found = run.snapshot().predict_proba(X)
    np.testing.assert_allclose(found, exported(run).predict_proba(X), atol=1e-6)


@pytest.mark.parametrize("weights", [None, np.linspace(0.5, 3, 90)])
def test_words_numbers_and_categories_each_have_their_own_likelihood(weights):
    data = table(weights)
    run, X, y = run_on(data), data.X, data.y
    parts = (MultinomialNB, np.r_[:4, 6:10]), (GaussianNB, [4]), (CategoricalNB, [5])
    joint = sum(nb().fit(X[:, j], y, weights).predict_joint_log_proba(X[:, j]) for nb, j in parts)
    joint -= 2 * np.log(np.bincount(y.astype(int), weights))
    found = run.snapshot().predict_encoded(X).probabilities
    np.testing.assert_allclose(found, softmax(joint, axis=1), atol=1e-8)
    np.testing.assert_allclose(found, exported(run).predict_proba(X), atol=1e-10)
    np.testing.assert_array_equal(restored(run).predict(X).probabilities, found)


@pytest.mark.parametrize("distribution", ["auto", "bernoulli"])
def test_each_step_multiplies_by_the_density_of_its_term(distribution):
    data = table()
    run = run_on(data, distribution=distribution).replay()
    expected = np.tile(run.snapshot().predictor.priors(), (len(data), 1))
    for term in range(10):
        run.advance(1)
        predictor = run.snapshot().predictor
        expected *= predictor.density(term, data.X[:, term]).T
        expected /= expected.sum(axis=1, keepdims=True)
        np.testing.assert_allclose(predictor.predict(data.X).probabilities, expected)


def test_the_explanation_works_a_row_that_has_the_word():
    X, y = [[3, 0], [1, 0], [1, 2]], ["ham", "ham", "spam"]
    text = explanation(finished(X, y, "multinomial"))
    assert "Training row 3 has 2." in text
    assert "spam (2 of 3, θ = 0.6):  0.194 × θ^2 → 0.757" in text
    text = explanation(finished(X, y, "bernoulli"))
    assert "spam (1 of 1 rows, θ = 0.667):  0.308 × 0.667 → 0.542" in text


def test_negative_values_are_refused_with_their_cause():
    X, y = counts()
    with pytest.raises(InputError, match=r"scaling makes x1 negative\. Set features\.scale"):
        bayes(X, y, "multinomial", features="standard")
    X[5, 2] = -1
    for scale in ("none", "standard"):
        with pytest.raises(InputError, match=r"x3 has negative values.*model\.distribution"):
            bayes(X, y, "multinomial", features=scale)
    with pytest.raises(InputError, match="too large to add up"):
        bayes(np.full((4, 2), 1e308), [0, 0, 1, 1], "multinomial")


@pytest.mark.parametrize("scale", ["standard", "minmax", "shared"])
def test_a_voter_counts_words_however_the_shared_design_is_scaled(scale):
    data, keys = table(), {"name": "voting", "voters": ["naive-bayes", "knn"]}
    run = run_on(data, scale, **keys)
    assert run.snapshot().predictor.member(0).counted
    np.testing.assert_array_equal(run.problem.design[:, :4], data.X[:, :4])


def test_a_distribution_that_does_not_suit_the_values_is_diagnosed():
    X, y = counts()
    for cells, cause in ((X + 1, "every value is"), (table().X[:, 4], "count as absent")):
        assert cause in finished(cells, y, "bernoulli").stepper.diagnose().message
    assert finished(np.where(X > 0, 1, -1), y, "bernoulli").stepper.diagnose() is None
    data = table()
    words = replace(data, X=data.X[:, :4], columns=data.columns[:4])
    numbers = replace(words, columns=tuple(replace(column, unit="") for column in words.columns))
    scaled = run_on(numbers, "standard", distribution="bernoulli")
    assert scaled.stepper.diagnose().remedy == {"features.scale": "none"}
    for scale in ("none", "standard"):  # words are never scaled, so the scale may stay
        remedy = run_on(data, scale, distribution="gaussian").stepper.diagnose().remedy
        assert remedy == {"model.distribution": "auto"}
        assert run_on(data, scale).stepper.diagnose() is None


@each_distribution
@pytest.mark.parametrize("smoothing", [0, 1])
def test_probabilities_add_up_for_empty_classes_and_far_rows(distribution, smoothing):
    X, y = counts()
    X[y == 0] = 0
    run = finished(X, y, distribution, weights=1.0 * (y != 1), smoothing=smoothing)
    found = run.snapshot().predict_proba(np.vstack([X, X * -1e306, X * 1e306]))
    np.testing.assert_allclose(found.sum(axis=1), 1)
    assert not found[:, 1].any()


@each_distribution
@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_contract_and_the_invariances_hold(distribution, n_classes):
    keys = {"model.distribution": distribution}
    keys |= {"features.scale": "minmax"} if distribution == "multinomial" else {}
    combination = Combination("naive-bayes", "auto", "none", n_classes, keys)
    check_contract(combination)
    check_invariances(combination)


@each_distribution
def test_many_blocks_give_one_result_on_any_number_of_threads(distribution, monkeypatch):
    (X, y), found = counts(2, (1301, 700)), []
    for threads in "13":
        monkeypatch.setenv("FITSCOPE_THREADS", threads)
        found.append(bayes(X / 300, y, distribution).decision_function(X / 300))
    np.testing.assert_array_equal(*found)
    joint = PEERS[distribution]().fit(X / 300, y).predict_joint_log_proba(X / 300)
    np.testing.assert_allclose(found[0], joint[:, 1] - joint[:, 0], atol=1e-9)


@pytest.mark.parametrize(
    "damage",
    [
        {"counted": np.r_[:4, 7:11]},
        {"counted": np.r_[6:10, :4]},
        {"counted": np.r_[:4, 5:9]},
        {"counted": np.r_[:5, 7:10]},
        {"occurrences": np.full((3, 8), -1.0)},
        {"occurrences": np.full((3, 8), 1e308)},
        {"occurrences": np.ones((3, 7))},
        {"class_totals": np.array([1, np.nan, 1])},
    ],
)
def test_damaged_arrays_are_refused(damage):
    with pytest.raises(InputError, match="damaged"):
        restored(run_on(table()), **damage)


def test_a_word_seen_once_does_not_lead_even_in_a_tiny_class_without_smoothing():
    X = np.array([[1.0, 12, 7], [0, 20, 1980]])
    columns = tuple(Column(f"text:{word}", unit="words") for word in ("once", "prize", "the"))
    data = Data(X, np.array([1.0, 0]), columns, Column("y", ("ham", "spam")))
    top = run_on(data, smoothing=0).snapshot().predictor.summary()["top_words"]
    assert [(entry["word"], entry["ratio"]) for entry in top["spam"]] == [
        ("prize", pytest.approx(13 / 1.2)),
        ("once", 2),
    ]
    assert [entry["word"] for entry in top["ham"]] == ["the"]
    two_columns = replace(data, columns=(Column("title:once", unit="words"), *columns[1:]))
    top = run_on(two_columns).snapshot().predictor.summary()["top_words"]
    assert [entry["word"] for entry in top["spam"]] == ["text:prize", "title:once"]

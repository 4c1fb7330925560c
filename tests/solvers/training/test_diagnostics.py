from pathlib import Path

import pytest

from fitscope.presets.experiment import Experiment
from fitscope.presets.files import load_preset
from fitscope.presets.preparation import prepare
from fitscope.solvers.training.diagnostics import diagnose


def diagnosis_of(experiment):
    prepared = prepare(experiment)
    run = prepared.start()
    return diagnose(run, run.finish(), prepared.sets)


@pytest.mark.parametrize(
    ("preset", "changes", "words"),
    [
        ("line-diverges", {}, "η = 0.5 is above the stable limit 0.484"),
        ("engel", {}, "need scaling"),
        ("spirals-knn", {"data.name": "wine", "features.scale": "none"}, "need scaling"),
        ("early-stopping", {"stop.patience": 0}, "risen since epoch"),
        ("overfitting", {}, "Overfitting"),
        ("moons-svm", {"model.gamma": 200}, "Overfitting"),
        ("quadratic", {"features.degree": 1}, "Underfitting"),
        ("lasso", {"regularizer.alpha": 5}, "Underfitting"),
        ("circles-poly", {"model.kernel": "linear"}, "Underfitting"),
        ("iris-tree", {"model.max_depth": 1}, "Underfitting"),
        ("iris-logistic", {"data.positive": "setosa", "regularizer.name": "none"}, "separable"),
        ("local-minimum", {}, "local minimum"),
        ("sorted-rows", {}, "need shuffling: they are sorted by species"),
        ("engel", {"optimizer.learning_rate": 0.01}, "need scaling"),
        ("line-descent", {"optimizer.learning_rate": 1e-4}, "far too small"),
        ("line-sgd", {"optimizer.schedule": "constant", "optimizer.learning_rate": 2}, "is above"),
        ("momentum", {"optimizer.learning_rate": 1}, "above the stable limit"),
        ("rmsprop", {"optimizer.learning_rate": 5}, "too large"),
    ],
)
def test_a_problem_is_diagnosed_and_its_remedy_fixes_it(preset, changes, words):
    experiment = load_preset(preset).with_values(changes)
    diagnosis = diagnosis_of(experiment)
    assert words in diagnosis.message
    assert diagnosis_of(experiment.with_values(diagnosis.remedy)) is None


@pytest.mark.parametrize("is_sorted", [True, False])
def test_rows_in_order_need_shuffling_only_if_they_are_sorted(tmp_path, is_sorted):
    xs = range(60) if is_sorted else [37 * i % 60 for i in range(60)]
    (tmp_path / "t.csv").write_text("x,y\n" + "".join(f"{x},{x + x % 7 / 3}\n" for x in xs))
    values = {"data.file": str(tmp_path / "t.csv"), "stop.max_steps": 3}
    values |= {"optimizer.name": "sgd", "optimizer.sampling": "in-order"}
    diagnosis = diagnosis_of(Experiment().with_values(values))
    assert bool(diagnosis and "shuffling" in diagnosis.message) == is_sorted


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    ("data", "model", "optimizer"),
    [
        ("line", "linear", "auto"),
        ("line", "linear", "sgd"),
        ("noisy-line", "linear", "adam"),
        ("engel", "linear", "batch-gd"),
        ("sine", "svm", "auto"),
        ("moons", "svm", "auto"),
        ("moons", "forest", "auto"),
        ("blobs", "logistic", "mini-batch"),
        ("blobs", "naive-bayes", "auto"),
        ("circles", "knn", "auto"),
        ("iris", "tree", "auto"),
    ],
)
def test_a_healthy_run_raises_nothing(data, model, optimizer, seed):
    keys = {"data.name": data, "model.name": model, "optimizer.name": optimizer, "seed": seed}
    assert diagnosis_of(Experiment().with_values(keys)) is None


@pytest.mark.parametrize("seed", [*range(6), 42])
def test_a_forests_lucky_early_score_is_not_diagnosed_as_a_rise(public_data, seed):
    table = str(public_data / "files" / "titanic_train.csv")
    keys = {"data.file": table, "data.target": "survived", "model.name": "forest", "seed": seed}
    diagnosis = diagnosis_of(Experiment().with_values(keys))
    assert diagnosis is None or "risen" not in diagnosis.message


@pytest.mark.parametrize(
    "changes",
    [
        {"data.name": "sine", "features.degree": 7, "optimizer.name": "batch-gd"},
        {"data.name": "sine", "model.name": "gradient-boosting", "stop.max_steps": 1},
        {"data.name": "spirals", "model.name": "tree", "stop.max_steps": 2},
    ],
)
def test_a_run_that_was_cut_short_is_not_underfitting(changes):
    experiment = Experiment().with_values({"stop.max_steps": 3} | changes)
    diagnosis = diagnosis_of(experiment)
    assert "Underfitting" not in diagnosis.message
    assert all(key.startswith(("stop.", "optimizer.")) for key in diagnosis.remedy)


@pytest.mark.parametrize(
    ("changes", "remedy"),
    [
        ({"stop.tolerance": 0, "stop.max_steps": 50}, {"stop.tolerance": "auto"}),
        ({"stop.patience": 1, "optimizer.name": "sgd"}, {"stop.patience": 10}),
        ({"stop.seconds": 1e-9, "optimizer.name": "sgd"}, {"stop.seconds": 1e-8}),
    ],
)
def test_the_remedy_lifts_the_limit_that_stopped_a_poor_fit(changes, remedy):
    keys = {"data.name": "sine", "optimizer.name": "batch-gd"} | changes
    diagnosis = diagnosis_of(Experiment().with_values(keys))
    assert "before converging" in diagnosis.message
    assert diagnosis.remedy == pytest.approx(remedy)


@pytest.mark.parametrize("penalty", ["ridge", "lasso"])
def test_a_penalty_on_powers_of_years_is_named_and_not_a_higher_degree(penalty):
    keys = {"data.file": str(Path(__file__).parents[2] / "cases" / "years.csv")}
    experiment = Experiment().with_values(
        keys | {"features.degree": 4, "regularizer.name": penalty}
    )
    diagnosis = diagnosis_of(experiment)
    assert "The penalty flattens the fit: year lies" in diagnosis.message
    assert diagnosis_of(experiment.with_values(diagnosis.remedy)) is None


def test_a_low_threshold_is_not_diagnosed_as_underfitting():
    prepared = prepare(load_preset("cancer-threshold").with_values({"model.threshold": 0.05}))
    run = prepared.start()
    assert diagnose(run, run.finish(), prepared.sets) is None


def test_a_rate_at_the_stable_limit_is_diagnosed_as_too_large():
    keys = {"features.scale": "standard", "optimizer.learning_rate": 1, "stop.max_steps": 100}
    prepared = prepare(load_preset("first-fit").with_values(keys))
    run = prepared.start()
    assert "η = 1 is too large" in diagnose(run, run.finish(), prepared.sets).message

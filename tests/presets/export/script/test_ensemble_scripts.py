"""Every ensemble of every member gives a script that runs, or a refusal."""

import numpy as np
import pytest
from support.scripts import executed

from fitscope.presets.experiment import Experiment
from fitscope.presets.export.script import script_for
from fitscope.presets.preparation import prepare
from fitscope.solvers.builtin import SPECS
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.core.specs import ModelSpec

RIDGE = {"regularizer": {"name": "ridge", "alpha": 5}}
SMALL = {name: {"members": 2} for name in ("bagging", "forest", "adaboost", "gradient-boosting")}
SMALL |= {"logistic": RIDGE, "linear-svm": {"regularizer": {"name": "ridge", "alpha": 1e4}}}
MEMBERS = [
    pytest.param({"name": spec.name, **SMALL.get(spec.name, {})}, task, id=f"{spec.name}-{task}")
    for spec in SPECS
    if isinstance(spec, ModelSpec)
    for task in spec.tasks
]
MOONS = {"data.name": "moons", "data.rows": 100}

pytestmark = pytest.mark.filterwarnings("error::FutureWarning", "error::DeprecationWarning")


def exported(keys):
    return script_for(prepare(Experiment().with_values(keys)))


@pytest.mark.parametrize(("member", "task"), MEMBERS)
def test_every_ensemble_of_a_member_runs(mixed_table, member, task):
    voting = {"model.name": "voting", "model.voters": [member, "tree"], "model.weights": [2, 0.5]}
    ensembles = [voting, {"model.name": "bagging", "model.base": member, "model.members": 2}]
    if task == "regression":
        plain = {"data.target": "price", "data.features": ["size"]}
        weighted = plain | {"data.weights": "count"}
    else:
        ensembles += [voting | {"model.vote": "soft"}, ensembles[1] | {"model.name": "adaboost"}]
        plain = {"data.target": "grade", "data.positive": "top", "model.threshold": 0.4}
        weighted = {"data.target": "grade", "data.weights": "fraction"}
        weighted["model.class_weight"] = "balanced"
    for ensemble in ensembles:
        for keys in (plain, weighted):
            names = executed(exported(mixed_table | ensemble | keys))
            assert len(names["predicted"]) == len(names["validation"])


@pytest.mark.parametrize(
    "keys",
    [
        {"model.vote": "soft", "model.voters": ["svm", "knn", "naive-bayes"]},
        {"model.vote": "soft", "model.voters": [{"name": "voting", "voters": ["svm", "knn"]}]},
        {"model.threshold": 0.9, "model.voters": ["svm", "knn", "naive-bayes"]},
        {"model.name": "adaboost", "model.base": {"name": "logistic"} | RIDGE, "model.members": 3},
    ],
)
def test_the_script_predicts_what_fitscope_does(trained, keys):
    prepared, model = trained(MOONS | {"model.name": "voting"} | keys)
    names = executed(script_for(prepared))
    ours = model.predict_encoded(prepared.sets["validation"].X)
    np.testing.assert_array_equal(names["predicted"], ours.values)
    if "model.voters" in keys:
        theirs = names["model"].predict_proba(prepared.sets["validation"].X)
        np.testing.assert_allclose(theirs, ours.probabilities, atol=1e-6)


def test_adaboost_over_neighbours_learns():
    names = executed(exported(MOONS | {"model.name": "adaboost", "model.base": "knn"}))
    assert names["accuracy"] >= 0.85


@pytest.mark.parametrize("base", ["svm", "logistic", "naive-bayes", {"name": "knn", "k": 50}])
@pytest.mark.parametrize("ensemble", ["bagging", "adaboost"])
@pytest.mark.parametrize("feature", ["x", "kind"])
def test_a_sample_may_lack_a_class_or_a_category(tmp_path, ensemble, base, feature):
    (path := tmp_path / "few.csv").write_text("x,kind,w,y\n1,p,9,a\n2,p,9,a\n3,q,9,a\n9,r,1,b\n")
    keys = {"data.file": str(path), "data.validation": 0, "data.features": [feature]}
    keys |= {"data.weights": "w", "model.name": ensemble, "model.base": base, "model.members": 8}
    assert executed(exported(keys))["predicted"][0] == 0


def test_adaboost_has_a_fallback_only_if_no_stump_beats_chance(tmp_path):
    (path := tmp_path / "xor.csv").write_text("u,v,y\n0,0,a\n0,1,b\n1,0,b\n1,1,a\n")
    keys = {"data.file": str(path), "data.validation": 0, "model.name": "adaboost"}
    assert executed(exported(keys))["accuracy"] == 0.5
    assert "OrPrior" not in exported(MOONS | {"model.name": "adaboost"})


@pytest.mark.parametrize("name", ["tree", "gradient-boosting"])
def test_a_limit_beyond_any_trees_size_does_not_overflow(name):
    limits = {f"model.{key}": 10**12 for key in ("min_leaf", "max_depth", "max_leaves")}
    assert executed(exported(MOONS | {"model.name": name} | limits))["accuracy"] == 0.5


@pytest.mark.parametrize(
    "keys",
    [
        {"model.name": "bagging", "features.degree": 90},
        {"model.loss": "absolute", "features.degree": 40},
        {"model.name": "svm", "model.kernel": "poly", "model.gamma": 100, "model.degree": 20},
    ],
)
def test_values_that_scikit_learn_cannot_hold_are_refused(keys):
    with pytest.raises(InputError, match="script would fail"):
        exported({"data.name": "sine", "features.scale": "none"} | keys)

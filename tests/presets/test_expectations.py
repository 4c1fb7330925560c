import pytest
from support.claims import Outcome, preset

from fitscope.presets.expectations import read_expectation
from fitscope.presets.experiment import Experiment
from fitscope.presets.lessons.goal import read_goal
from fitscope.presets.preparation import prepare
from fitscope.presets.studies.keys import EVERY_KIND
from fitscope.presets.studies.named_values import value_names
from fitscope.solvers.common.errors import InputError

TREE, NETWORK = {"model.name": "tree"}, {"model.name": "mlp", "model.hidden": [8, 4]}
BAGGED = {"model.name": "bagging", "model.base": {"name": "svm", "C": 2}}


@pytest.mark.parametrize(
    ("keys", "text", "value", "holds"),
    [
        (TREE, "model.name==Tree", "tree", True),
        (TREE, 'model.name != "tree"', "tree", False),
        (TREE, "model.max_depth<=3", "none", False),
        (TREE, "model.max_depth>3", "none", True),
        (TREE, "model.max_depth==none", "none", True),
        (TREE | {"model.max_depth": 3}, "model.max_depth<=3", 3, True),
        (TREE, "model.k!=1", None, False),
        ({}, "regularizer.alpha>0", None, False),
        ({"regularizer.name": "ridge", "regularizer.alpha": 1}, "regularizer.alpha>0", 1, True),
        ({}, "model.intercept==true", True, True),
        ({}, "data.name==moons", "moons", True),
        ({"model.name": "svm"}, "model.c==1", 1, True),
        ({"model.name": "svm"}, "model.gamma<100", "scale", False),
        (NETWORK, "model.hidden==[8, 4]", (8, 4), True),
        (NETWORK, "model.hidden==8", (8, 4), False),
        (NETWORK, "model.hidden<=6", 8, False),
        (NETWORK, "model.hidden>=2", 4, True),
        (NETWORK, "model.hidden.count==2", 2, True),
        (NETWORK, "model.hidden.sum<12", 12, False),
        (BAGGED, "model.base.C>1", 2, True),
        (BAGGED, "model.base.name==svm", "svm", True),
        (BAGGED, "model.base.optimizer.name==smo", "smo", True),
    ],
)
def test_a_setting_is_checked_without_a_run(keys, text, value, holds):
    expectation = read_expectation(text)
    assert expectation.origin == "setting"
    tables = prepare(Experiment().with_values(keys)).resolved().tables
    check = expectation.evaluate({"experiment": tables})
    assert (check.value, check.holds) == (value, holds)


def test_the_data_s_counts_are_the_run_s():
    result = {"data": {"rows": 90, "features": ["a", "b"]}, "experiment": {"data": {"rows": 100}}}
    checks = [read_expectation(text) for text in ("data.rows>0", "data.features.count<3")]
    assert [(each.origin == "run", each.evaluate(result).value) for each in checks] == [
        (True, 90),
        (True, 2),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("model.name==tre", "Did you mean 'tree'"),
        ("model.name>tree", "have no order"),
        ("model.max_dept<3", "Did you mean 'model.max_depth'"),
        ("model.max_depth<deep", "must be a number"),
        ("study.acuracy>0.5", "Did you mean 'study.accuracy'"),
        ("data.test_file==a", "Unknown --expect name"),
    ],
)
def test_a_bad_check_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        read_expectation(text)


def value_in(study, text):
    return read_expectation(text).evaluate({"study": study}).value


def test_a_search_has_its_best_row_and_its_refitted_winner():
    outcome = preset("find-alpha", {"study.grid": {"regularizer.alpha": [1000, 1, 100]}})
    study = outcome.study.as_json()
    assert value_in(study, "study.best.validation.mse<2") == study["rows"][1]["validation.mse"]
    assert value_in(study, "study.validation.mse<2") == study["summary"]["validation.mse"]
    assert value_in(study, "study.rows.2.validation.mse<2") == study["rows"][2]["validation.mse"]
    assert value_in(study, "study.rows.3.validation.mse<2") is None
    assert value_in(study | {"status": "interrupted"}, "study.validation.mse<2") is None
    assert value_in(None, "study.validation.mse<2") is None


def test_a_value_of_every_row_is_reported_at_its_worst():
    study = {"status": "complete", "summary": {}, "rows": [{"auc": a} for a in (0.6, 0.7, 0.5)]}
    assert (value_in(study, "study.auc<0.65"), value_in(study, "study.auc>0.4")) == (0.7, 0.5)
    study["rows"].append({"auc": None})
    assert value_in(study, "study.auc>0.4") is None


@pytest.mark.parametrize("kind", EVERY_KIND)
def test_every_kind_of_study_has_the_values_that_it_offers(kind):
    data = {"name": "sine" if kind in ("bias-variance", "path") else "moons", "rows": 40}
    small = {"study.kind": kind, "study.repeats": 2, "study.sizes": 2, "attack.shadows": 2}
    outcome = Outcome(Experiment({"data": data}), small)
    study = outcome.study.as_json()
    names = [name for name in value_names(kind) if "." not in name and name != "privacy_epsilon"]
    assert value_names(kind)
    assert [name for name in names if value_in(study, f"study.{name}>0") is None] == []


def test_a_lesson_s_goal_checks_settings_but_no_study():
    assert read_goal("Prune it", ["model.max_depth<=3"], [], Experiment()).expectations
    with pytest.raises(InputError, match="checks a study"):
        read_goal("Hide them", ["study.auc<0.6"], [], Experiment())

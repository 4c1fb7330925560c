import pytest

from fitscope.presets.experiment import Experiment
from fitscope.solvers.common.errors import InputError

SVM = Experiment({"data": {"name": "moons", "noise": 0.3}, "model": {"name": "svm", "C": 5}})


def test_setting_keys_leaves_the_original_alone():
    changed = SVM.with_values({"model.C": 1, "data": {"noise": None}})
    assert changed.flat() == {"data.name": "moons", "model.name": "svm", "model.C": 1}
    assert SVM.get("model.C") == 5


def test_another_choice_keeps_only_the_keys_that_it_has():
    assert SVM.with_values({"model.name": "tree"}).section("model") == {"name": "tree"}
    assert SVM.with_values({"data.name": "circles"}).get("data.noise") == 0.3
    assert SVM.with_values({"data.file": "a.csv"}).section("data") == {"file": "a.csv"}


def test_a_member_given_by_name_takes_nested_keys():
    bagging = Experiment({"model": {"name": "bagging", "base": "knn"}})
    assert bagging.with_values({"model.base.k": 3}).get("model.base") == {"name": "knn", "k": 3}


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"modle.name": "svm"}, "Did you mean 'model'"),
        ({"model": "svm"}, "model is a section"),
        ({"model.C.x": 1}, "model.C is not a table"),
    ],
)
def test_a_misplaced_key_is_refused(values, words):
    with pytest.raises(InputError, match=words):
        SVM.with_values(values)


def test_choosing_a_view_drops_the_pane_that_would_override_it():
    experiment = Experiment({"view": {"pane": "surface"}})
    assert experiment.with_values({"view.tab": "fit"}).flat() == {"view.tab": "fit"}

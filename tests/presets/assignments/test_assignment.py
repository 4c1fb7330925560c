import subprocess
import sys
import tomllib

import pytest

from fitscope.presets.assignments.assignment import assignment_in
from fitscope.presets.experiment import Experiment
from fitscope.presets.export.command import command_for
from fitscope.presets.files import preset_text
from fitscope.presets.preparation import prepare
from fitscope.solvers.common.errors import InputError

SVM = {"model.name": "svm", "model.C": 10}
BAGGED = {"model.name": "bagging", "model.base": {"name": "tree", "max_depth": 2}}
EVASION = {"study.kind": "evasion", "study.grid": {"attack.epsilon": [0, 0.1]}}
EVASION["assignment.expect"] = ["study.accuracy>0.5"]


def make(free, keys=None, expect=("validation.accuracy>=0.9",), **more):
    section = {"task": "Fit it.", "free": list(free), "expect": list(expect), **more}
    start = Experiment({"seed": 7, "data": {"name": "moons", "noise": 0.3}, "assignment": section})
    return assignment_in(start.with_values(keys or {}))


def changed_by_file(assignment, text):
    return assignment.changed_keys(assignment.completed(Experiment(tomllib.loads(text))))


def test_a_preset_without_the_section_is_no_assignment():
    assert assignment_in(Experiment({"model": {"name": "knn"}})) is None


def test_the_section_survives_changes_saving_and_resolving():
    experiment = make(["model"]).experiment.with_values({"model.name": "knn", "data.name": "xor"})
    for each in (experiment, prepare(experiment).resolved()):
        assert tomllib.loads(preset_text(each))["assignment"]["free"] == ["model"]
    assert "'assignment.task=Fit it.'" in command_for(experiment)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"assignment.fre": ["model"]}, "Did you mean 'assignment.free'"),
        ({"assignment.free": ["modle"]}, "Did you mean 'model'"),
        ({"assignment.free": ["model.depth"]}, "Did you mean"),
        ({"assignment.free": ["data.file"]}, "cannot be free"),
        ({"assignment.free": None}, "has no free"),
        ({"assignment.task": " "}, "has no task"),
        ({"assignment.expect": []}, "has no expect"),
        ({"assignment.expect": ["validation.acuracy>0.9"]}, "Did you mean 'validation.accuracy'"),
        ({"assignment.expect": ["study.auc<0.6"]}, "there is none. Set study.kind"),
        ({"assignment.expect": ["study.auc<0.6"], "study.kind": "cv"}, "for this cv study"),
        ({"assignment.seconds": 0}, "assignment.seconds must be a number above 0"),
    ],
)
def test_a_bad_assignment_is_refused(keys, message):
    with pytest.raises(InputError, match=message):
        make(["model"], keys)


@pytest.mark.parametrize(
    ("free", "key", "is_free"),
    [
        ([], "view.tab", True),
        ([], "title", True),
        (["model"], "model.base.k", True),
        (["model.C"], "model.name", False),
        (["model.base"], "model.base.optimizer.name", True),
        (["data"], "data.features", True),
        (["data"], "data.derive.ratio", True),
        *((["data"], f"data.{key}", False) for key in ("edits", "validation", "weights", "file")),
        (["data.rows"], "data.rows", True),
        (["optimizer"], "optimizer.weights", False),
        (["model"], "model.base.optimizer.weights", False),
        (["optimizer.weights"], "optimizer.weights", True),
        (["study"], "study.kind", False),
        (["model"], "assignment.free", False),
    ],
)
def test_what_free_covers(free, key, is_free):
    assert make(free).is_free(key) == is_free


@pytest.mark.parametrize(
    ("free", "start", "values", "changed"),
    [
        (["model"], {}, {"model.name": "mlp", "view.tab": "data", "title": "Mine"}, []),
        (["model"], {}, {"data.edits": [{"remove": 0}]}, ["data.edits"]),
        (["model"], {}, {"data.noise": None}, ["data.noise"]),
        (["model"], {}, {"data.name": "iris"}, ["data.name"]),
        (["model"], {}, {"seed": 8, "features.degree": 2}, ["seed", "features.degree"]),
        (["model"], {}, {"data.validation": "0.20", "data.name": "MOONS", "seed": 7.0}, []),
        (["model"], {}, {"optimizer.name": "auto", "features.scale": "Standard"}, []),
        (["model"], {}, {"optimizer.name": "adam"}, ["optimizer.name"]),
        (["model.name"], SVM, {"model.name": "knn"}, []),
        (["model.name"], SVM, {"model.name": "knn", "model.k": 1}, ["model.k"]),
        (["model.C"], SVM, {"model.C": 1}, []),
        (["model.C"], SVM, {"model.name": "knn"}, ["model.name"]),
        (["model.gamma"], SVM, {"model.C": None}, ["model.C"]),
        (["model.base.max_depth"], BAGGED, {"model.base.max_depth": 9}, []),
        (["model.members"], BAGGED, {"model.base.max_depth": 9}, ["model.base.max_depth"]),
        (["model.members"], BAGGED, {"model.base": "tree"}, ["model.base.max_depth"]),
        (["data.features"], {}, {"data.features": ["x1"]}, []),
        (["model"], EVASION, {"attack.norm": "1", "study.kind": "Evasion"}, ["attack.norm"]),
    ],
)
def test_changed_keys(free, start, values, changed):
    assignment = make(free, start)
    assert assignment.changed_keys(assignment.experiment.with_values(values)) == changed


@pytest.mark.parametrize(
    ("text", "changed"),
    [
        ("", []),
        ("[assignment]\nfree = ['data']\n[data]\nrows = 20", ["data.rows"]),
        ("[data]\nfile = '/no/such.csv'", ["data.file"]),
        ("[data]\nnonsense = 1", ["data.nonsense"]),
        ("[optimizer]\nname = 'gd'\ninit = 'given'\nweights = [0, 1, 1]", ["optimizer.weights"]),
        (
            "[model]\nname = 'voting'\nvoters = [{name = 'logistic', optimizer.weights = [1]}]",
            ["model.voters.optimizer.weights"],
        ),
        ("[study.grid]\n'model.C' = [1, 2]", []),
        ("[study.grid]\ndata.noise = [0]", ["study.grid.data.noise"]),
        ("[study.grid]\n'attack.epsilon' = [0]", ["study.grid.attack.epsilon"]),
        ("[study.grid]\n'model.base' = '{optimizer={weights=[1]}}'", ["study.grid.model.base"]),
        ("[study]\nruns = [{label = 'a', model.name = 'knn', seed = 1}]", ["study.runs.seed"]),
    ],
)
def test_a_fixed_key_is_found_wherever_a_file_sets_it(text, changed):
    free = ["model", "optimizer", "study.grid", "study.runs"]
    assert changed_by_file(make(free, EVASION), text) == changed


def test_a_free_section_cannot_weaken_an_attack():
    with pytest.raises(InputError, match=r"Remove study from assignment\.free"):
        make(["study"], EVASION)
    text = "[attack]\nepsilon = 0\ndefence = 'trim'"
    assert changed_by_file(make(["attack"], EVASION), text) == ["attack.epsilon"]


def test_a_study_that_no_check_needs_changes_nothing():
    assert changed_by_file(make(["model"]), "[study]\nkind = 'cv'\n[attack]\nepsilon = 1") == []


def test_a_submission_reopens_with_the_fixed_keys_that_its_model_lacks():
    handout = make(["model.name"], SVM)
    saved = handout.whole_submission(handout.experiment.with_values({"model.name": "knn"}))
    assert saved.section("model") == {"name": "knn"}
    assert handout.changed_keys(handout.completed(saved)) == []
    back = assignment_in(saved).graded(saved.with_values({"model.name": "svm"}))
    assert back.section("model") == {"name": "svm", "C": 10}


@pytest.mark.parametrize("model", ["logistic", "mlp", "svm", "forest", "voting", "adaboost"])
@pytest.mark.parametrize("free", ["model", "model.name"])
def test_a_resolved_preset_changes_nothing(free, model):
    assignment = make([free], SVM)
    seen = prepare(assignment.experiment.with_values({"model.name": model})).resolved()
    submitted = Experiment(tomllib.loads(preset_text(seen).partition("\n")[2]))
    loaded = prepare(assignment.experiment)
    assert assignment.changed_keys(assignment.completed(submitted), loaded) == []
    assert prepare(assignment.graded(submitted)).resolved().flat() == seen.flat()


def test_a_streamed_table_s_default_limit_may_be_written_out(tmp_path):
    (table := tmp_path / "a.csv").write_text("x,y\n" + "".join(f"{n},{n / 3}\n" for n in range(50)))
    assignment = make(["regularizer"], {"data.file": str(table), "data.stream": True})
    loaded = prepare(assignment.experiment)
    assert assignment.changed_keys(loaded.resolved(), loaded) == []
    longer = loaded.resolved().with_values({"stop.max_steps": 12345})
    assert assignment.changed_keys(longer, loaded) == ["stop.max_steps"]


def test_a_table_is_compared_by_its_name():
    assignment = make(["model"], {"data.file": "/teacher/cars.csv"})
    assert changed_by_file(assignment, r"data.file = 'C:\Users\ada\Cars.csv'") == []
    assert changed_by_file(assignment, "data.file = '/teacher/easy.csv'") == ["data.file"]
    assert changed_by_file(assignment, "data.name = 'moons'") == ["data.name"]


def test_free_keys_come_from_the_submission_alone():
    def model_of(free, submission):
        return make(free, SVM).graded(Experiment(submission)).section("model")

    assert model_of(["model"], {"model": {"name": "svm"}}) == {"name": "svm"}
    assert model_of(["model.gamma"], {"model": {"gamma": 2}}) == {
        "name": "svm",
        "C": 10,
        "gamma": 2,
    }
    assert model_of(["model.name"], {"model": {"name": "SVM"}}) == {"name": "SVM", "C": 10}
    assert model_of(["model.name"], {}) == {}


def test_a_submission_holds_only_the_free_keys():
    assignment = make(["model"], {"title": "Week 1"})
    experiment = assignment.experiment.with_values(SVM | {"view.tab": "data"})
    submission = assignment.submission(experiment)
    assert submission.flat() == {"title": "Week 1", **SVM}
    assert prepare(assignment.graded(submission)).settings == prepare(experiment).settings


def test_a_check_of_test_rows_awaits_a_copy_that_has_them():
    def awaited(keys):
        assignment = make([], keys, ["test.accuracy>0.5", "train.accuracy>0.5"])
        return [assignment.awaits_grading(each) for each in assignment.expectations]

    assert awaited({}) == [True, False]
    assert awaited({"data.test": 0.2}) == awaited({"data.test_file": "a.csv"}) == [False, False]


def test_comparing_imports_no_numba():
    code = """
import sys
from fitscope.presets.assignments.assignment import assignment_in
from fitscope.presets.experiment import Experiment
section = {"task": "a", "free": ["model"], "expect": ["study.accuracy>0.5", "model.k<3"]}
start = Experiment({"assignment": section, "study": {"kind": "evasion"}})
print(assignment_in(start).changed_keys(start.with_values({"stop.max_steps": 3, "seed": 1})))
print("numba" in sys.modules)
"""
    printed = subprocess.run([sys.executable, "-Pc", code], capture_output=True, check=True).stdout
    assert printed.decode().splitlines() == ["['seed', 'stop.max_steps']", "False"]

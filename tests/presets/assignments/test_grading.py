from pathlib import Path

import pytest

from fitscope.presets.assignments import grading
from fitscope.presets.assignments.assignment import assignment_in
from fitscope.presets.experiment import Experiment
from fitscope.solvers.common.errors import InputError

SECTION = {"task": "Fit it.", "free": ["model", "data"], "expect": ["train.accuracy>0.5"]}


def copy(keys):
    return assignment_in(Experiment({"seed": 99, "assignment": SECTION}).with_values(keys))


@pytest.mark.parametrize(
    ("keys", "stated", "kept", "unused"),
    [
        ({}, {"seed": 99}, {}, []),
        ({}, {"seed": 7}, {}, ["seed"]),
        ({"assignment.student_seed": 7}, {"seed": 7}, {}, []),
        ({"assignment.free": ["seed"]}, {"seed": 7}, {"seed": 7}, []),
        ({"data.test_file": "/a.csv"}, {"data.test": 0.2}, {}, ["data.test"]),
        ({"data.test_file": "/a.csv"}, {"data.test_file": "b.csv"}, {}, ["data.test_file"]),
        ({}, {"data.test_file": "b.csv"}, {"data.test_file": "b.csv"}, []),
    ],
)
def test_the_keys_in_which_the_teacher_s_copy_may_differ(keys, stated, kept, unused):
    rest, found = grading.without_teachers_keys(copy(keys), Experiment().with_values(stated))
    assert (rest.flat(), found) == (kept, unused)


@pytest.mark.parametrize("seed", [8, 99, "seven"])
def test_with_a_student_seed_any_other_is_a_change(seed):
    with pytest.raises(InputError, match="It changes seed,"):
        grading.without_teachers_keys(
            copy({"assignment.student_seed": 7}), Experiment({"seed": seed})
        )


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"assignment.expect": ["test.accuracy>0.5"]}, "data.test or data.test_file"),
        ({"assignment.expect": ["validation.f1>0.5"], "data.validation": 0}, "set data.validation"),
        ({"assignment.expect": ["train.r2>0.5"]}, "has no r2"),
        ({"data.file": "-"}, "Name a file"),
        ({"model.name": "knn", "model.k": 0}, "model.k must be"),
    ],
)
def test_a_copy_that_could_grade_nothing_is_refused(keys, message):
    with pytest.raises(InputError, match=message):
        grading.check_teachers_copy(copy(keys))


def test_a_message_names_no_path_of_the_teacher_s():
    assignment = copy({"data.file": "/t/cars.csv", "data.test_file": "/t/secret.csv"})
    message = "/t/secret.csv, secret.csv, /t/cars.csv, /in/a.toml"
    shown = grading.for_student(message, assignment, Path("/in/a.toml"))
    assert shown == "the test file, the test file, cars.csv, a.toml"

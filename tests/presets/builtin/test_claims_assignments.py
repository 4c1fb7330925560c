import textwrap

import pytest
from support.claims import Outcome

from fitscope.presets.assignments.assignment import assignment_in
from fitscope.presets.assignments.grading import check_teachers_copy
from fitscope.presets.files import load_preset
from fitscope.presets.topics import TOPICS

SOLUTIONS = {
    "assignment-spirals": {"model.name": "svm", "model.C": 100, "model.gamma": 5},
    "assignment-small-network": {"model.hidden": [4], "model.activation": "tanh"},
    "assignment-robust-digits": {"regularizer.name": "adversarial", "regularizer.epsilon": 0.1},
}


def holding(assignment, outcome):
    study = outcome.study.as_json() if assignment.needs_study else None
    return [check.holds for check in assignment.check(outcome.result.as_json(), study)]


@pytest.mark.parametrize("name", TOPICS["Assignments"])
def test_an_example_fails_as_handed_out_and_has_a_solution(name):
    assignment = assignment_in(load_preset(name))
    check_teachers_copy(assignment)
    assert len(textwrap.wrap(assignment.task, 76)) <= 2
    assert len(assignment.expectations) <= 4
    start = Outcome(assignment.experiment, history=False)
    solved = start.changed(SOLUTIONS[name])
    assert assignment.changed_keys(solved.experiment) == []
    assert not any(all(holding(assignment, each)) for each in start.seeds())
    assert all(all(holding(assignment, each)) for each in solved.seeds())


def test_what_the_examples_say_of_their_starts():
    circles, digits = (Outcome(load_preset(name)) for name in TOPICS["Assignments"][1:])
    assert all(each.valid["accuracy"] > 0.95 for each in circles.seeds())
    for each in digits.seeds():
        assert each.valid["accuracy"] > 0.9
        assert each.column("accuracy")[-1] < 0.5

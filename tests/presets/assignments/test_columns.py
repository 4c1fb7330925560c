import pytest

from fitscope.presets.assignments.assignment import assignment_in
from fitscope.presets.assignments.columns import check_columns
from fitscope.presets.experiment import Experiment
from fitscope.presets.preparation import prepare
from fitscope.solvers.common.errors import InputError

CORRELATED = {"name": "correlated", "columns": 3, "useful": 2, "exclude": ["x3"]}
DERIVED = {"name": "sine", "derive": {"z": "y * 2"}, "target": "z", "features": ["x"]}


def check(start, free, data):
    section = {"task": "Fit it.", "free": free, "expect": ["train.r2>0.5"]}
    assignment = assignment_in(Experiment({"data": start, "assignment": section}))
    prepared = prepare(assignment.graded(Experiment({"data": data})))
    check_columns(assignment, prepared)
    return [column.name for column in prepared.source.data.columns]


def test_features_may_be_chosen_and_derived():
    data = {"derive": {"z": "y * 2", "square": "x * x"}, "features": ["x", "square"]}
    assert check(DERIVED, ["data"], data) == ["x", "square"]
    assert check(CORRELATED, ["data"], {"derive": {"w": "x3 * x1"}}) == ["x1", "x2", "x3", "w"]


@pytest.mark.parametrize(
    ("start", "free", "data", "message"),
    [
        (DERIVED, "data", {"derive": {"z": "y / 1000"}, "features": ["x"]}, r"change data\.target"),
        (DERIVED, "data", {"derive": {"z": "y * 2 + 0 * x"}, "features": ["y"]}, "feature of y"),
        (CORRELATED, "data.derive", {"derive": {"w": "y", "y": "y + 0 * x1"}}, "feature of y"),
        (CORRELATED, "data.derive", {"derive": {"v": "X3", "w": "v + 1"}}, "feature of x3"),
    ],
)
def test_the_target_stays_and_no_withheld_column_becomes_a_feature(start, free, data, message):
    with pytest.raises(InputError, match=message):
        check(start, [free], data)

import pytest
from support.scripts import assert_same_rows, executed

from fitscope.presets.experiment import Experiment
from fitscope.presets.export.script import script_for
from fitscope.presets.preparation import prepare
from fitscope.solvers.common.errors import InputError


def painted(name, edits, **keys):
    return prepare(Experiment({"data": {"name": name, "edits": edits, "validation": 0, **keys}}))


def point(x1, x2, target):
    return {"add": {"x1": x1, "x2": x2}, "target": target}


def test_a_line_is_fitted_to_painted_points_and_the_result_runs_again():
    prepared = painted("blank-curve", [{"add": {"x": x}, "target": 1 + 2 * x} for x in (0, 0.5, 1)])
    for each in (prepared, prepare(prepared.resolved())):
        model = each.start().finish()
        assert (model.intercept, *model.coefficients) == pytest.approx((1, 2))
    assert_same_rows(executed(script_for(prepared)), prepared)


def test_a_class_keeps_its_number_while_another_is_unpainted():
    edits = [point(-1, 0, "0"), point(-0.9, 0, "0"), point(1, 0, "2"), point(0.9, 0, "2")]
    prepared = painted("blank", edits, classes=3)
    assert prepared.start().finish().predict_encoded(prepared.train.X).values.tolist() == [
        0,
        0,
        2,
        2,
    ]


@pytest.mark.parametrize(
    ("edits", "keys", "message"),
    [
        ([], {}, "has no points. Paint some"),
        ([point(0, 0, "0"), point(1, 1, "0")], {}, "one class"),
        ([], {"target": "x1"}, "Remove data.target"),
    ],
)
def test_what_cannot_be_fitted_says_why(edits, keys, message):
    with pytest.raises(InputError, match=message):
        painted("blank", edits, **keys)

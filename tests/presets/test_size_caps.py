import pytest

from fitscope.presets import size_caps
from fitscope.presets.experiment import Experiment
from fitscope.presets.preparation import prepare
from fitscope.presets.studies import plan
from fitscope.solvers.common.errors import InputError

FOREST = {"name": "forest", "members": 600}


@pytest.fixture(autouse=True)
def enforced(monkeypatch):
    monkeypatch.setattr(size_caps, "are_enforced", True)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"data.rows": "20001"}, "at most 20,000 rows, and that is 20,001"),
        ({"data.name": "correlated", "data.columns": 201}, "200 columns"),
        ({"data.file": "a.csv", "data.stream": True}, "writes no files"),
        ({"model": {"name": "mlp", "hidden": [501, 500]}}, "1,000 hidden units"),
        ({"model": {"name": "bagging", "base": {"name": "mlp", "hidden": [1001]}}}, "units"),
        ({"model": {"name": "voting", "voters": [FOREST, FOREST]}}, "and that is 1,200"),
    ],
)
def test_a_size_past_its_cap_is_refused(values, message):
    with pytest.raises(InputError, match=message):
        prepare(Experiment().with_values(values))


def test_the_caps_themselves_are_allowed():
    values = {"data.rows": 20_000, "model.name": "mlp", "model.hidden": [500, 500]}
    assert len(prepare(Experiment().with_values(values)).source.data) == 20_000


@pytest.mark.parametrize("grid", [{"model.members": "10,5000"}, {"data.rows": "log:100:1e6:2"}])
def test_a_grid_cannot_get_past_them(grid):
    values = {"model.name": "forest", "study.kind": "validation-curve", "study.grid": grid}
    try:
        *_, result = plan(Experiment().with_values(values)).run()
        message = " ".join([result.message, *result.warnings])
    except InputError as error:
        message = str(error)
    assert "This kiosk allows at most" in message

import pytest

from fitscope.presets import size_caps
from fitscope.presets.data.loading import read_data_section
from fitscope.presets.experiment import Experiment, flatten
from fitscope.presets.files import BUILTIN, load_preset
from fitscope.presets.lessons import lesson_paths, load_lesson
from fitscope.presets.preparation import prepare
from fitscope.presets.studies import plan
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.studies.grid import grid_points
from fitscope.tui.app.state.compatibility import validate

SIZE_KEYS = ("rows", "columns", "members", "hidden")
FOREST = {"name": "forest", "members": 600}


@pytest.fixture(autouse=True)
def enforced(monkeypatch):
    monkeypatch.setattr(size_caps, "are_enforced", True)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"data.rows": "20001"}, "at most 20,000 rows, and that is 20,001"),
        ({"data.name": "correlated", "data.columns": 1001}, "1,000 columns"),
        ({"data.name": "correlated", "data.rows": 20_000, "data.columns": 501}, "cells"),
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


def test_every_grid_and_compared_run_of_the_presets_and_lessons_is_allowed():
    steps = [step for name in lesson_paths() for step in load_lesson(name).steps]
    shown = [load_preset(path.stem) for path in BUILTIN.glob("*.toml")]
    shown += [each for step in steps for each in (step.experiment, step.revealed)]
    widest = 0
    for experiment in shown:
        grid = flatten(experiment.get("study.grid", {}))
        sizes = {key: values for key, values in grid.items() if key.endswith(SIZE_KEYS)}
        runs = [*experiment.get("study.runs", ()), *experiment.get("view.compare", ())]
        for values in (*grid_points(sizes), *runs):
            varied = experiment.with_values({k: v for k, v in values.items() if k != "label"})
            size_caps.check_data_size(data := read_data_section(varied.section("data")))
            validate(varied)
            widest = max(widest, data.get("columns", 0))
    assert widest == size_caps.MAX_COLUMNS

import pytest

from fitscope.presets.data import allowed_tables
from fitscope.presets.experiment import Experiment
from fitscope.presets.preparation import prepare
from fitscope.presets.studies import plan
from fitscope.solvers.common.errors import InputError


@pytest.fixture
def given(tmp_path, monkeypatch):
    """One table that is allowed, beside another that is not."""
    for name in ("given.csv", "private.csv"):
        (tmp_path / name).write_text("x,y\n" + "".join(f"{i},{i * i}.5\n" for i in range(40)))
    monkeypatch.setattr(allowed_tables, "_allowed", None)
    allowed_tables.allow_only([str(tmp_path / "given.csv")])
    return tmp_path / "given.csv"


def test_every_table_of_a_preset_is_found():
    tables = {
        "data": {"file": "a", "test_file": ""},
        "study": {"grid": {"data.file": ["b", "c"]}, "runs": [{"data": {"test_file": "d"}}]},
        "view": {"compare": [{"data.file": "e"}]},
    }
    assert [path for _, path in allowed_tables.named_tables(tables)] == list("abcde")


@pytest.mark.parametrize("key", ["data.file", "data.test_file"])
@pytest.mark.parametrize("name", ["private.csv", "missing.csv", "given.csv/../private.csv"])
def test_only_the_allowed_table_loads(given, key, name):
    experiment = Experiment({"data": {"file": str(given)}})
    assert len(prepare(experiment).source.data) == 40
    with pytest.raises(InputError, match=f"{key} names a file that was not provided"):
        prepare(experiment.with_values({key: f"{given.parent}/{name}"}))


def test_a_grid_written_as_text_cannot_load_another(given):
    grid = {"data.file": f"{given},{given.with_name('private.csv')}"}
    tables = {"data": {"file": str(given)}, "study": {"kind": "compare", "grid": grid}}
    with pytest.raises(InputError, match="names a file that was not provided"):
        list(plan(Experiment(tables)).run())

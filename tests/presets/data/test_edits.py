import pytest
from support.tables import columns_of, load

from fitscope.presets.experiment import Experiment
from fitscope.presets.preparation import prepare
from fitscope.solvers.common.errors import InputError


def test_edits_apply_in_turn_and_leave_the_data_set_alone():
    before = columns_of(load(name="iris"))
    edits = [
        {"remove": 0},
        {"relabel": 0, "target": "Virginica"},
        {"add": {next(iter(before)): 9}, "target": "setosa"},
    ]
    first, second, *_, labels = columns_of(load(name="iris", edits=edits)).values()
    assert first == [*next(iter(before.values()))[1:], 9] and second[-1] is None
    assert (labels[0], labels[1], labels[-1]) == ("virginica", "setosa", "setosa")
    assert columns_of(load(name="iris")) == before


def test_an_edit_moves_no_row_to_another_set():
    def sets(*edits):
        prepared = prepare(Experiment({"data": {"name": "line", "edits": edits}}))
        return [set(prepared.sets[name].X[:, 0]) for name in ("train", "validation")]

    train, validation = sets()
    new_train, new_validation = sets({"remove": 3}, {"add": {"x": 7}, "target": 0})
    assert new_train - train == {7} and new_validation <= validation
    assert len(new_train) + len(new_validation) == 100


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"remove": 100}, "no row 100"),
        ({"remove": -1}, "no row -1"),
        ({"remove": True}, "no row True"),
        ({"relabel": 0}, "Write"),
        ({"relabel": 0, "target": "nan"}, "finite number"),
        ({"add": 3, "target": 1}, "add takes a table"),
        ({"add": {"z": 1}, "target": 1}, "Unknown feature 'z'"),
    ],
)
def test_a_bad_edit_is_named(edit, message):
    with pytest.raises(InputError, match=f"Edit 1 of data.edits.*{message}"):
        load(name="line", edits=[edit])


def test_an_added_point_has_none_of_the_words_that_it_does_not_name(tmp_path):
    path = tmp_path / "notes.csv"
    path.write_text("note,x,y\n" + "good day,1,2.5\nbad day,2,3.5\n" * 5)
    source = load(file=str(path), text=["note"], edits=[{"add": {"note:day": 2}, "target": 1}])
    assert source.data.X[-1, 1:].tolist() == [2, 0, 0]

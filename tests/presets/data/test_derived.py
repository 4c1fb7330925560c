import numpy as np
import pytest
from support.tables import columns_of, load, read_for

from fitscope.solvers.common.errors import InputError


@pytest.fixture
def homes(tmp_path):
    path = tmp_path / "homes.csv"
    path.write_text(
        "rooms,people,built,sold,town,price\n"
        "6,2,2020-01-01,2020-01-11,north,30.5\n"
        "9,3,2020-02-01,2020-02-03,south,41.5\n"
        "4,0,2020-03-01,2020-03-02,north,20.5\n"
        "8,,2020-04-01,2020-05-01,south,52.5\n"
        "5,1,2020-05-01,2020-05-01,north,33.5\n"
    )
    return str(path)


def test_derived_columns_follow_the_others_and_the_target_stays(homes):
    derive = {"each": "rooms / people", "twice": "2 * each", "days": "sold - built"}
    source = load(file=homes, derive=derive, exclude=["built", "sold"])
    columns = columns_of(source)
    assert list(columns) == ["rooms", "people", "town", "each", "twice", "days", "price"]
    assert columns["twice"] == [6, 6, None, None, 10]
    assert columns["days"] == [10, 2, 1, 30, 0]
    assert source.warnings == (
        "each has no finite value in 1 row, first in line 4, so it is missing there.",
    )
    assert source.ignored == {"built": "in data.exclude", "sold": "in data.exclude"}
    np.testing.assert_array_equal(read_for(source, homes), source.data.X)


def test_a_column_can_be_replaced_and_a_new_table_needs_only_the_inputs(homes, tmp_path):
    derive = {"ROOMS": "rooms * 10", "each": "rooms / people"}
    source = load(file=homes, derive=derive, features=["each", "rooms"])
    assert columns_of(source)["rooms"] == [60, 90, 40, 80, 50]
    (tmp_path / "new.csv").write_text("People;Rooms\n4;2\n")
    assert read_for(source, tmp_path / "new.csv").tolist() == [[5, 20]]


def test_a_derived_target_may_be_classes(homes):
    source = load(file=homes, derive={"dear": "price > 35"}, target="dear", exclude=["price"])
    assert columns_of(source)["dear"] == ["0", "1", "0", "1", "0"]


def test_a_target_made_of_features_gets_a_warning(homes):
    source = load(file=homes, derive={"rate": "price / rooms"}, target="rate", exclude=["price"])
    assert "same columns as rooms" in source.warnings[0]


def test_a_built_in_set_keeps_its_task_and_its_target():
    source = load(name="circles", derive={"radius": "sqrt(x1^2 + x2^2)"})
    assert source.data.task == "classification"
    np.testing.assert_allclose(source.data.X[:, 2], np.hypot(*source.data.X[:, :2].T))
    assert source.draw(3).X.shape[1] == 3


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"derive": {"rate": "price / rooms"}}, "gives the answer away. Add rate to data.exclude"),
        ({"derive": {"y": "log(price)"}, "target": "y"}, "Add price to data.exclude"),
        ({"derive": {"x": "town + 1"}}, "town holds 'north' in line 2"),
        ({"derive": {"x": "romos + 1"}}, "cannot read x = .*Did you mean 'rooms'"),
        ({"derive": {"x": "y + 1", "y": "rooms"}}, "Unknown column 'y'"),
        ({"derive": {"x": "log(-rooms)"}}, "no finite value in any row"),
        ({"derive": {"x": "rooms * 10"}, "id": ["x"]}, "data.id takes .* x is derived"),
        ({"derive": {"x": "rooms * 10"}, "text": ["x"]}, "data.text takes .* x is derived"),
        ({"derive": {"x": 3}}, "uses no column"),
        ({"derive": {"a": {"b": "rooms"}}}, "hold a dot"),
        ({"derive": {"x": "rooms", "X": "people"}}, "has x twice"),
    ],
)
def test_a_mistake_is_named(homes, keys, message):
    with pytest.raises(InputError, match=message):
        load(file=homes, **keys)


def test_an_expression_reads_the_number_of_a_category_that_training_lacks(homes, tmp_path):
    keys = {"categories": ["rooms"], "features": ["rooms", "twice"]}
    source = load(file=homes, derive={"twice": "2 * rooms"}, **keys)
    (tmp_path / "new.csv").write_text("rooms,town\n70,north\n4,south\n,north\n")
    np.testing.assert_array_equal(read_for(source, tmp_path / "new.csv")[:, 1], [140, 8, np.nan])

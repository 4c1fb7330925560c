import numpy as np
import pytest
from support.tables import columns_of, load, read_new_rows

from fitscope.presets.experiment import Experiment
from fitscope.solvers.common.errors import InputError


@pytest.fixture
def read(tmp_path):
    """Load a table whose last column, under a title line, holds these weights."""

    def read(weights, /, y=None, **keys):
        y = y or [row * 2.5 for row in range(len(weights))]
        rows = (f"{i * 1.5},{y[i]},{weight}\n" for i, weight in enumerate(weights))
        (tmp_path / "t.csv").write_text("".join(["# a survey\nx,y,Row Count\n", *rows]))
        return load(file=str(tmp_path / "t.csv"), **{"weights": "row_count"} | keys)

    return read


def test_the_column_is_neither_a_feature_nor_the_default_target(read):
    source = read([2, 0.5, 3])
    assert columns_of(source) == {"x": [0, 1.5, 3], "y": [0, 2.5, 5]}
    assert source.data.sample_weight.tolist() == [2, 0.5, 3]
    assert [column.role for column in source.columns] == ["feature", "target", "weights"]
    assert (source.weights_name, source.ignored) == ("Row Count", {})


@pytest.mark.parametrize("keys", [{}, {"categories": "row count"}])
def test_a_constant_or_labels_that_are_numbers_can_be_weights(read, keys):
    assert read([2, 2, 2], **keys).data.sample_weight.tolist() == [2, 2, 2]


def test_a_row_of_weight_zero_is_as_good_as_absent(read):
    source = read([1, 0, 2, 3, ""], y=["a", "b", "c", "a", ""])
    assert columns_of(source) == {"x": [0, 3, 4.5], "y": ["a", "c", "a"]}
    assert source.data.target.categories == ("a", "c")
    assert source.data.sample_weight.tolist() == [1, 2, 3]
    assert source.dropped_rows == 2
    assert "Left out 1 row with a weight of 0." in source.notes


@pytest.mark.parametrize(
    ("weights", "keys", "message"),
    [
        ([1, "", 2], {}, "Line 4, column Row Count: the weight is missing. Give"),
        (["", "", ""], {}, "Line 3, .* missing"),
        ([1, 2, -0.5], {}, "Line 5, .* -0.5 is negative. Use 0"),
        ([1, 2, "many", 4], {}, "data.weights needs a number .* Line 5, .* 'many'"),
        (["low", "high", "low"], {}, "Line 3, .* 'low' is not a number"),
        (["2024-01-31"] * 3, {}, "Line 3, .* a date is not a weight"),
        ([1, 2, "inf"], {}, "Line 5, .* not a finite number"),
        ([0, 0, 0], {}, "0 for every row"),
        ([1, 2, 1e31], {}, "Multiply all the weights"),
        ([1, 2, 3], {"weights": "row cont"}, "Did you mean 'Row Count'"),
        ([1, 2, 3], {"target": "row count"}, "both the target and the weights"),
        ([1, 2, 3], {"features": "x, row count"}, "cannot be a feature too"),
    ],
)
def test_bad_weights_are_refused_with_their_line(read, weights, keys, message):
    with pytest.raises(InputError, match=message):
        read(weights, **keys)


def test_a_built_in_data_set_takes_weights_and_they_follow_the_positive_class():
    whole = columns_of(load(name="iris"))
    source = load(name="iris", weights="Petal Width", positive="setosa")
    assert source.data.sample_weight.tolist() == whole["petal_width"]
    assert "petal_width" not in columns_of(source)
    with pytest.raises(InputError, match="Row 4, column body_mass: the weight is missing"):
        load(name="penguins", weights="body_mass")
    with pytest.raises(InputError, match="needs a feature"):
        load(name="engel", weights="income")


def test_weights_follow_edited_rows(read):
    edits = [{"remove": 0}, {"add": {"x": 9}, "target": 1}, {"relabel": 0, "target": 7}]
    edits.append({"add": {"x": 8, "row_count": 6}, "target": 1})
    assert read([2, 3, 4], edits=edits).data.sample_weight.tolist() == [3, 4, 1, 6]
    with pytest.raises(InputError, match=r"Edit 1 .* above 0"):
        read([2, 3, 4], edits=[{"add": {"row_count": 0}, "target": 1}])


def test_choosing_another_table_drops_the_weights():
    experiment = Experiment().with_values({"data.name": "iris", "data.weights": "petal_width"})
    assert experiment.with_values({"data.name": "wine"}).get("data.weights") is None


@pytest.mark.parametrize("new", ["x\n7\n8\n", "a,7\nb,8\n", "a,1,7\nb,1,8\n"])
def test_new_rows_need_no_weights(tmp_path, new):
    (tmp_path / "train.csv").write_text(
        "id,w,x,y\n" + "".join(f"r{i},2,{i},{i}.5\n" for i in range(9))
    )
    (tmp_path / "new.csv").write_text(new)
    source = load(file=str(tmp_path / "train.csv"), weights="w")
    rows = read_new_rows(str(tmp_path / "new.csv"), source.data.columns, source.reading)
    np.testing.assert_array_equal(rows, [[7], [8]])

import pytest
from support.tables import columns_of, load

from fitscope.solvers.common.errors import InputError


@pytest.fixture
def with_target(tmp_path):
    def read(cells, name="y", **keys):
        rows = (f"{row * 1.5},{cell}\n" for row, cell in enumerate(cells))
        (tmp_path / "t.csv").write_text("".join([f"x,{name}\n", *rows]))
        return load(file=str(tmp_path / "t.csv"), **keys)

    return read


@pytest.mark.parametrize(
    ("cells", "name", "classes"),
    [
        (["b", "a", "b"], "y", ("a", "b")),
        ([0, 1], "y", ("0", "1")),
        ([2, 4] * 3, "y", ("2", "4")),
        ([1, 2, 3] * 3, "y", ("1", "2", "3")),
        ([10, 9, 30, 10], "label", ("9", "10", "30")),
        ([1, 2, 3], "y", ()),
        ([3, 5, 8] * 3, "y", ()),
        ([0.5, 1.5] * 3, "y", ()),
    ],
)
def test_the_task_is_inferred(with_target, cells, name, classes):
    assert with_target(cells, name).data.target.categories == classes


def test_the_task_can_be_overridden(with_target):
    assert columns_of(with_target([0, 1], task="regression"))["y"] == [0, 1]
    assert columns_of(with_target([0.5, 2], task="classification"))["y"] == ["0.5", "2"]


def test_one_class_against_the_rest():
    data = load(name="iris", positive="VIRGINICA").data
    assert data.target.categories == ("not virginica", "virginica")
    assert data.y.tolist() == [0] * 100 + [1] * 50


def test_features_come_in_the_order_asked_for():
    source = load(name="penguins", target="Body Mass", features="sex, species")
    assert list(columns_of(source)) == ["sex", "species", "body_mass"]
    assert (source.data.task, source.dropped_rows) == ("regression", 2)
    assert source.ignored["island"] == "not in data.features"


@pytest.mark.parametrize(
    ("cells", "keys", "message"),
    [
        (["a", "a"], {}, "only one class"),
        (["?", "?"], {"target": "y"}, "has no values"),
        (["a", "b", "a"], {"task": "regression"}, "Regression needs numbers"),
        (["a", "b", "a"], {"positive": "c"}, "Unknown class 'c'"),
        ([1, 2], {"features": "y"}, "is the target"),
        ([1, 2], {"target": "yy"}, "Did you mean 'y'"),
        (range(201), {"task": "classification"}, "limit is 200 classes"),
    ],
)
def test_refusals(with_target, cells, keys, message):
    with pytest.raises(InputError, match=message):
        with_target(cells, **keys)


def test_a_refused_target_is_not_offered_again(with_target):
    with pytest.raises(InputError, match=r"last column, name, is an identifier.*one of: x\.$"):
        with_target(["Ann", "Bob", "Cy", "Dee", "Eve"], "name")

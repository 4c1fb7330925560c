import subprocess
import sys
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pytest

from fitscope.solvers import fit, train
from fitscope.solvers.preprocessing.input_arrays import as_data
from fitscope.solvers.studies import coefficient_path

pytestmark = pytest.mark.filterwarnings("error")

NAN = np.nan
NOON = [datetime(2024, 1, 31, 12), None, datetime(2200, 1, 1)]
DAYS = [45322.5, NAN, 109575]
PARIS = [moment and moment.replace(tzinfo=ZoneInfo("Europe/Paris")) for moment in NOON]
BIG = [90000000000000000001, 90000000000000000002]

PEOPLE = pd.DataFrame({"age": [20, 30, 40, 50, 60], "pay": [3, 1, 4, 1, 5]})
SPEND = PEOPLE["age"] + 100 * PEOPLE["pay"]


def regress(X, y, **options):
    return fit(X, y, task="regression", **options)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (pd.Series([1, None, 3], dtype="Int64"), [1, NAN, 3]),
        (pd.Series([1.5, None, 3], dtype="Float32"), [1.5, NAN, 3]),
        (pd.Series([True, None, False], dtype="boolean"), [1, NAN, 0]),
        (pl.Series([True, None, False]), [1, NAN, 0]),
        (pl.Series([1, None, 3], dtype=pl.Int128), [1, NAN, 3]),
        (pl.Series([Decimal("1.5"), None, Decimal(3)]), [1.5, NAN, 3]),
        ([Decimal("1.5"), Decimal("NaN"), 3], [1.5, NAN, 3]),
        (np.ma.masked_equal([1, -999, 3], -999), [1, NAN, 3]),
        (np.ma.masked_equal([1.0, -999, 3], -999), [1, NAN, 3]),
        (list(np.ma.masked_equal([[1], [-999], [3]], -999)), [1, NAN, 3]),
        (NOON, DAYS),
        (np.array(NOON, "datetime64[ns]"), DAYS),
        (
            np.ma.array(np.array(NOON[:1] * 3, "datetime64[m]"), mask=[0, 1, 0]),
            [*DAYS[:2], DAYS[0]],
        ),
        (pd.to_datetime(NOON), DAYS),
        (pd.Series(NOON).astype(object), DAYS),
        (pl.Series(NOON), DAYS),
        (PARIS, np.subtract(DAYS, 1 / 24)),
        (pd.Series(PARIS), np.subtract(DAYS, 1 / 24)),
        (pl.Series(PARIS), np.subtract(DAYS, 1 / 24)),
        (pl.Series([date(1900, 1, 1), None, date(1970, 1, 1)]), [2, NAN, 25569]),
        ([date(1900, 1, 1), None, date(1970, 1, 1)], [2, NAN, 25569]),
        (pd.PeriodIndex(["1900-01", None, "1970-01"], freq="M"), [2, NAN, 25569]),
        (np.array(["1900-01", "NaT", "1970-01"], "datetime64[M]"), [2, NAN, 25569]),
        (pd.Series([timedelta(hours=36), None, timedelta(0)]), [2160, NAN, 0]),
        ([timedelta(hours=36), None, np.timedelta64(6, "h")], [2160, NAN, 360]),
        (pl.Series([timedelta(seconds=90), None, timedelta(hours=-1)]), [1.5, NAN, -60]),
        (pl.Series([time(6), None, time(18)]), [360, NAN, 1080]),
    ],
)
def test_each_type_gives_its_numbers_in_x_and_in_y(cells, numbers):
    data, _ = as_data(cells, [1, 2, 3], "regression")
    np.testing.assert_allclose(data.X[:, 0], numbers, rtol=1e-15)
    assert not data.columns[0].categories
    data, _ = as_data([1, 2, 3], cells, "regression", [1, 0, 1])
    np.testing.assert_allclose(data.y, numbers[::2], rtol=1e-15)
    for task in ("regression", "classification"):
        with pytest.raises(ValueError, match="missing"):
            fit([1, 2, 3], cells, task=task)
    with pytest.raises(ValueError, match=r"missing|not dates"):
        regress([1, 2, 3], [1, 2, 3], sample_weight=cells)


@pytest.mark.parametrize(
    ("cells", "names"),
    [
        (pd.Series([10, 2, None, 10], dtype="Int64").astype("category"), ("2", "10")),
        (pd.Categorical([10, 2, None, 10], categories=[2, 5, 10]), ("2", "10")),
        (pd.Categorical([True, False, None, True]), ("False", "True")),
        (pd.cut([12, 6, NAN, 11], [5.5, 9.5, 15]), ("(5.5, 9.5]", "(9.5, 15.0]")),
        (np.asarray(pd.cut([12, 6, NAN, 11], [5, 10, 15])), ("(5.0, 10.0]", "(10.0, 15.0]")),
        (pd.Series(["b", "a", None, "b"], dtype="string"), ("a", "b")),
        (pl.Series(["b", "a", None, "b"], dtype=pl.Categorical), ("a", "b")),
        (pl.Series(["2", "1", None, "2"], dtype=pl.Enum(["1", "2", "0"])), ("1", "2")),
        (np.ma.masked_equal(["b", "a", "?", "b"], "?"), ("a", "b")),
    ],
)
def test_each_type_gives_its_categories_and_classes(cells, names):
    data, _ = as_data(cells, [1, 2, 3, 4], "regression")
    assert data.columns[0].categories == names
    np.testing.assert_array_equal(data.X[:, 0], [1, 0, NAN, 1])
    data, _ = as_data([1, 2, 3, 4], cells, "classification", [1, 1, 0, 1])
    assert (data.target.categories, data.y.tolist()) == (names, [1, 0, 1])


@pytest.mark.parametrize(
    "make",
    [
        lambda cells, order: pd.Categorical(cells, order, ordered=True),
        lambda cells, order: pl.Series(cells, dtype=pl.Enum(order)),
    ],
)
def test_the_lowest_of_ordered_categories_is_the_reference(make):
    model = regress(make(["high", "low", "mid"], ["none", "low", "mid", "high"]), [9, 1, 4])
    assert model.terms == ["x=mid", "x=high"]
    assert [model.intercept, *model.coefficients] == pytest.approx([1, 3, 8])


def test_intervals_match_whether_or_not_a_missing_cell_turns_their_ends_into_floats():
    bins = [5, 10, 15]
    model = regress(pd.cut([6, 12, NAN], bins), [1, 2, 3])
    assert model.terms == ["x=(10, 15]", "x=(missing)"]
    for rows in (pd.cut([12, 6], bins), pd.cut([12, 6, NAN], bins), ["(10.0, 15.0]", "(5, 10]"]):
        assert model.predict(rows)[:2] == pytest.approx([2, 1])


def test_dates_durations_and_numbers_do_not_pass_for_each_other():
    dates, waits = pd.date_range("2024-01-01", periods=3), pd.to_timedelta([1, 2, 3], "h")
    for trained, given in [([2022, 2023, 2024], dates), (dates, waits), (waits, dates.tolist())]:
        with pytest.raises(ValueError, match="and the model was trained on"):
            regress(trained, [1, 2, 3]).predict(given)
    with pytest.warns(UserWarning, match="taken as minutes"):
        assert regress(waits, [1, 2, 3]).predict([240]) == pytest.approx([4])
    with pytest.raises(ValueError, match="must hold dates only"):
        regress(dates, [1, 2, 3]).predict(["2024-01-01"])
    assert regress(dates, [1, 2, 3]).predict([None]) == pytest.approx([2])


def test_integer_categories_are_matched_in_whatever_type_they_come():
    shops = pd.DataFrame({"shop": pd.Categorical([1, 1, 2, 2, 3, 3])})
    model = regress(shops, [5, 5, 50, 50, 7, 7])
    for rows in (shops[::2], [1, 2, 3], np.array([1.0, 2, 3]), pl.DataFrame({"Shop": [1, 2, 3]})):
        assert model.predict(rows) == pytest.approx([5, 50, 7])


def test_a_frames_columns_keep_their_own_types():
    columns = {"when": NOON, "count": [1, 2, 3], "open": [True, False, True], "city": list("aba")}
    index = pd.MultiIndex.from_frame(pd.DataFrame(columns))
    for frame in (pd.DataFrame(columns), pl.DataFrame(columns), index):
        data, _ = as_data(frame, [1, 2, 3], "regression")
        np.testing.assert_array_equal(data.X.T, [DAYS, [1, 2, 3], [1, 0, 1], [0, 1, 0]])


@pytest.mark.parametrize(
    "labels",
    [
        BIG,
        [2**63 + 1, 2**63 + 2, -1],
        [2**53, 2**53 + 1, 0.5],
        pl.Series(BIG, dtype=pl.Int128),
        pd.Categorical([2**60 + 1, 2**60 + 2]),
    ],
)
def test_huge_integer_labels_stay_distinct(labels):
    x = np.arange(len(labels))
    assert fit(x, labels, task="classification", model="tree").predict(x).tolist() == list(labels)


def test_huge_nullable_labels_stay_distinct_beside_a_missing_one():
    labels = pd.Series([2**60 + 1, 2**60 + 2, None], dtype="Int64")
    _, classes = as_data([1, 2, 3], labels, "classification", [1, 1, 0])
    assert (classes.tolist(), classes.dtype) == ([2**60 + 1, 2**60 + 2], np.int64)


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
def test_columns_are_matched_by_name_in_any_case_and_order(make):
    rows = make({"note": ["new"], "Pay": [2], " AGE": [35]})
    assert regress(PEOPLE, SPEND).predict(rows) == pytest.approx([235])


def test_names_that_differ_only_in_case_or_repeat_are_not_confused():
    model = regress(PEOPLE.set_axis(["a", "A"], axis=1), SPEND)
    assert model.predict(pd.DataFrame({"A": [2], "a": [35]})) == pytest.approx([235])
    twice = PEOPLE.set_axis(["a", "a"], axis=1)
    assert regress(twice, SPEND).predict(twice) == pytest.approx(SPEND.tolist())


@pytest.mark.parametrize(
    ("trained", "rows"),
    [
        (PEOPLE, pd.DataFrame({"years": [35], "pay": [2]})),
        (PEOPLE, [[35, 2]]),
        (PEOPLE.to_numpy(), pd.DataFrame({"age": [35], "pay": [2]})),
    ],
)
def test_matching_by_position_warns(trained, rows):
    with pytest.warns(UserWarning, match="by position") as caught:
        assert regress(trained, SPEND).predict(rows) == pytest.approx([235])
    assert caught[0].filename == __file__
    with pytest.warns(UserWarning, match="by position"):
        regress(trained, SPEND, validation=(rows, [235]))


def test_columns_that_never_had_names_need_no_warning():
    unnamed = pd.DataFrame(PEOPLE.to_numpy())
    assert regress(unnamed, SPEND).predict([[35, 2]]) == pytest.approx([235])
    assert regress(PEOPLE.to_numpy(), SPEND).predict(unnamed) == pytest.approx(SPEND.tolist())


@pytest.mark.parametrize("names", [["pay", "years"], ["pay"]])
def test_a_frame_that_lacks_a_column_and_cannot_go_by_position_is_refused(names):
    with pytest.raises(ValueError, match="lacks age"):
        regress(PEOPLE, SPEND).predict(pd.DataFrame({name: [1] for name in names}))


@pytest.mark.parametrize(
    "call",
    [
        lambda: regress(PEOPLE, SPEND.sort_values()),
        lambda: regress(PEOPLE, SPEND, sample_weight=SPEND[::-1]),
        lambda: regress(PEOPLE.to_numpy(), SPEND, sample_weight=SPEND[::-1]),
        lambda: regress(PEOPLE, SPEND, validation=(PEOPLE, SPEND[::-1])),
        lambda: next(train(PEOPLE, SPEND[::-1], task="regression")),
    ],
)
def test_indexes_in_different_orders_warn(call):
    with pytest.warns(UserWarning, match="different orders") as caught:
        assert "different orders" in call().warnings[0]
    assert caught[0].filename == __file__


def test_a_path_warns_of_indexes_too():
    with pytest.warns(UserWarning, match="different orders") as caught:
        coefficient_path(PEOPLE, SPEND[::-1], [1], task="regression")
    assert caught[0].filename == __file__


def test_indexes_that_agree_in_order_do_not_warn():
    assert not regress(PEOPLE[::-1], SPEND[::-1]).warnings
    assert not regress(PEOPLE[1:], SPEND[1:].reset_index(drop=True)).warnings


@pytest.mark.parametrize(
    ("X", "words"),
    [
        (pl.LazyFrame({"a": [1, 2]}), "Collect it"),
        (pl.DataFrame({"a": [[1], [2]]}), "column a must hold numbers"),
        (pd.DataFrame({"a": [1j, 2]}), "column a must hold numbers"),
        ([date(2024, 1, 1), 5], "must hold dates only"),
        (pd.DataFrame(), "X is empty"),
    ],
)
def test_a_frame_that_is_no_table_of_values_is_refused(X, words):
    with pytest.raises(ValueError, match=words):
        regress(X, [1, 2])


def test_arrays_import_no_frame_library():
    code = (
        "import sys; from fitscope.solvers.preprocessing.input_arrays import as_data;"
        "as_data([1, 2], [1, 2], 'regression'); print({'narwhals', 'pandas'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("labels", [[7, 8, 9], ["a", "b", "c"]])
def test_an_arrow_dictionary_is_categories_in_pandas_and_in_a_table(labels):
    pa = pytest.importorskip("pyarrow")
    shops = pa.array([*labels, None] * 2).dictionary_encode()
    table = pa.table({"shop": shops, "size": [0] * 4 + [1] * 4})
    y = [5, 1, 3, 0, 15, 11, 13, 10]
    for X in (table, table.to_pandas(types_mapper=pd.ArrowDtype)):
        model = regress(X, y)
        assert model.terms == [f"shop={labels[1]}", f"shop={labels[2]}", "shop=(missing)", "size"]
        np.testing.assert_allclose(model.predict(table.select(["size", "shop"])), y, atol=1e-12)


def test_a_column_may_be_called_column_names():
    assert regress(PEOPLE.add_prefix("column_").assign(column_names=1.0), SPEND).terms == [
        "column_age",
        "column_pay",
        "column_names",
    ]


@pytest.mark.parametrize(
    ("cells", "held"),
    [
        ([*range(29), "?"], r"numbers and the text '\?'"),
        (pd.Series([*map(str, range(29)), "?"]), r"numbers and the text '\?'"),
        (np.array([[i / 4, "a"] for i in range(30)]), "numbers as text"),
    ],
)
def test_measurements_that_are_read_as_categories_get_a_warning(cells, held):
    with pytest.warns(UserWarning, match=f"holds {held}, so it is read as 30 categories"):
        regress(cells, np.arange(30), regularizer="ridge")


@pytest.mark.parametrize(
    "cells",
    [
        [f"{i:05}" for i in range(30)],
        ["1", "2", "3+"] * 10,
        pd.Categorical([*map(str, range(29)), "?"]),
    ],
)
def test_codes_and_declared_categories_get_none(cells):
    assert len(regress(cells, np.arange(30), regularizer="ridge").terms) == len(set(cells))


@pytest.mark.parametrize(
    "make",
    [
        lambda cells: np.array(cells, object),
        lambda cells: pd.Series(cells, dtype=object),
        lambda cells: pd.Series(cells, dtype="string[python]"),
        lambda cells: pd.Series(cells, dtype="string[pyarrow]"),
        lambda cells: pd.Categorical(cells, ["unused", "c", "b", "a", "new"]),
        lambda cells: pl.Series(cells, dtype=pl.String),
        lambda cells: pl.Series(cells, dtype=pl.Categorical),
    ],
)
def test_only_the_rows_that_count_give_categories_and_new_rows_have_their_own_codes(make):
    model = regress(make(["b", "c", "a", "b"]), [2, 9, 1, 2], sample_weight=[1, 0, 1, 1])
    assert model.preprocessor.columns[0].categories == ("a", "b")
    assert model.predict(make([None, None])) == pytest.approx([2, 2])
    with pytest.warns(UserWarning, match="never saw, in 1 of 3 rows"):
        assert model.predict(make(["new", None, "a"])) == pytest.approx([2, 2, 1])


def test_equal_cells_with_different_names_are_different_categories():
    data, _ = as_data(np.array([1, True, "a", 1, None], object), range(5), "regression")
    assert data.columns[0].categories == ("1", "True", "a")
    np.testing.assert_array_equal(data.X[:, 0], [0, 1, 2, 0, NAN])


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.uint8, bool])
def test_a_frame_of_one_type_is_copied(dtype):
    cells = np.eye(3, 2, dtype=dtype)
    data, _ = as_data(pd.DataFrame(cells, copy=False), [1, 2, 3], "regression")
    cells[:] = 1
    np.testing.assert_array_equal(data.X, np.eye(3, 2))


def test_new_rows_whose_sum_overflows_are_not_taken_for_infinity():
    model = fit([[0, 0], [1, 1]], [0, 1], task="regression", model="tree")
    assert model.predict([[1e308, 1e308], [NAN, NAN]])[0] == 1
    with pytest.raises(ValueError, match="infinity"):
        model.predict([[np.inf, -np.inf]])


def test_a_multi_index_is_matched_by_its_names():
    frame = pd.DataFrame({"a": [0.0, 1, 2, 4], "b": [1.0, 0, 3, 1]})
    model = fit(pd.MultiIndex.from_frame(frame), frame.a - 2 * frame.b, task="regression")
    assert model.terms == ["a", "b"]
    swapped = pd.MultiIndex.from_frame(frame[["b", "a"]])
    np.testing.assert_allclose(model.predict(swapped), frame.a - 2 * frame.b)

"""The layouts of JSON, and its mistakes."""

import pandas as pd
import pytest
from support.tables import columns_of, load, read_for

from fitscope.solvers.common.errors import InputError


@pytest.mark.parametrize(
    "content",
    [
        '{"x": [1.5, null, 4], "y": [2, 5, 9]}',
        '```json\n// Sales\n{"x": [1.5, null, 4], "y": [2, 5, 9]}\n```\n',
        '[["x", "y"], [1.5, 2], [null, 5], [4, 9]]',
        '{"count": 3, "rows": [{"x": 1.5, "y": 2}, {"y": 5}, {"y": 9, "x": "4"}]}',
        '{"x": {"a": 1.5, "b": null, "c": 4}, "y": {"a": 2, "b": 5, "c": 9}}',
        '\ufeff{"x": 1.5, "y": 2}\r\n\r\n{"x": NaN, "y": 5}\r\n{"x": 4, "y": 9}',
        '{\n "x": 1.5, "y": 2\n}\n{\n "y": 5\n}\n{\n "x": 4, "y": 9\n}\n',
    ],
)
def test_layouts(read, content):
    assert columns_of(read(content)) == {"x": [1.5, None, 4], "y": [2, 5, 9]}


def test_a_number_is_not_read_by_another_column_s_decimal_comma(read):
    content = '[{"a": "1,5", "b": 1.234, "y": 1}, {"a": "2,5", "b": 2.345, "y": 3}]'
    assert columns_of(read(content))["b"] == [1.234, 2.345]


def test_inner_objects_and_long_whole_numbers(read):
    rows = [f'{{"at": {{"x": {n}}}, "k": 9000000000000000000{n % 2}, "y": {n}}}' for n in range(6)]
    found = columns_of(read("\n".join(rows)))
    assert found["at.x"] == [0, 1, 2, 3, 4, 5] and found["k"][1] == "90000000000000000001"


def test_one_record_can_be_predicted(read, written):
    source = read("x,y\n1,2\n3,5\n")
    assert read_for(source, written('{"x": 7}')).tolist() == [[7]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"x": 1}\n\n{"x": 2,}\n', "Line 3 is not valid JSON: .*comma"),
        ('[{"x": 1},\n{"x": 2}\n{"x": 3}]', "Line 3 is not valid JSON"),
        ('{"x": 1}\n7\n', "Line 2 is 7, and not a record"),
        ("[[1, 2], [3]]", "Row 2 is not a list of 2 cells"),
        ('{"x": [1, 2], "y": [3]}', "different lengths"),
        ('{"train": [{"x": 1}], "test": [{"x": 2}]}', "several tables: train, test"),
        ("[]", "no rows"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=range(8),
)
def test_mistakes(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_the_cars(public_data):
    path = public_data / "jobs" / "cars.json"
    source, expected = load(file=str(path)), pd.read_json(path)
    assert columns_of(source)["Origin"] == list(expected.Origin)
    assert pd.Series(columns_of(source)["Horsepower"]).equals(expected.Horsepower)


def test_milliseconds_to_predict_are_what_the_column_was_in_training(read, written):
    source = read("when,created_at,y\n2024-01-31 12:00,1706702400000,1\n2024-02-01,17,5.5\n")
    new = written('[{"when": 1706702400000, "created_at": 1706702400000}]')
    assert read_for(source, new).tolist() == source.data.X[:1].tolist()


def test_an_index_of_dates_is_dates_although_keys_are_strings(read):
    content = '{"y": {"1706659200000": 1.5, "1706745600000": 4}}'
    assert columns_of(read(content))["column_1"] == [45322, 45323]

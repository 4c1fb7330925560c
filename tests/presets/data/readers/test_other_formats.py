"""Text in a format that is no delimited table is refused by that format's name."""

import pandas as pd
import pytest
from support.tables import columns_of

from fitscope.solvers.common.errors import InputError

FRAME = pd.DataFrame({"x": [1.5, 2.5, 4.0], "y": [1, 0, 1]})


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (FRAME.to_json(), "JSON"),
        (FRAME.to_json(orient="records", indent=2), "JSON"),
        (FRAME.to_json(orient="records", lines=True), "JSON"),
        (FRAME.to_json(orient="values"), "JSON"),
        (FRAME.to_html(), "HTML"),
        ("+1 1:0.7 3:-1\n-1 2:1e-3\n", "libsvm"),
        ("1 1:1 3:1\n0 2:1 4:1\n1 1:1 4:1\n", "libsvm"),
        ("% Sparse\n@RELATION r\n@attribute x real\n@data\n{0 1, 2 'a b'}\n{1 2}\n", "ARFF"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_the_refusal_names_the_format(read, content, name):
    with pytest.raises(InputError, match=f"looks like {name}.*Save the table as CSV"):
        read(content)


def test_tables_that_only_resemble_them_are_read(read):
    assert columns_of(read("[x],[y]\n1,2\n3,5\n"))["[y]"] == [2, 5]
    assert columns_of(read("1 8:30 9:15\n2 7:00 8:10\n4 6:00 9:00\n"))["column_2"] == [
        510,
        420,
        360,
    ]
    scores = "1 2:1 1:0\n0 0:0 1:1\n" * 3
    assert columns_of(read(scores, separator="space"))["column_2"] == ["2:1", "0:0"] * 3

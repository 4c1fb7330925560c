"""ARFF files as Weka and OpenML write them."""

import pytest
from scipy.io import arff
from support.tables import columns_of, load, read_for, read_new_rows

from fitscope.solvers.common.data import Column
from fitscope.solvers.common.errors import InputError

HEADER = """% It's a comment, with @data in it
@RELATION 'a test'

@Attribute "net weight"\tREAL % in kg
@ATTRIBUTE note STRING
@attribute class{30, 70}
@DATA
"""


def test_dense_and_sparse_rows(read):
    rows = "1.234, 'it\\'s, 5%', 70 % why\n% a comment\n?,\"b\",30\n{1 'a b', 2 70}\n{0 2,1 b}\n"
    source = read(HEADER + rows, features=["net weight", "note"])
    assert columns_of(source) == {
        "net weight": [1.234, None, 0, 2],
        "note": ["it's, 5%", "b", "a b", "b"],
        "class": ["70", "30", "70", "30"],
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HEADER + "1,a,30\n2,70\n", "Line 9 has 2 cells, and the file declares 3"),
        (HEADER + "{3 1}\n", "Line 8: '3 1' is not an index below 3"),
        (HEADER + "1,a,30,{5}\n", "Line 8 ends in an instance weight"),
        (HEADER.replace("STRING", "relational"), "Line 5 declares"),
        (HEADER.replace("@DATA", ""), "no @data line"),
        (HEADER, "no rows"),
    ],
    ids=range(6),
)
def test_mistakes(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize("version", [1, 2])
def test_a_model_that_took_the_rows_for_delimited_text_still_reads_them(written, version):
    path = written("@relation r\n@attribute a real\n@attribute b real\n@data\n" + "1,2\n3,5\n" * 9)
    reading = {"columns": ["column_1", "column_2"], "target": "column_2", "version": version}
    assert read_new_rows(path, [Column("column_1")], reading)[:, 0].tolist() == [1, 3] * 9


@pytest.mark.parametrize("name", ["credit.g.arff", "letter.arff"])
def test_public_files_agree_with_scipy(public_data, name):
    path = public_data / "jobs" / name
    source, (rows, _) = load(file=str(path)), arff.loadarff(path)
    expected = {
        n: rows[n].astype(str if rows[n].dtype.kind == "S" else float) for n in rows.dtype.names
    }
    assert columns_of(source) == {n: cells.tolist() for n, cells in expected.items()}
    assert (read_for(source, path) == source.data.X).all()

"""Any table is read rightly or refused clearly."""

import csv
import io
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from support.tables import columns_of, load, read_new_rows

from fitscope.solvers.common.errors import InputError

NUMBERS = st.one_of(
    st.integers(-(10**7), 10**7).map(float),
    st.integers(-(10**7), 10**7).map(lambda cents: cents / 100),
    st.floats(allow_nan=False, allow_infinity=False),
)
LABELS = st.sampled_from(["red", "dark blue", "a,b", "c;d", 'say "hi"', "it's", "café", "=1+1"])
PIECES = [*",,,;\t\n\n\n\r\"'\\#.-%() \0é", "1", "25", "1,234", "e9", "NA", "x", "Total", "1/2/24"]


@contextmanager
def saved(content):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        path.write_bytes(content)
        yield str(path)


@st.composite
def tables(draw):
    rows = draw(st.integers(2, 12))
    kinds = draw(st.lists(st.sampled_from([NUMBERS, LABELS]), min_size=1, max_size=4))
    cells = [*(st.one_of(kind, kind, kind, st.none()) for kind in kinds), NUMBERS]
    names = [*("width", "größe", "net weight", "b")[: len(kinds)], "y"]
    columns = [draw(st.lists(cell, min_size=rows, max_size=rows)) for cell in cells]
    return dict(zip(names, columns, strict=True))


@settings(max_examples=300)
@given(
    tables(),
    st.sampled_from([",.", ";.", ";,", "\t.", "\t,", ",,", "|."]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["", "NA", "?"]),
    st.sampled_from([[], [["Monthly figures"], []]]),
)
def test_a_written_table_comes_back(table, marks, encoding, end, quoting, missing, title):
    def spelled(cell):
        if isinstance(cell, float):
            return repr(cell).removesuffix(".0").replace(".", marks[1])
        return missing if cell is None else cell

    stream = io.StringIO()
    rows = [map(spelled, row) for row in zip(*table.values(), strict=True)]
    writer = csv.writer(stream, delimiter=marks[0], lineterminator=end, quoting=quoting)
    writer.writerows([*title, table, *rows])
    with saved(stream.getvalue().encode(encoding)) as path:
        try:
            source = load(file=path, features=list(table)[:-1], task="regression")
        except InputError as error:
            assert "data.decimal" in str(error) or "data.separator" in str(error)
            return
        assert columns_of(source) == table
        again = read_new_rows(path, source.data.columns, source.reading)
    np.testing.assert_array_equal(again, source.data.X)


@settings(max_examples=400)
@given(
    st.sampled_from([b"", b"x,y\n1,2\n3,4\n", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\xff\xfe"]),
    st.one_of(st.binary(), st.lists(st.sampled_from(PIECES)).map("".join).map(str.encode)),
)
def test_anything_else_is_usable_or_refused(start, rest):
    with saved(start + rest) as path:
        with suppress(InputError):
            data = load(file=path).data
            assert data.X.shape == (len(data.y), len(data.columns)) and len(data.y)
            assert np.isfinite(data.y).all() and not np.isinf(data.X).any()
        with suppress(InputError):
            assert read_new_rows(path, load(name="line").data.columns).shape[1] == 1

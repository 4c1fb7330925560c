"""One table gives the same result in every format, and an unknown format is named."""

import bz2
import gzip
import io
import lzma
import pickle
import sqlite3
import subprocess
import sys
import tarfile
import zipfile
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from support.tables import columns_of, load, read_for

from fitscope.presets.data.readers.schema_matching import read_matching_rows
from fitscope.solvers.common.errors import InputError

RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "id": np.arange(100, 140),
        "weight": np.where(np.arange(40) == 3, np.nan, RANDOM.uniform(1, 9, 40).round(3)),
        "price": RANDOM.uniform(10, 99, 40).round(2),
        "town": ["Zürich", "St. John's, NL", None, "Bern"] * 10,
        "is new": [True, False, False, True, False] * 8,
        "sold": pd.date_range("2024-01-01", periods=40, freq="3D"),
        "update_date": pd.date_range("2023-05-01 09:30", periods=40, freq="7h"),
        "rooms": RANDOM.integers(1, 6, 40),
        "y": RANDOM.integers(0, 3, 40),
    }
)
CSV = FRAME.to_csv(index=False).encode()
TYPED = FRAME.astype({"weight": "float32", "town": "category", "rooms": "Int8"}).assign(
    price=[Decimal(f"{price:.2f}") for price in FRAME.price],
    sold=FRAME.sold.dt.date,
    update_date=FRAME.update_date.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"),
)


def saved(write):
    stream = io.BytesIO()
    write(stream)
    return stream.getvalue()


def zipped(stream):
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in ("README.txt", "__MACOSX/d/._t.csv", "d/.DS_Store", "d/t.names"):
            archive.writestr(name, "not a table")
        archive.writestr("d/t.csv", CSV)


def tarred(stream):
    with tarfile.open(fileobj=stream, mode="w:gz") as archive:
        for name, content in {"./._t": b"\0\5", "./t": FRAME.to_parquet()}.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))


def arrow_stream(stream):
    table = pa.Table.from_pandas(TYPED)
    with pa.ipc.new_stream(stream, table.schema) as writer:
        writer.write_table(table, max_chunksize=7)


def arff():
    kinds = {"town": '{Bern, Zürich, "St. John\'s, NL"}', "is new": "{True,False}"}
    kinds |= {"sold": "date dd/MM/yyyy", "update_date": 'DATE "yyyy-MM-dd HH:mm:ss"'}
    header = "".join(f"@attribute '{name}' {kinds.get(name, 'numeric')}\n" for name in FRAME)
    rows = FRAME.assign(sold=FRAME.sold.dt.strftime("%d/%m/%Y"))
    return f"@relation r\n{header}@data\n{rows.to_csv(index=False, header=False, na_rep='?')}"


FORMATS = {
    "gzip": lambda: gzip.compress(CSV),
    "bz2": lambda: bz2.compress(CSV),
    "xz": lambda: lzma.compress(CSV),
    "zip": lambda: saved(zipped),
    "tar.gz": lambda: saved(tarred),
    "xlsx": lambda: saved(lambda stream: FRAME.to_excel(stream, index=False)),
    "parquet": FRAME.to_parquet,
    "parquet with types": TYPED.to_parquet,
    "parquet with an index": FRAME.set_index("id").to_parquet,
    "parquet of polars": lambda: saved(pl.from_pandas(TYPED).write_parquet),
    "feather": lambda: saved(TYPED.to_feather),
    "arrow of polars": lambda: saved(pl.from_pandas(TYPED).write_ipc),
    "arrow stream": lambda: saved(arrow_stream),
    "json lines": lambda: FRAME.to_json(orient="records", lines=True, date_format="iso"),
    "json in utf-16": lambda: FRAME.to_json(date_format="iso", indent=2).encode("utf-16"),
    "json with epochs": lambda: FRAME.to_json(orient="records", date_format="epoch"),
    **{
        f"json {orient}": lambda orient=orient: FRAME.to_json(orient=orient, date_format="iso")
        for orient in ("records", "columns", "index", "split")
    },
    "json table": lambda: FRAME.to_json(orient="table", index=False),
    "arff": arff,
}


@pytest.mark.filterwarnings("ignore:.*epoch")
@pytest.mark.parametrize("name", FORMATS)
def test_one_table_gives_the_same_result_in_every_format(written, name):
    plain, other = written(CSV), written(FORMATS[name]())
    expected, source = load(file=plain), load(file=other)
    assert source.columns == expected.columns
    assert (source.data.task, source.ignored) == (expected.data.task, expected.ignored)
    assert source.data.columns == expected.data.columns and not source.warnings
    assert columns_of(source) == columns_of(expected)
    for trained, path in ((expected, other), (source, plain), (source, other)):
        np.testing.assert_array_equal(read_for(trained, path), expected.data.X)


def test_a_data_frame_is_matched_as_its_file_is(read):
    source = read(CSV)
    found = read_matching_rows(
        pl.from_pandas(TYPED), source.data.columns, source.reading, pytest.fail, ["id"]
    )
    np.testing.assert_array_equal(found.X, source.data.X)
    assert found.texts["id"] == [str(number) for number in FRAME.id]


@pytest.mark.parametrize("name", ["zip", "parquet", "json lines"])
def test_a_pipe_is_recognised_too(read, monkeypatch, name):
    content = FORMATS[name]()
    content = content.encode() if isinstance(content, str) else content
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert columns_of(load(file="-")) == columns_of(read(CSV))


@pytest.mark.parametrize("name", ["gzip", "zip", "tar.gz", "parquet", "feather", "json records"])
def test_half_a_file_is_refused(read, name):
    content = FORMATS[name]()
    with pytest.raises(InputError, match=r"damaged or incomplete|not valid JSON"):
        read(content[: len(content) // 2])


def database():
    connection = sqlite3.connect(":memory:")
    connection.execute("create table t (x)")
    return connection.serialize()


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (FRAME.to_html, "HTML"),
        (lambda: b"%PDF-1.4\n1 0 obj\n", "PDF"),
        (lambda: pickle.dumps(FRAME), "pickle"),
        (lambda: saved(lambda stream: np.save(stream, np.eye(3))), "NumPy"),
        (lambda: gzip.compress(b"RDX3\nX\n\0\0\0\3"), "R data"),
        (lambda: saved(FRAME[["price"]].to_stata), "Stata"),
        (database, "SQLite"),
        (lambda: b"7z\xbc\xaf'\x1c\0\4" + bytes(range(256)), "7-Zip"),
    ],
)
def test_the_refusal_names_the_format(read, content, name):
    with pytest.raises(InputError, match=f"looks like .*{name}.*Save the table as CSV"):
        read(content())


def test_tables_that_only_resemble_other_formats_are_read(read):
    for name in ("[x]", "{x}", "PAR1", "BZh1", "ORC"):
        assert columns_of(read(f"{name},y\n1,2\n3,5\n"))[name] == [1, 3]
    times = read("1 8:30 9:15\n2 7:00 8:10\n4 6:00 9:00\n")
    assert columns_of(times)["column_2"] == [510, 420, 360]
    scores = "1 2:1 1:0\n0 0:0 1:1\n" * 3
    assert columns_of(read(scores, separator="space"))["column_2"] == ["2:1", "0:0"] * 3


def test_a_small_text_file_needs_no_polars(written):
    code = (
        "import sys; from fitscope.presets.data.loading import load_data, read_data_section; "
        "load_data(read_data_section({'file': sys.argv[1]}), 0); "
        "sys.exit('polars' in sys.modules or 'pyarrow' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, written(CSV)], check=True)

"""A file that is read in chunks gives what it gives when read whole."""

import gzip
import io

import numpy as np
import pandas as pd
import pytest
from support.tables import load

from fitscope.presets.data.loading import read_data_section
from fitscope.presets.data.readers import limits
from fitscope.presets.data.readers.chunks import matching_chunks, read_first_rows
from fitscope.presets.data.readers.schema_matching import read_matching_rows
from fitscope.solvers.common.errors import InputError

ROWS = np.arange(300)
FRAME = pd.DataFrame(
    {
        "id": [f"{row:05}" for row in ROWS],
        "x": np.where((ROWS > 100) & (ROWS < 220), np.nan, ROWS / 8),
        "town": ["Bern", "Oslo", '12" Road'] * 100,
        "y": ROWS % 2,
    }
)


def feather():
    FRAME.to_feather(stream := io.BytesIO(), chunksize=70)
    return stream.getvalue()


FORMATS = {
    "csv": lambda: (
        f"Sales\n\n{FRAME.to_csv(index=False, sep=';', decimal=',')}\nSource: a survey\n"
    ),
    "gzip": lambda: gzip.compress(FRAME.to_csv(index=False, header=False).encode()),
    "parquet": lambda: FRAME.to_parquet(row_group_size=70),
    "arrow": feather,
    "json lines": lambda: "".join(f"{row.dropna().to_json()}\n" for _, row in FRAME.iterrows()),
}


@pytest.mark.parametrize("name", FORMATS)
def test_chunks_add_up_to_the_table_even_past_the_limits(written, small_blocks, monkeypatch, name):
    path = written(FORMATS[name]())
    source = load(file=path)
    columns, key = [*source.data.columns, source.data.target], source.columns[0].name
    whole = read_matching_rows(path, columns, source.reading, print, [key])
    small_blocks()
    for unit in ("bytes", "rows", "cells"):
        monkeypatch.setitem(limits.LIMITS, unit, 100)

    chunks = list(matching_chunks(path, columns, source.reading, [key], max_cells=160))
    assert len(chunks) > 5 and all(chunk.X.size <= 160 for chunk in chunks)
    np.testing.assert_array_equal(np.vstack([chunk.X for chunk in chunks]), whole.X)
    assert [line for chunk in chunks for line in chunk.lines] == list(whole.lines)
    assert [cell for chunk in chunks for cell in chunk.texts[key]] == list(FRAME.id)

    first = read_first_rows(path, read_data_section({"file": path}), 200)
    assert [column.kind for column in first.columns] == [c.kind for c in source.columns]
    assert first.columns[0].text() == list(FRAME.id[:50])


def test_a_late_mistake_is_reported_with_its_line(read, written, small_blocks):
    rows = "1.5,2\n3.5,5\n" * 300
    source = read(f"x,y\n{rows}")
    small_blocks()
    path = written(f"x,y\n{rows}\nmany,2\n{rows}")
    with pytest.raises(InputError, match=r"csv: Line 603, column x: 'many' is not a number"):
        list(matching_chunks(path, source.data.columns, source.reading, max_cells=100))


@pytest.mark.parametrize("content", ['[{"x": 1, "y": 2}]', "1 1:0.5 2:1\n0 1:2\n", "PK\3\4"])
def test_other_formats_cannot_be_streamed(written, content):
    path = written(content)
    with pytest.raises(InputError, match=r"data\.stream reads delimited text"):
        read_first_rows(path, read_data_section({"file": path}), 100)

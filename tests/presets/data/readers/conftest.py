from itertools import count

import pytest
from support.tables import load

from fitscope.presets.data.readers import csv_reader, text


@pytest.fixture
def written(tmp_path):
    """The path of a new file with this content."""
    numbers = count()

    def write(content):
        path = tmp_path / f"{next(numbers)}.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return str(path)

    return write


@pytest.fixture
def read(written):
    return lambda content, **keys: load(file=written(content), **keys)


@pytest.fixture
def read_column(read):
    """Read these cells as a column, beside a second feature and a target."""

    def source_for(cells, name="x", **keys):
        rows = (f"{cell}\t{row % 5}\t{row * row + 10}\n" for row, cell in enumerate(cells))
        return read(f"{name}\tother\ty\n" + "".join(rows), **keys)

    return source_for


@pytest.fixture
def small_blocks(monkeypatch):
    """Call it to have a small file read as a large one is: by polars, in many blocks."""

    def switch_on():
        monkeypatch.setattr(csv_reader, "LARGE_BYTES", 0)
        monkeypatch.setattr(csv_reader, "_PARTS", 3)
        monkeypatch.setattr(text, "BLOCK_BYTES", 1500)

    return switch_on

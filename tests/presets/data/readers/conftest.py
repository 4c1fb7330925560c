from itertools import count

import pytest
from support.tables import load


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

"""Archives: which file is the table, and the limits on what is unpacked."""

import gzip
import io
import tracemalloc
import zipfile

import pytest
from support.tables import columns_of

from fitscope.presets.data.readers import content, limits
from fitscope.solvers.common.errors import InputError


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return stream.getvalue()


def test_one_of_several_tables_can_be_chosen(read):
    archive = zipped({"d/train.csv": "x,y\n1,2\n3,5\n", "d/test.csv": "x,y\n7,2\n8,5\n"})
    with pytest.raises(InputError, match=r"d/train.csv, d/test.csv. Choose one with data.member"):
        read(archive)
    assert columns_of(read(archive, member="test.csv"))["x"] == [7, 8]
    with pytest.raises(InputError, match=r"Did you mean 'd/train.csv'"):
        read(archive, member="d/trian.csv")


def test_an_archive_without_a_table(read):
    with pytest.raises(InputError, match=r"holds no table: it has only README.md"):
        read(zipped({"README.md": "Soon."}))


@pytest.mark.parametrize("pack", [gzip.compress, lambda text: zipped({"t.csv": text})])
def test_the_limit_applies_to_unpacked_bytes_and_they_are_not_kept(read, monkeypatch, pack):
    packed = pack(b"1,2\n" * 5_000_000)
    monkeypatch.setitem(limits.LIMITS, "bytes", 19_000_000)
    monkeypatch.setattr(content, "_MAX_KEPT_BYTES", 1000)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="limit of 19,000,000 bytes"):
            read(packed)
        assert tracemalloc.get_traced_memory()[1] < 8_000_000
    finally:
        tracemalloc.stop()


def test_a_table_too_large_to_keep_is_unpacked_again(read, monkeypatch):
    monkeypatch.setattr(content, "_MAX_KEPT_BYTES", 5)
    assert columns_of(read(gzip.compress(b"x,y\n1,2\n3,5\n")))["x"] == [1, 3]


@pytest.mark.parametrize(
    "names",
    [
        ["d\\a.csv", "d\\Thumbs.db", "d\\README.txt"],
        ["out/part-00000.csv", "out/_committed_42", "out/_SUCCESS"],
        ["license_plates.csv", "LICENSE-MIT.txt"],
        ["../a.csv"],
    ],
)
def test_the_table_is_found_among_what_systems_add(read, names):
    files = dict.fromkeys(names, "other") | {names[0]: "x,y\n1,2\n3,5\n"}
    assert columns_of(read(zipped(files)))["x"] == [1, 3]

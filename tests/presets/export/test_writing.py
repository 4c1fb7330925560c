import os

import pytest

from fitscope.presets.export.csv_text import csv_text
from fitscope.presets.export.writing import check_writable, write_atomically
from fitscope.solvers.common.errors import InputError


def test_a_file_is_overwritten_only_when_asked(tmp_path):
    path = tmp_path / "new" / "a.txt"
    write_atomically(path, "é")
    with pytest.raises(InputError, match="already exists"):
        write_atomically(path, "second")
    assert path.read_bytes() == "é".encode()
    path.chmod(0o600)
    write_atomically(path, b"third", force=True)
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("third", 0o600)


def test_a_failed_write_keeps_the_old_file_and_leaves_no_temporary(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "a.txt"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        write_atomically(path, "new", force=True)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("a.txt", "old")]


@pytest.mark.parametrize("name", ["file/below.txt", "folder", "pipe", "x" * 300])
def test_an_unwritable_place_is_found_without_writing(tmp_path, name):
    (tmp_path / "file").touch()
    (tmp_path / "folder").mkdir()
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="Cannot write"):
        check_writable(tmp_path / name, force=True)


def test_csv_keeps_numbers_exact_and_text_inert():
    cells = ["=1+1", " @SUM(A1)", "-2+3", "-1", "a,b", "\x1b[31m", 0.1 + 0.2, float("nan")]
    assert csv_text({"+name": cells}).splitlines() == [
        *("'+name", "'=1+1", "' @SUM(A1)", "'-2+3", "-1", '"a,b"', "\\x1b[31m"),
        *("0.30000000000000004", '""'),
    ]

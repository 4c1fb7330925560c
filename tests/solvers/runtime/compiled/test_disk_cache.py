import os
import resource
import runpy
from contextlib import contextmanager

import pytest

from fitscope.solvers import warmup
from fitscope.solvers.runtime.cache import cache_log
from fitscope.solvers.testing.cases import Combination

SOURCE = """
from fitscope.solvers.runtime.compiled import kernel

@kernel
def triple(x):
    return 3 * x
"""


def flip_a_bit(content):
    """In a data file this lands in the machine code, where unpickling notices nothing."""
    at = content.find(b"ELF") + 80
    return content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]


DAMAGE = {
    "empty": lambda content: b"",
    "cut": lambda content: content[: len(content) // 2],
    "zeros": lambda content: bytes(len(content)),
    "one bit": flip_a_bit,
}


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FITSCOPE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(cache_log, "files", set())
    monkeypatch.setattr(cache_log, "write_error", None)
    return tmp_path / "cache"


@pytest.fixture
def compiles(tmp_path, cache):
    """Calls a kernel as a new process would, and tells whether it had to be compiled."""
    (tmp_path / "tiny.py").write_text(SOURCE)

    def call(x=2):
        triple = runpy.run_path(str(tmp_path / "tiny.py"), run_name=__name__)["triple"]
        assert triple(x) == 3 * x
        return bool(triple.stats.cache_misses)

    return call


@pytest.fixture
def warms_up(compiles, monkeypatch):
    """Warms up the tiny kernel alone, and tells whether there was work to do."""
    calls = []
    monkeypatch.setattr(warmup, "_trials", lambda: [(Combination("knn", "auto", "none", 2), None)])
    monkeypatch.setattr(warmup, "_exercise", lambda *_: calls.extend([compiles(2), compiles(0.5)]))

    def call():
        calls.clear()
        assert warmup.warm_up() == []
        return bool(calls)

    return call


@contextmanager
def file_size_limit(n_bytes):
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (n_bytes, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_a_damaged_file_is_compiled_again_and_replaced(cache, compiles, pattern, damage):
    assert compiles()
    (path,) = cache.rglob(pattern)
    path.write_bytes(DAMAGE[damage](path.read_bytes()))
    assert compiles()
    assert not compiles()


def test_a_failed_write_never_leaves_the_index_naming_another_signatures_code(cache, compiles):
    compiles(2)
    (index,) = cache.rglob("*.nbi")
    index.unlink()
    with file_size_limit(4096):  # room for the index, but not for the code
        assert compiles(0.5)
    assert sorted(path.suffix for path in index.parent.iterdir()) == [".nbc", ".nbi"]
    assert compiles(0.5)
    assert not compiles(0.5)


def test_a_kernel_runs_where_no_folder_can_be_made(cache, compiles):
    cache.touch()
    assert compiles() and compiles()


def test_a_read_only_cache_is_still_read(compiles, monkeypatch):
    def refuse(*_, **__):
        raise OSError(30, "Read-only file system")

    compiles(2)
    for name in ("mkdir", "open", "replace"):  # permissions would not stop root
        monkeypatch.setattr(os, name, refuse)
    assert not compiles(2)
    assert compiles(0.5) and compiles(0.5)


@pytest.mark.parametrize("pattern", ["*.nbi", "*.2.nbc", "warm-*"])
def test_warming_up_notices_a_damaged_file(cache, compiles, warms_up, pattern):
    assert warms_up() and not warms_up()
    (path,) = cache.rglob(pattern)
    path.write_bytes(DAMAGE["cut"](path.read_bytes()))
    compiles(2)  # which makes a damaged index whole, but without the other signature
    assert warms_up() and not warms_up()
    assert not compiles(0.5)


def test_warming_up_raises_if_kernels_cannot_be_saved(warms_up):
    with file_size_limit(4096), pytest.raises(OSError, match="too large"):
        warms_up()
    assert warms_up()

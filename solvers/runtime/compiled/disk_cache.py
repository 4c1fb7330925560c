"""Numba's disk cache, changed so that a damaged file is a miss and a failed write is no error.

Numba raises on both, and runs damaged machine code if it still unpickles. It has no public way to
change that, so these classes extend those of `numba.core.caching`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO

from numba.core import caching

from ..cache import cache_log, checksum, verified_checksum
from ..clock import compiling

# The locator that follows `numba.config.CACHE_DIR`. Its name differs between versions.
_CacheDirLocator: Any = caching.CacheImpl._locator_classes[0]


class _Locator(_CacheDirLocator):  # type: ignore[misc]
    def ensure_cache_path(self) -> None:
        """Accept any folder, since a read-only one can still be read."""


class _Implementation(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Locator,)


class _CheckedFiles(caching.IndexDataCacheFile):  # type: ignore[misc]
    """A kernel's index and data files. Each ends with a checksum, which pickle ignores."""

    def save(self, key: Any, data: Any) -> None:
        try:
            super().save(key, (key, data))
        except OSError as error:
            cache_log.write_error = error

    def load(self, key: Any) -> Any:
        # After a failed write, or two at once, the index may name another signature's file.
        saved_key, data = super().load(key) or (None, None)
        if saved_key != key:
            compiling.missed_cache = True
            return None
        return data

    def _load_index(self) -> Any:
        return super()._load_index() if _is_usable(self._index_path) else {}

    def _load_data(self, name: str) -> Any:
        return super()._load_data(name) if _is_usable(self._data_path(name)) else None

    @contextmanager
    def _open_for_write(self, filepath: str) -> Iterator[BinaryIO]:
        buffer = BytesIO()
        yield buffer
        content, path = buffer.getvalue(), Path(filepath)
        path.parent.mkdir(parents=True, exist_ok=True)
        with super()._open_for_write(filepath) as stream:
            stream.write(content + checksum(content))
        cache_log.files.add(path)


class KernelCache(caching.FunctionCache):  # type: ignore[misc]
    """The cache of one kernel, in the folder that `numba.config.CACHE_DIR` names now."""

    _impl_class = _Implementation

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)


def _is_usable(filepath: str) -> bool:
    if verified_checksum(path := Path(filepath)) is None:
        return False
    cache_log.files.add(path)
    return True

"""Read the bytes of a file or a pipe. A pipe can be read only once, so its bytes are cached."""

import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import TextIO

from fitscope.solvers.common.errors import InputError

from ..names import clean_text
from ..paths import expand_home
from .limits import LIMITS, check_size

STANDARD_INPUT = "-"


def file_title(path: str) -> str:
    return "standard input" if path == STANDARD_INPUT else clean_text(Path(path).name) or repr(path)


@contextmanager
def errors_naming_file(path: str) -> Iterator[None]:
    """Turn any InputError or OSError in the block into an InputError that names the file."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{file_title(path)}: {error}") from None
    except OSError as error:
        raise InputError(
            f"Cannot read {clean_text(path)}: {error.strerror}. Check the path."
        ) from None


def file_version(path: str, is_limited: bool = True) -> object:
    """Return a value that changes when the file does, or None for a pipe."""
    if path == STANDARD_INPUT:
        return None
    if "\0" in path:
        raise InputError("No file has such a name. Check the path.")
    status = expand_home(path).stat()
    if not stat.S_ISREG(status.st_mode):
        return None
    check_size(bytes=status.st_size if is_limited else 0)
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns


def read_bytes(path: str) -> bytes:
    if file_version(path) is not None:
        return expand_home(path).read_bytes()
    content = _piped(path, sys.stdin)
    check_size(bytes=len(content))
    return content


@lru_cache(maxsize=2)
def _piped(path: str, stdin: TextIO | None) -> bytes:
    if path != STANDARD_INPUT:
        with expand_home(path).open("rb") as stream:
            return stream.read(LIMITS["bytes"] + 1)
    if stdin is None or stdin.isatty():
        raise InputError("Nothing is piped in. Pipe a table, or name a file.")
    content: bytes = stdin.buffer.read(LIMITS["bytes"] + 1)
    return content

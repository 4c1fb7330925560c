"""Where compiled kernels are kept, and the checksum that ends each of their files."""

import os
import zlib
from dataclasses import dataclass, field
from pathlib import Path

from platformdirs import user_cache_path

CHECKSUM_BYTES = 4


@dataclass
class CacheLog:
    """What this process has done with the cache."""

    files: set[Path] = field(default_factory=set)
    """Those from which it loaded a kernel, or to which it saved one."""
    write_error: OSError | None = None
    """The last failure to save a kernel."""


cache_log = CacheLog()


def cache_root() -> Path:
    """The user's cache folder, so that a read-only install can cache too."""
    return Path(os.environ.get("FITSCOPE_CACHE") or user_cache_path("fitscope"))


def checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(CHECKSUM_BYTES)


def verified_checksum(path: Path) -> bytes | None:
    """The checksum that ends a file, or None if the file is missing, unreadable or damaged."""
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    content, ending = stored[:-CHECKSUM_BYTES], stored[-CHECKSUM_BYTES:]
    return ending if content and checksum(content) == ending else None

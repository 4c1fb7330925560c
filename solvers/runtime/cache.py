"""Where compiled kernels are kept."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_root() -> Path:
    """The user's cache folder, so that a read-only install can cache too."""
    return Path(os.environ.get("FITSCOPE_CACHE") or user_cache_path("fitscope"))

"""Paths as users write them."""

import os
from pathlib import Path


def expand_home(name: str) -> Path:
    """Return the path with a leading ~ replaced by the home folder."""
    return Path(os.path.expanduser(name))  # noqa: PTH111, as Path's raises for an unknown user

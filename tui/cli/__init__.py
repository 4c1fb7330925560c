"""The command line. Each command imports what it needs as it runs, so that --help is instant."""

from .entry_point import main

__all__ = ["main"]

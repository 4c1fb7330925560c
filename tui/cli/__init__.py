"""The command line. Each command imports what it needs as it runs, so that --help is instant."""

from .commands import main

__all__ = ["main"]

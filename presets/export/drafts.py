"""The hidden files that are written first and then renamed. None outlives the process."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

# The last four come from time limits and from batch schedulers.
_FATAL_NAMES = ("SIGTERM", "SIGHUP", "SIGQUIT", "SIGXCPU", "SIGALRM", "SIGUSR1", "SIGUSR2")
_FATAL_SIGNALS = [each for each in signal.Signals if each.name in _FATAL_NAMES]

_drafts: set[Path] = set()


@contextmanager
def draft_of(target: Path) -> Iterator[Path]:
    """Give an unused name beside `target`, and remove that file at the end or on a fatal signal.

    A signal that the program ignores or handles itself is left alone.
    """
    draft = target.with_name(f".fitscope-{os.urandom(8).hex()}")
    can_handle = threading.current_thread() is threading.main_thread()
    handled = [s for s in _FATAL_SIGNALS if can_handle and signal.getsignal(s) == signal.SIG_DFL]
    try:
        _drafts.add(draft)
        for number in handled:
            signal.signal(number, _remove_drafts_and_die)
        yield draft
    finally:
        with suppress(OSError):
            draft.unlink()
        _drafts.discard(draft)
        for number in handled:
            signal.signal(number, signal.SIG_DFL)


def remove_drafts() -> None:
    """Remove the files being written. Call it before ending the process without unwinding."""
    for draft in list(_drafts):
        with suppress(OSError):
            draft.unlink()


def _remove_drafts_and_die(number: int, _: object) -> None:
    remove_drafts()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    raise SystemExit(128 + number)  # the first process of a container survives its own signal

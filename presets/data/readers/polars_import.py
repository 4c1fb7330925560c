"""Import polars, held to FITSCOPE_THREADS. Only large text files and typed formats need it."""

import os
import signal
from contextlib import suppress

from fitscope.solvers.runtime.threads import thread_count

if "FITSCOPE_THREADS" in os.environ:
    os.environ.setdefault("POLARS_MAX_THREADS", str(thread_count()))

import polars as pl

# polars installs a handler of its own, under which Ctrl-C no longer ends a wait for a pipe or lock.
with suppress(ValueError, TypeError):  # only the main thread may set one
    signal.signal(signal.SIGINT, signal.getsignal(signal.SIGINT))

__all__ = ["pl"]

"""Import polars, held to FITSCOPE_THREADS. Only large text files and typed formats need it."""

import ctypes
import os
import signal
import sys
from contextlib import suppress

from fitscope.solvers.runtime.threads import thread_count

if "FITSCOPE_THREADS" in os.environ:
    os.environ.setdefault("POLARS_MAX_THREADS", str(thread_count()))
if sys.platform == "linux":
    import resource

    # glibc reserves 64 MB of addresses for each of polars' threads, which `ulimit -v` counts.
    if resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY:
        with suppress(AttributeError):
            ctypes.CDLL(None).mallopt(-8, 1)  # M_ARENA_MAX

import polars as pl

# polars installs a handler of its own, under which Ctrl-C no longer ends a wait for a pipe or lock.
with suppress(ValueError, TypeError):  # only the main thread may set one
    signal.signal(signal.SIGINT, signal.getsignal(signal.SIGINT))

__all__ = ["pl"]

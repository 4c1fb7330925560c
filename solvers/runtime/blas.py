"""BLAS is held to one thread while fitscope works.

Its threads spin while they wait for each other, so two programs that use them at once both run
several times more slowly. Large products go to fitscope's own pool instead, whose threads sleep.
"""

import sys
import threading
from contextlib import ContextDecorator
from functools import cache
from typing import Any

ThreadCounts = dict[Any, int]
"""The number of threads to give back to each library."""


class _ThreadState(threading.local):
    def __init__(self) -> None:
        self.depth = 0
        self.limited: list[Any] = []
        self.usual: ThreadCounts = {}


class _SingleThreadedBlas(ContextDecorator):
    """A context that limits every loaded BLAS to one thread, and then restores its setting.

    Most builds have one setting for the process, which the last thread to leave restores.
    """

    def __init__(self) -> None:
        self._lock, self._thread = threading.Lock(), _ThreadState()
        self._n_threads_inside = 0
        self._usual: ThreadCounts = {}

    def __enter__(self) -> None:
        thread, libraries = self._thread, _blas_libraries("scipy.linalg" in sys.modules)
        if not thread.depth or thread.limited is not libraries:
            with self._lock:
                for library in libraries:
                    if (count := library.num_threads or 1) > 1:
                        (thread.usual if _is_per_thread(library) else self._usual)[library] = count
                        _set_threads(library, 1)
                self._n_threads_inside += not thread.depth
            thread.limited = libraries
        thread.depth += 1

    def __exit__(self, *_: object) -> None:
        thread = self._thread
        thread.depth -= 1
        if not thread.depth:
            with self._lock:
                self._n_threads_inside -= 1
                _restore(thread.usual)
                if not self._n_threads_inside:
                    _restore(self._usual)


single_threaded_blas = _SingleThreadedBlas()


def _is_per_thread(library: Any) -> bool:
    """Whether threadpoolctl may set this library's limit for the calling thread alone."""
    return library.internal_api == "mkl" or getattr(library, "threading_layer", "") == "openmp"


def _restore(usual: ThreadCounts) -> None:
    while usual:
        _set_threads(*usual.popitem())


def _set_threads(library: Any, count: int) -> None:
    # From version 3.8, threadpoolctl ignores every thread but the first that set a limit.
    release = getattr(library, "clear_controlling_thread", lambda force: None)
    release(force=True)
    library.set_num_threads(count)
    release(force=True)


@cache
def _blas_libraries(scipy_is_loaded: bool) -> list[Any]:
    """SciPy brings its own BLAS, so the search is repeated once that has been imported."""
    from threadpoolctl import ThreadpoolController

    return list(ThreadpoolController().select(user_api="blas").lib_controllers)

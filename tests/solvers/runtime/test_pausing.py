import threading
from concurrent.futures import CancelledError

import pytest

from fitscope.solvers.runtime import pausing
from fitscope.solvers.runtime.pausing import checkpoint, finish, in_background
from fitscope.solvers.runtime.threads import in_parallel

LONG = 10 * pausing.SLICE_OPERATIONS


def test_only_a_long_call_leaves_this_thread():
    assert finish(in_background(threading.current_thread, 1)) is threading.current_thread()
    assert finish(in_background(threading.current_thread, LONG)) is not threading.current_thread()


def test_an_error_in_the_background_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        finish(in_background(lambda: 1 / 0, LONG))


@pytest.mark.parametrize("next_part", [checkpoint, lambda: in_parallel(print, range(4))])
def test_dropped_work_ends_at_its_next_checkpoint(next_part):
    dropped, ended = threading.Event(), threading.Event()

    def call():
        dropped.wait()
        try:
            next_part()
        except CancelledError:
            ended.set()

    work = in_background(call, LONG)
    next(work)
    assert pausing.background_is_busy()
    work.close()
    dropped.set()
    assert ended.wait(60)

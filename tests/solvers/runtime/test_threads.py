import threading
import weakref

import numpy as np
import pytest

from fitscope.solvers.runtime.threads import balanced_block, in_parallel


@pytest.fixture(autouse=True)
def three_threads(monkeypatch):
    monkeypatch.setenv("FITSCOPE_THREADS", "3")


def test_results_keep_their_order_and_nested_work_stays_on_its_thread():
    def work(item):
        return item, set(in_parallel(lambda _: threading.get_ident(), range(5)))

    items, threads = zip(*in_parallel(work, range(200)), strict=True)
    assert items == tuple(range(200))
    assert {len(used) for used in threads} == {1}


@pytest.mark.parametrize("failing", range(3))
def test_items_run_at_once_and_a_failure_on_any_thread_is_raised(failing):
    together = threading.Barrier(3, timeout=30)

    def work(item):
        together.wait()
        return 1 / (item - failing)

    with pytest.raises(ZeroDivisionError):
        in_parallel(work, range(3))


def test_a_caller_does_not_wait_for_helpers_that_are_busy_with_other_work():
    started, finished = threading.Barrier(4, timeout=30), threading.Event()

    def occupy(_):
        started.wait()
        finished.wait(30)

    other = threading.Thread(target=in_parallel, args=(occupy, range(3)))
    other.start()
    started.wait()
    assert set(in_parallel(lambda _: threading.get_ident(), range(9))) == {threading.get_ident()}
    rows = np.zeros(3)
    in_parallel(rows.view, [float, int])
    rows = weakref.ref(rows)
    assert rows() is None  # the helpers' jobs are still queued, but hold nothing
    assert other.is_alive()
    finished.set()
    other.join()


@pytest.mark.parametrize(
    ("n_rows", "most", "block"),
    [(0, 8, 8), (8, 8, 8), (9, 8, 5), (17, 8, 5), (32, 8, 8), (3, 1, 1)],
)
def test_blocks_are_balanced(n_rows, most, block):
    assert balanced_block(n_rows, most) == block

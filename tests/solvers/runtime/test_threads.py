import threading

import pytest

from fitscope.solvers.runtime.threads import in_parallel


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

from concurrent.futures import ThreadPoolExecutor

from fitscope.solvers.runtime.clock import CompileTimer


def test_the_clock_stops_while_another_thread_compiles_and_never_goes_back():
    timer = CompileTimer()
    with ThreadPoolExecutor(1) as other:
        before = timer.now()
        other.submit(timer.__enter__).result()
        during = timer.now()
        assert other.submit(timer.now).result() == timer.now() == during
        other.submit(timer.__exit__).result()
    assert before <= during <= timer.now()

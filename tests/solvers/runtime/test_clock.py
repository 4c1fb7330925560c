from concurrent.futures import ThreadPoolExecutor

from fitscope.solvers.runtime import clock
from fitscope.solvers.runtime.clock import CompileTimer, ProcessClock


def test_the_clock_stops_while_another_thread_compiles_and_never_goes_back():
    timer = CompileTimer()
    with ThreadPoolExecutor(1) as other:
        before = timer.now()
        other.submit(timer.__enter__).result()
        during = timer.now()
        assert other.submit(timer.now).result() == timer.now() == during
        other.submit(timer.__exit__).result()
    assert before <= during <= timer.now()


def test_suspended_time_is_neither_the_solver_s_nor_the_compiler_s(monkeypatch):
    now, process, timer = [10.0], ProcessClock(), CompileTimer()
    monkeypatch.setattr(clock, "perf_counter", lambda: now[0])
    monkeypatch.setattr(clock, "process_clock", process)
    with timer:
        now[0] += 1
        process.suspend()
        now[0] += 100
        assert process.now() == 11
        process.resume()
    now[0] += 2
    process.resume()  # one too many
    assert (process.now(), timer.seconds, timer.now()) == (13, 1, 12)

"""Executors, cancelling and Ctrl-C."""

import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import pytest
from support.studies import studied

from fitscope.presets.experiment import Experiment
from fitscope.presets.studies import KINDS, plan
from fitscope.solvers.studies.execution import gather, reports

SMALL = {"data.name": "sine", "data.rows": 40, "optimizer.name": "sgd", "stop.max_steps": 5}
SMALL |= {"study.repeats": 4, "study.folds": 3}
ENDLESS = {"data.name": "line", "optimizer.name": "sgd", "regularizer.name": "ridge"}
ENDLESS |= {"stop.max_steps": 10**12, "stop.tolerance": 0}


@pytest.fixture(scope="module")
def executors():
    with ThreadPoolExecutor(3) as threads, ProcessPoolExecutor(1, get_context("spawn")) as others:
        yield threads, others


@pytest.mark.parametrize("kind", KINDS)
def test_the_executor_changes_no_result(kind, executors):
    def found(executor):
        result = studied(kind, SMALL, executor)
        return [row | {"seconds": 0} for row in result.rows], result.winner, result.summary

    alone = found(None)
    assert all(found(executor) == alone for executor in executors)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("threaded", [False, True])
def test_an_endless_cell_reports_and_ends_when_closed(kind, threaded):
    with ThreadPoolExecutor(2) as executor:  # leaving waits for every running cell
        results = plan(Experiment().with_values(ENDLESS), kind).run(executor if threaded else None)
        seen = [next(results), next(results)]
        results.close()
    assert [(result.done, result.winner) for result in seen] == [(0, None)] * 2
    assert seen[-1].as_json()["status"] == "interrupted"


def test_closing_drops_the_cells_that_have_not_begun():
    begun, running = [], threading.Event()

    def cell():
        begun.append(1)
        running.set()
        while True:
            yield

    with ThreadPoolExecutor(1) as executor:
        work = gather([cell] * 5, executor, print)
        for _ in range(6):
            next(work)
        running.wait()
        work.close()
    assert len(begun) == 1


def test_ctrl_c_first_reports_the_cells_that_finished_since_the_last_report():
    done = []

    def work():
        done.append("cell")
        yield
        raise KeyboardInterrupt

    seen = []
    with pytest.raises(KeyboardInterrupt):
        seen.extend(reports(work(), lambda: list(done)))
    assert seen[-1] == ["cell"]

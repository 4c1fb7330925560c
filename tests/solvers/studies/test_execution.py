"""Executors, cancelling and Ctrl-C."""

import gc
import threading
import weakref
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace
from multiprocessing import get_context

import numpy as np
import pytest
from support.studies import studied

from fitscope.presets.experiment import Experiment
from fitscope.presets.studies import KINDS, plan
from fitscope.solvers.core.registry import registry
from fitscope.solvers.core.stepper import PausableStepper
from fitscope.solvers.studies import trial
from fitscope.solvers.studies.execution import report_progress, run_tasks
from fitscope.solvers.studies.trial import BLOCK_ROWS, predict_rows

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


@pytest.mark.parametrize("kind", [*KINDS, "poisoning", "membership", "extraction"])
@pytest.mark.parametrize("threaded", [False, True])
def test_an_endless_task_reports_and_ends_when_closed(kind, threaded):
    with ThreadPoolExecutor(2) as executor:  # leaving waits for every running task
        results = plan(Experiment().with_values(ENDLESS), kind).run(executor if threaded else None)
        seen = [next(results), next(results)]
        results.close()
    assert [(result.done, result.winner) for result in seen] == [(0, None)] * 2
    assert seen[-1].as_json()["status"] == "interrupted"


@pytest.mark.parametrize("kind", ["cv", "compare", "bias-variance"])
@pytest.mark.parametrize("threaded", [False, True])
def test_closing_cancels_a_run_in_the_middle_of_a_step(kind, threaded, monkeypatch):
    started, cancelled = [], []

    class EndlessStep(PausableStepper):
        def _step(self):
            started.append(self)  # the reference keeps the garbage collector from cancelling it
            try:
                while True:
                    yield
            finally:
                cancelled.append(self)

    models = registry().models
    monkeypatch.setitem(models, "knn", replace(models["knn"], start=lambda *_: EndlessStep()))
    values = {"data.name": "line", "model.name": "knn", "study.grid": {"model.k": [1]}}
    with ThreadPoolExecutor(2) as executor:
        results = plan(Experiment().with_values(values), kind).run(executor if threaded else None)
        while not started:
            next(results)
        results.close()
    assert set(cancelled) == set(started)


def test_finished_fits_do_not_pile_up(monkeypatch):
    designs, usual = [], trial.make_problem

    def recorded(*arguments):
        designs.append(weakref.ref((problem := usual(*arguments)).design))
        return problem

    monkeypatch.setattr(trial, "make_problem", recorded)
    gc.disable()
    try:
        studied("cv", {"data.name": "line", "study.folds": 20})
        assert sum(design() is not None for design in designs) <= 1
    finally:
        gc.enable()


def test_a_slow_prediction_does_not_block_the_study():
    entered, release = threading.Event(), threading.Event()
    calls = []

    class SlowModel:
        def predict_encoded(self, X):
            calls.append(len(X))
            entered.set()
            release.wait()

    work = predict_rows(SlowModel(), np.zeros((3 * BLOCK_ROWS, 10)), n_train=10**6)
    before = set(threading.enumerate())
    next(work)
    (thread,) = set(threading.enumerate()) - before
    entered.wait()
    work.close()
    release.set()
    thread.join()
    assert calls == [BLOCK_ROWS]


def test_closing_drops_the_tasks_that_have_not_begun():
    begun, running = [], threading.Event()

    def task():
        begun.append(1)
        running.set()
        while True:
            yield

    with ThreadPoolExecutor(1) as executor:
        work = run_tasks([task] * 5, executor, print)
        for _ in range(6):
            next(work)
        running.wait()
        work.close()
    assert len(begun) == 1


def test_ctrl_c_first_reports_the_tasks_that_finished_since_the_last_report():
    done = []

    def work():
        done.append("task")
        yield
        raise KeyboardInterrupt

    seen = []
    with pytest.raises(KeyboardInterrupt):
        seen.extend(report_progress(work(), lambda: list(done)))
    assert seen[-1] == ["task"]

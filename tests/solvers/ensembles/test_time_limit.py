"""On a large table, an ensemble of any members stops promptly. The clock here counts work."""

import threading
from functools import partial

import pytest
from sklearn.datasets import make_moons
from support.trees import start

from fitscope.solvers.core import stepper
from fitscope.solvers.neighbours import kd_tree
from fitscope.solvers.runtime import pausing
from fitscope.solvers.svm import expansion, smo
from fitscope.solvers.training import loop
from fitscope.solvers.trees import grower

X, Y = make_moons(100_000, noise=0.25, random_state=0)
KERNEL_VALUES_PER_SECOND, QUERIES_PER_SECOND, SPLITS_PER_SECOND = 1e8, 3e5, 1e5


class WorkClock:
    """The seconds that a slow machine would take for the kernels' work on the calling thread."""

    def __init__(self, monkeypatch):
        self.seconds, self._thread = 0.0, threading.current_thread()
        for module in (loop, stepper):
            monkeypatch.setattr(module, "solver_time", lambda: self.seconds)
        count = partial(self._count, monkeypatch)
        count(smo, "optimise", lambda done, v, *_: done[0] * len(v.beta) / KERNEL_VALUES_PER_SECOND)
        count(expansion, "add_terms", self._expansion_seconds)
        count(kd_tree, "find_nearest", lambda _, nodes, rows, *__: len(rows) / QUERIES_PER_SECOND)
        count(grower, "grow", lambda n_splits, *_: n_splits / SPLITS_PER_SECOND)
        count(pausing, "wait", lambda *_: pausing.POLL_SECONDS)

    @staticmethod
    def _expansion_seconds(_, parameters, vectors, terms, points, rows, *__):
        return len(terms.rows) * len(rows) / KERNEL_VALUES_PER_SECOND

    def _count(self, monkeypatch, module, name, cost):
        function = getattr(module, name)

        def counted(*arguments):
            result = function(*arguments)
            if threading.current_thread() is self._thread:
                self.seconds += cost(result, *arguments)
            return result

        monkeypatch.setattr(module, name, counted)


MODELS = [
    {"name": "voting"},
    {"name": "forest"},
    {"name": "bagging", "base": "svm"},
    {"name": "adaboost", "base": "knn"},
]


@pytest.mark.parametrize("model", MODELS, ids=str)
def test_a_time_limit_and_ctrl_c_act_within_a_second(monkeypatch, model):
    monkeypatch.setenv("FITSCOPE_THREADS", "1")
    clock = WorkClock(monkeypatch)
    started = start(X, Y, "classification", **model)
    started.settings.stop["seconds"] = 1.0
    run, began = started.replay(), clock.seconds
    while run.ending is None:
        before = clock.seconds
        run.advance(seconds=0.1)  # the command looks for Ctrl-C between such calls
        assert clock.seconds - before < 0.8
    assert run.status == "time-limit"
    assert 1 <= clock.seconds - began < 1.8

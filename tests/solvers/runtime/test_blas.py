import json
import math
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import ThreadpoolController, threadpool_limits

from fitscope.solvers import fit, train
from fitscope.solvers.linear.design import Design
from fitscope.solvers.linear.predictor import LinearPredictor
from fitscope.solvers.runtime import blas
from fitscope.solvers.runtime.blas import single_threaded_blas
from fitscope.solvers.runtime.pausing import finish, in_background

X = np.random.default_rng(0).normal(size=(30, 2))
SOFTMAX = {"X": X, "y": np.arange(30) % 3, "task": "classification"}
LIBRARIES = ThreadpoolController().select(user_api="blas").lib_controllers

pytestmark = pytest.mark.skipif(not LIBRARIES, reason="threadpoolctl cannot control this BLAS")


def counts():
    return {library.num_threads for library in LIBRARIES}


@pytest.fixture
def host_uses_three_threads():
    with threadpool_limits(3, "blas"):
        yield
        assert counts() == {3}


@pytest.mark.usefixtures("host_uses_three_threads")
class TestInAHostProgram:
    def test_training_and_predicting_use_one_thread(self, monkeypatch):
        seen = {}

        def watch(owner, name):
            method = getattr(owner, name)

            def watched(*arguments):
                seen.setdefault(name, set()).update(counts())
                return method(*arguments)

            monkeypatch.setattr(owner, name, watched)

        watch(Design, "apply")
        watch(LinearPredictor, "predict")
        fit(**SOFTMAX)
        fit(X, X[:, 0], task="regression").predict(X)
        assert {frozenset(counts()) for _ in train(**SOFTMAX)} == {frozenset({3})}
        assert seen == {"apply": {1}, "predict": {1}}

    def test_a_failed_fit_restores_the_setting(self):
        with pytest.raises(ValueError, match="validation rows"):
            fit(**SOFTMAX, optimizer="sgd", stop={"patience": 2})

    def test_a_background_call_uses_one_thread(self):
        assert finish(in_background(counts, math.inf)) == {1}

    def test_the_limit_lasts_until_the_last_thread_leaves(self):
        entered, first_has_left = threading.Event(), threading.Event()

        @single_threaded_blas
        def outlast():
            entered.set()
            first_has_left.wait(30)
            return counts()

        with ThreadPoolExecutor(1) as other:
            with single_threaded_blas:
                later = other.submit(outlast)
                entered.wait(30)
            first_has_left.set()
            assert later.result() == {1}


def test_a_limit_for_one_thread_is_lifted_by_that_thread(monkeypatch):
    class PerThreadLibrary(threading.local):
        internal_api, num_threads = "mkl", 4

        def set_num_threads(self, count):
            self.num_threads = count

    libraries, context = [PerThreadLibrary()], blas._SingleThreadedBlas()
    monkeypatch.setattr(blas, "_blas_libraries", lambda _: libraries)
    with ThreadPoolExecutor(1) as other:
        with context:
            other.submit(context.__enter__).result()
            assert other.submit(lambda: libraries[0].num_threads).result() == 1
        assert libraries[0].num_threads == 4
        other.submit(context.__exit__).result()


COUNTS = "[library['num_threads'] for library in threadpoolctl.threadpool_info()]"
SCIPY_LOADS_LATE = f"""
import threadpoolctl
from fitscope.solvers.runtime.blas import single_threaded_blas
with single_threaded_blas:
    import scipy.linalg
    with single_threaded_blas:
        print({COUNTS})
"""
AFTER_THE_COMMAND = f"""
import contextlib, io, threadpoolctl
from fitscope.tui.cli import main
with contextlib.suppress(SystemExit), contextlib.redirect_stdout(io.StringIO()):
    main(["--version"])
import scipy.linalg
print({COUNTS})
"""


@pytest.mark.parametrize("program", [SCIPY_LOADS_LATE, AFTER_THE_COMMAND], ids=["api", "command"])
def test_scipys_blas_is_limited_too(program):
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "2"}
    output = subprocess.check_output([sys.executable, "-c", program], env=environment)
    assert set(json.loads(output)) == {1}

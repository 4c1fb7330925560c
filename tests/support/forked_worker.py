"""Workers forked from a process that has done their imports, which take most of a short test.

Each runs the real `main` over real pipes, in a process group of its own, with the test's folder and
environment. Tests on a pseudo-terminal start theirs as the command does. This file, run as a
script, is the process that forks them.
"""

import atexit
import gc
import os
import pickle
import pkgutil
import signal
import socket
import subprocess
import sys
import time
import traceback
from functools import cache
from importlib import import_module
from pathlib import Path
from threading import Lock
from unittest.mock import patch

from fitscope.tui.cli.entry_point import BLAS_THREAD_VARIABLES
from fitscope.tui.worker.client import WorkerClient

ONE_BLAS_THREAD = dict.fromkeys(BLAS_THREAD_VARIABLES, "1")  # as the command sets them


def forked_worker():
    """Return a WorkerClient whose process is forked."""
    _server()
    with patch.object(subprocess, "Popen", _ForkedProcess):
        return WorkerClient()


class _ForkedProcess:
    """As much of Popen as WorkerClient uses."""

    def __init__(self, command, *, stdin, stdout, stderr, process_group, env=None):
        assert command == [sys.executable, "-P", "-m", "fitscope.tui.worker"]
        assert (stdin, stdout, process_group) == (subprocess.PIPE, subprocess.PIPE, 0)
        (their_in, our_in), (our_out, their_out) = os.pipe(), os.pipe()
        errors = os.open(os.devnull, os.O_WRONLY) if stderr else os.dup(2)
        streams = [their_in, their_out, errors]
        environment = {**(os.environ if env is None else env), **ONE_BLAS_THREAD}
        self.pid = _server().call(_fork, Path.cwd(), environment, streams=streams)
        for descriptor in streams:
            os.close(descriptor)
        self.stdin, self.stdout = os.fdopen(our_in, "wb"), os.fdopen(our_out, "rb")
        self.returncode, self._lock = None, Lock()

    def poll(self):
        with self._lock:
            if self.returncode is None:
                self.returncode = _server().call(_poll, self.pid)
            return self.returncode

    def wait(self, timeout=None):
        began = time.monotonic()
        while self.poll() is None:
            if timeout is not None and time.monotonic() - began > timeout:
                raise subprocess.TimeoutExpired("worker", timeout)
            time.sleep(0.002)
        return self.returncode

    def terminate(self):
        if self.poll() is None:
            os.kill(self.pid, signal.SIGTERM)


class _Server:
    def __init__(self):
        self._socket, theirs = socket.socketpair()
        with theirs:
            command = [sys.executable, "-P", __file__]
            self._process = subprocess.Popen(
                command, stdin=theirs, env=os.environ | ONE_BLAS_THREAD
            )
        self._file, self._lock = self._socket.makefile("rb"), Lock()
        atexit.register(self._close)

    def call(self, function, *arguments, streams=()):
        """Return the result of one of this file's functions, called in the server."""
        with self._lock:
            socket.send_fds(self._socket, [b"."], streams)
            self._socket.sendall(pickle.dumps((function.__name__, arguments)))
            return pickle.load(self._file)

    def _close(self):
        self._process.kill()
        self._process.wait()


_server = cache(_Server)


def _serve():
    _preload()
    connection = socket.socket(fileno=0)
    with connection.makefile("rb") as requests:
        while (received := socket.recv_fds(connection, 1, 3))[0]:
            name, arguments = pickle.load(requests)
            connection.sendall(pickle.dumps(globals()[name](*arguments, *received[1])))


def _preload():
    gc.disable()
    import fitscope.solvers
    import fitscope.tui.worker.__main__ as worker

    # A test is over before a process that compiles the other kernels could be of use to it.
    worker.WARM_UP = ""
    for module in pkgutil.walk_packages(fitscope.solvers.__path__, "fitscope.solvers."):
        if module.name != "fitscope.solvers.estimators":
            import_module(module.name)
    import_module("plotext")
    from numba.core.registry import cpu_target
    from numba.core.runtime import rtsys

    # Numba does these before it loads its first kernel.
    cpu_target.target_context.refresh()
    rtsys.initialize(cpu_target.target_context)
    assert "polars" not in sys.modules, "It cannot be used after a fork."
    gc.freeze()
    gc.enable()


def _fork(folder, environment, *streams):
    if pid := os.fork():
        os.setpgid(pid, pid)
        for descriptor in streams:
            os.close(descriptor)
        return pid
    try:
        os.setpgid(0, 0)
        for number, descriptor in enumerate(streams):
            os.dup2(descriptor, number)
            os.close(descriptor)
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment)
        sys.modules["fitscope.tui.worker.__main__"].main()
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


def _poll(pid):
    ended, status = os.waitpid(pid, os.WNOHANG)
    return os.waitstatus_to_exitcode(status) if ended else None


if __name__ == "__main__":
    _serve()

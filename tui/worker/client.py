"""The app's side of the worker. It imports little, so that the worker can start first."""

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..kiosk import Kiosk
    from .messages import Reply, Request

KIOSK_NICENESS = 5  # so that one visitor's training does not slow the others' keys


class WorkerClient:
    """Starts a worker process, and exchanges messages with it through pipes."""

    def __init__(self, kiosk: "Kiosk | None" = None) -> None:
        # -P keeps a stray numpy.py in the current folder from being run.
        # In a process group of its own, it and all that it starts can be stopped or ended at once.
        # It stays in the app's session, so the kernel ends it if the app dies while it is stopped.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__.rpartition(".")[0]],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if os.environ.get("FITSCOPE_DEBUG") else subprocess.DEVNULL,
            process_group=0,
            env={"FITSCOPE_THREADS": "1", **os.environ} if kiosk else None,
        )
        self._outbox: SimpleQueue[Request | None] = SimpleQueue()
        self._stopped = False
        if kiosk:
            with suppress(OSError):  # it may be lower already
                os.setpriority(os.PRIO_PROCESS, self.pid, KIOSK_NICENESS)
            self.send(kiosk)
        Thread(target=self._write, daemon=True).start()

    @property
    def pid(self) -> int:
        return self._process.pid

    def send(self, request: "Request") -> None:
        """Queue a request, without waiting for the worker."""
        self._outbox.put(request)

    def listen(self, deliver: Callable[["Reply"], object]) -> None:
        """Pass each reply to `deliver`, which is called from another thread."""
        Thread(target=self._read, args=(deliver,), daemon=True).start()

    def stop(self) -> None:
        """Kill the worker and every process that it started."""
        if self._stopped:
            return
        self._stopped = True
        self._process.terminate()  # on which it removes a file that it is still writing
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        self._outbox.put(None)
        self.send_signal(signal.SIGKILL)
        self._process.wait()

    def send_signal(self, number: signal.Signals) -> None:
        """Signal the worker and every process that it started."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, number)

    def _write(self) -> None:
        assert self._process.stdin
        with suppress(OSError), self._process.stdin as pipe:  # the reader reports that it exited
            while request := self._outbox.get():
                pickle.dump(request, pipe)
                pipe.flush()

    def _read(self, deliver: Callable[["Reply"], object]) -> None:
        from .messages import WorkerExited

        assert self._process.stdout
        with suppress(EOFError, OSError, pickle.UnpicklingError), self._process.stdout as pipe:
            while not self._stopped:
                deliver(pickle.load(pipe))
        if not self._stopped:
            code = self._process.wait()
            cause = signal.strsignal(-code) or "" if code < 0 else f"exit status {code}"
            deliver(WorkerExited(cause, ran_out_of_time=code == -signal.SIGPROF))

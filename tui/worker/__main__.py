"""The worker's loop: take requests, work a little, and draw when the app is ready."""

import gc
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from threading import Lock, Thread
from typing import BinaryIO

from fitscope.presets.export.drafts import remove_drafts
from fitscope.solvers.runtime.clock import process_clock

from ..kiosk import Kiosk
from .inbox import Inbox
from .messages import ClockStopped, Ready, Reply, Suspend
from .request_handler import RequestHandler
from .time_limit import restart_processor_timer

WARM_UP = "import os; os.nice(19); from fitscope.solvers.warmup import warm_up; warm_up()"


def main() -> None:
    """Serve the app's requests until its pipe closes."""
    # The pipes move aside, so that a plugin that prints or reads cannot disturb them.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    inbox, send_lock = Inbox(), Lock()

    def send(reply: Reply) -> None:
        with send_lock, suppress(BrokenPipeError):
            pickle.dump(reply, replies)
            replies.flush()

    Thread(target=_receive, args=(requests, inbox, send), daemon=True).start()
    # Importing Numba makes many objects and little garbage, so collect seldom until that is done.
    usual_thresholds = gc.get_threshold()
    gc.set_threshold(100_000)
    handler, is_starting = RequestHandler(inbox, send), True
    while True:
        handler.take_turn()
        if is_starting and handler.has_drawn:
            is_starting = False
            gc.freeze()
            gc.set_threshold(*usual_thresholds)
            # Numba's compile lock is process-wide, so the other kernels compile elsewhere.
            # A kiosk leaves that to `fitscope warmup`, or every visitor would start a compiler.
            if not handler.kiosk:
                _warm_up = subprocess.Popen([sys.executable, "-P", "-c", WARM_UP])


def _receive(requests: BinaryIO, inbox: Inbox, send: Callable[[Reply], None]) -> None:
    """Fill the inbox. However the app ends, its pipe closes, and this ends the process group."""
    kiosk = None
    try:
        while True:
            match request := pickle.load(requests):
                case Suspend(True):  # on this thread, since the loop may be within a long step
                    process_clock.suspend()
                    send(ClockStopped())
                case Suspend(False):
                    process_clock.resume()
                case Kiosk():
                    kiosk = request
                    kiosk.confine_process()
                    inbox.put(kiosk)
                case _:
                    inbox.put(request)
            if kiosk and not isinstance(request, Ready):  # the visitor has asked for something
                restart_processor_timer(kiosk.run_seconds)
    finally:
        remove_drafts()
        if os.getpgid(0) == os.getpid():
            os.killpg(0, signal.SIGKILL)
        os._exit(0)


if __name__ == "__main__":
    main()

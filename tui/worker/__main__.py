"""The worker's loop: take requests, work a little, and draw when the app is ready."""

import gc
import os
import pickle
import signal
import subprocess
import sys
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Lock, Thread
from typing import BinaryIO

from .messages import Reply, Request, Start
from .request_handler import RequestHandler

WARM_UP = "import os; os.nice(19); from fitscope.solvers.warmup import warm_up; warm_up()"


def main() -> None:
    # The pipes move aside, so that a plugin that prints or reads cannot disturb them.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    inbox: SimpleQueue[Request] = SimpleQueue()
    Thread(target=_receive, args=(requests, inbox), daemon=True).start()
    sending = Lock()

    def send(reply: Reply) -> None:
        with sending, suppress(BrokenPipeError):
            pickle.dump(reply, replies)
            replies.flush()

    desk, warming = RequestHandler(send), None
    while True:
        batch = _waiting(inbox, desk.rest())
        for place, request in enumerate(batch):
            # Of several starts in a row, as when a key is held down, only the last matters.
            if not (isinstance(request, Start) and isinstance([*batch, None][place + 1], Start)):
                desk.take(request)
        desk.work()
        if warming is None and desk.has_drawn:
            gc.freeze()
            # Numba's compile lock is process-wide, so the other kernels compile elsewhere.
            warming = subprocess.Popen([sys.executable, "-P", "-c", WARM_UP])


def _receive(requests: BinaryIO, inbox: SimpleQueue[Request]) -> None:
    """However the app ends, its pipe closes, and then the worker ends with all that it started."""
    try:
        while True:
            inbox.put(pickle.load(requests))
    finally:
        if os.getpgid(0) == os.getpid():
            os.killpg(0, signal.SIGKILL)
        os._exit(0)


def _waiting(inbox: SimpleQueue[Request], patience: float | None) -> list[Request]:
    batch = []
    with suppress(Empty):
        batch.append(inbox.get(timeout=patience))
        while True:
            batch.append(inbox.get_nowait())
    return batch


if __name__ == "__main__":
    main()

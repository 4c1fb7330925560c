"""Compiles every kernel while the server runs, once for all its visitors."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Thread


@contextmanager
def compiling_in_background() -> Iterator[None]:
    """Start the process. It ends when its input closes, and so even if the server is killed."""
    command = [sys.executable, "-P", "-m", __name__]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)
    Thread(target=process.wait, daemon=True).start()
    try:
        yield
    finally:
        process.kill()
        process.communicate()


def _end_with_server() -> None:
    os.read(0, 1)
    os._exit(0)


def main() -> None:
    os.nice(10)
    Thread(target=_end_with_server, daemon=True).start()
    from fitscope.solvers.warmup import warm_up

    with suppress(OSError):  # the cache cannot be written, so each visitor compiles what it needs
        warm_up()


if __name__ == "__main__":
    main()

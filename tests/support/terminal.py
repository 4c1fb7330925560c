"""The real command on a real pseudo-terminal, and the screen that it shows."""

import fcntl
import os
import pty
import select
import signal
import struct
import subprocess
import sys
import termios
import time
from contextlib import suppress
from pathlib import Path

import pyte

FITSCOPE = str(Path(sys.executable).with_name("fitscope"))
KEYS = {"up": "\x1b[A", "down": "\x1b[B", "right": "\x1b[C", "left": "\x1b[D"}
KEYS |= {"escape": "\x1b[27u"}  # a bare one could be the start of the key typed after it
KEYS |= {"enter": "\r", "tab": "\t", "space": " ", "backspace": "\x7f"}
UNSET = ("NO_COLOR", "COLORFGBG", "SSH_CONNECTION", "SSH_TTY", "COLUMNS", "LINES", "LC_ALL")


class Terminal:
    def __init__(self, *arguments, size=(80, 24), environment=(), command=FITSCOPE, cwd=None):
        self.screen = pyte.Screen(*size)
        self.screen.write_process_input = self.type  # so that it answers, as terminals do
        self._stream = pyte.ByteStream(self.screen)
        self.output = bytearray()
        self.end, theirs = pty.openpty()
        self.resize(*size)
        variables = {k: v for k, v in os.environ.items() if k not in UNSET}
        variables |= {"TERM": "xterm-256color", "COLORTERM": "truecolor", "LANG": "C.UTF-8"}
        self.began = time.monotonic()
        self.process = subprocess.Popen(
            [command, *arguments],
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            cwd=cwd,
            env=variables | dict(environment),
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(theirs)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGKILL)
        self.process.wait()
        self.hang_up()

    def hang_up(self):
        end, self.end = self.end, None
        if end is not None:
            os.close(end)

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        fcntl.ioctl(self.end, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))

    def type(self, *keys):
        with suppress(OSError):
            os.write(self.end, "".join(KEYS.get(key, key) for key in keys).encode())

    def click(self, column, row, button=0):
        self.type(*(f"\x1b[<{button};{column + 1};{row + 1}{edge}" for edge in "Mm"))

    def read(self, patience, most=1 << 16, *, show=True):
        """What arrives next, if anything does in time."""
        with suppress(OSError):
            if select.select([self.end], [], [], patience)[0]:
                chunk = os.read(self.end, most)
                self.output += chunk
                if show:
                    # pyte does not know the keyboard protocol's codes, and would print their ends.
                    self._stream.feed(chunk.replace(b"\x1b[<u", b"").replace(b"\x1b[>25u", b""))
                return chunk
        return b""

    def watch(self, seconds):
        """The number of bytes that arrive in this time."""
        before, end = len(self.output), time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            self.read(left)
        return len(self.output) - before

    def line(self, row):
        cells = self.screen.buffer[row % self.screen.lines]
        return "".join(cells[column].data for column in range(self.screen.columns))

    @property
    def text(self):
        return "\n".join(self.line(row).rstrip() for row in range(self.screen.lines))

    def wait_for(self, wanted, seconds=120):
        """Some text on the screen, or a function that returns true."""
        end = time.monotonic() + seconds
        while not (wanted() if callable(wanted) else wanted in self.text):
            assert time.monotonic() < end, f"No {wanted!r} on:\n{self.text}"
            if not self.read(0.02) and self.process.poll() is not None:
                assert wanted() if callable(wanted) else wanted in self.text, self.text

    def wait_for_exit(self):
        self.wait_for(lambda: self.process.poll() is not None)
        while self.read(0):
            pass
        return self.process.returncode


def descendants(pid):
    """The processes that it started, and theirs."""
    table = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid="], text=True)
    pairs = [tuple(map(int, line.split())) for line in table.splitlines()]
    found = [pid]
    for parent in found:
        found += [child for child, of in pairs if of == parent]
    return found[1:]


def alive(pids):
    """Those that still run. One that only waits to be collected does not."""
    listed = ",".join(map(str, pids))
    table = subprocess.run(["ps", "-o", "pid=,stat=", "-p", listed], capture_output=True, text=True)
    return [int(line.split()[0]) for line in table.stdout.splitlines() if "Z" not in line]

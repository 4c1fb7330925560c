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
KEYS |= {"pageup": "\x1b[5~", "pagedown": "\x1b[6~"}
KEYS |= {"enter": "\r", "tab": "\t", "space": " ", "backspace": "\x7f", "ctrl+z": "\x1a"}
UNSET = ("NO_COLOR", "COLORFGBG", "SSH_CONNECTION", "SSH_TTY", "COLUMNS", "LINES", "LC_ALL")
UNSET += ("TMUX", "STY", "ZELLIJ", "DVTM")


class Screen(pyte.Screen):
    def report_device_status(self, mode, private=False):
        """tmux also asks questions that pyte does not know."""
        if not private:
            super().report_device_status(mode)


class Terminal:
    def __init__(self, *arguments, size=(80, 24), environment=(), command=FITSCOPE, cwd=None):
        self.screen = Screen(*size)
        self.screen.write_process_input = self.type  # so that it answers, as terminals do
        self._stream = pyte.ByteStream(self.screen)
        self.output = bytearray()
        self.descriptor, child_side = pty.openpty()
        self.resize(*size)
        variables = {k: v for k, v in os.environ.items() if k not in UNSET}
        variables |= {"TERM": "xterm-256color", "COLORTERM": "truecolor", "LANG": "C.UTF-8"}
        self.started_at = time.monotonic()
        self.process = subprocess.Popen(
            [command, *arguments],
            stdin=child_side,
            stdout=child_side,
            stderr=child_side,
            cwd=cwd,
            env=variables | dict(environment),
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(child_side)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGKILL)
        self.process.wait()
        self.hang_up()

    def hang_up(self):
        descriptor, self.descriptor = self.descriptor, None
        if descriptor is not None:
            os.close(descriptor)

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        fcntl.ioctl(self.descriptor, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))

    def type(self, *keys):
        with suppress(OSError):
            os.write(self.descriptor, "".join(KEYS.get(key, key) for key in keys).encode())

    def click(self, column, row, button=0):
        self.type(*(f"\x1b[<{button};{column + 1};{row + 1}{edge}" for edge in "Mm"))

    def drag(self, *cells, button=0):
        """Press at the first (column, row), move through the rest, and let go."""
        codes = [(button, "M"), *[(button + 32, "M")] * (len(cells) - 1), (button, "m")]
        for (code, edge), (column, row) in zip(codes, [*cells, cells[-1]], strict=True):
            self.type(f"\x1b[<{code};{column + 1};{row + 1}{edge}")

    def read(self, timeout, max_bytes=1 << 16, *, show=True):
        """Return the bytes that arrive next, if any do in time. `show` puts them on the screen."""
        with suppress(OSError):
            if select.select([self.descriptor], [], [], timeout)[0]:
                chunk = os.read(self.descriptor, max_bytes)
                self.output += chunk
                if show:
                    # pyte does not know the keyboard protocol's codes, and would print their ends.
                    self._stream.feed(chunk.replace(b"\x1b[<u", b"").replace(b"\x1b[>25u", b""))
                return chunk
        return b""

    def watch(self, seconds):
        """Return the number of bytes that arrive in this time."""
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
        """Wait for some text on the screen, or for a function to return true."""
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
    """Return the ids of a process's children, their children and so on."""
    table = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid="], text=True)
    pairs = [tuple(map(int, line.split())) for line in table.splitlines()]
    found = [pid]
    for parent in found:
        found += [child for child, of in pairs if of == parent]
    return found[1:]


def alive(pids):
    """Return the processes that still run. A zombie does not count."""
    listed = ",".join(map(str, pids))
    table = subprocess.run(["ps", "-o", "pid=,stat=", "-p", listed], capture_output=True, text=True)
    return [int(line.split()[0]) for line in table.stdout.splitlines() if "Z" not in line]

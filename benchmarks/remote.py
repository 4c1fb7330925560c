"""The app through an OpenSSH server of its own on loopback, with the bytes counted on the wire."""

import shlex
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from threading import Thread

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.sshd import SSHD, configure_server
from support.terminal import FITSCOPE, Terminal, alive, descendants

BUSY = ["--data", "moons", "--optimizer", "sgd", "--set", "features.degree=3"]
BUSY += ["--set", "optimizer.schedule=constant"]  # so that the boundary never rests
BUSY += ["--set", "stop.tolerance=0", "--set", "stop.max_steps=1000000000"]
CASES = (  # name, flags, multiplexer, the link's bytes a second, and perhaps the size
    ("Default", [], None, None),
    ("Default, in tmux", [], "tmux", None),
    ("`--low-bandwidth`", ["--low-bandwidth"], None, None),
    ("`--low-bandwidth`, in tmux", ["--low-bandwidth"], "tmux", None),
    ("Default, on a 16 kB/s link", [], None, 16_000),
    ("Default, in tmux, on a 16 kB/s link", [], "tmux", 16_000),
    ("The same at 120×40", [], "tmux", 16_000, (120, 40)),
    ("Default, in GNU screen, on a 16 kB/s link", [], "screen", 16_000),
    ("`--low-bandwidth`, in tmux, on a 5 kB/s link", ["--low-bandwidth"], "tmux", 5_000),
)


class Wire:
    """Carries one connection to `sshd -i`, counting what comes back and perhaps slowing it."""

    def __init__(self, folder, rate):
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port, self.rate, self.carried = self.listener.getsockname()[1], rate, 0
        self.far, theirs = socket.socketpair()
        command = [SSHD, "-i", "-f", folder / "sshd_config"]
        self.server = subprocess.Popen(command, stdin=theirs, stdout=theirs)
        Thread(target=self._serve, daemon=True).start()

    def _serve(self):
        self.near = self.listener.accept()[0]
        self.near.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        Thread(target=self._carry, args=(self.near, self.far), daemon=True).start()
        self._carry(self.far, self.near)

    def _carry(self, source, destination):
        with suppress(OSError):
            while chunk := source.recv(1400):
                if source is self.far:
                    self.carried += len(chunk)
                    time.sleep(len(chunk) / self.rate if self.rate else 0)
                destination.sendall(chunk)

    def cut(self):
        for end in (self.near, self.far):
            end.shutdown(socket.SHUT_RDWR)


def measure(folder, login, flags, multiplexer, rate, size=(80, 24)):
    wire = Wire(folder, rate)
    prefixes = {  # each with a socket of its own, and without the user's settings
        "tmux": ["tmux", "-u", "-f", "/dev/null", "-S", f"{folder}/tmux-{wire.port}", "new"],
        "screen": ["env", f"SCREENDIR={folder}/screen", "screen", "-Uc", "/dev/null"],
    }
    prefixes["screen"] += ["-T", "screen-256color"]
    command = [*prefixes.get(multiplexer, []), FITSCOPE, *BUSY, *flags]
    client = ["-t", "-p", str(wire.port), *login]
    remote = "LANG=C.UTF-8 " + shlex.join(command)
    with Terminal(*client, "127.0.0.1", remote, command="ssh", size=size) as app:
        app.wait_for("running")
        rates = [carried_in(app, wire, 2) / 2000 for _ in range(5)]
        delays = []
        for key, word in [(" ", "paused"), (" ", "running")] * 5:
            app.watch(0.7)
            started_at = time.monotonic()
            app.type(key)
            app.wait_for(word)
            delays.append(1000 * (time.monotonic() - started_at))
        app.type(" ")
        app.watch(2)
        paused = carried_in(app, wire, 3)
        if multiplexer:  # it would keep the app, as it should
            app.type("q")
            app.wait_for_exit()
        else:
            processes = descendants(wire.server.pid)
            wire.cut()
            time.sleep(1)
            assert not alive(processes), "a dropped connection left a process"
        return max(rates), statistics.median(delays), paused


def carried_in(app, wire, seconds):
    before = wire.carried
    app.watch(seconds)
    return wire.carried - before


if __name__ == "__main__":
    if not (SSHD and shutil.which("tmux")):
        print("Skipped: this needs OpenSSH's server and tmux.")
        sys.exit()
    print("| At 80×24 | Training | Key to screen | Paused |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as directory:
        login = configure_server(folder := Path(directory))
        for name, flags, multiplexer, *link in CASES:
            if multiplexer and not shutil.which(multiplexer):
                print(f"| {name} | Skipped: {multiplexer} is not installed | | |")
                continue
            rate, delay, paused = measure(folder, login, flags, multiplexer, *link)
            print(f"| {name} | {rate:.0f} kB/s | {delay:.0f} ms | {paused} B |", flush=True)

"""A process that is ended while it writes leaves the old file and nothing else."""

import os
import signal
import subprocess
import sys

import pytest

from fitscope.presets.export.writing import write_atomically
from fitscope.tui.worker.client import WorkerClient

SIGNALLED_COMMAND = """
import os, signal, sys
from fitscope.tui.cli import main
number = int(sys.argv.pop(1))
signal.signal(number, signal.SIG_DFL)  # the tests may run under nohup
os.fsync = lambda _: os.kill(os.getpid(), number)
main()
"""
WORKER_THAT_IS_WRITING = """
import os, sys, time
from fitscope.presets.export.writing import write_atomically
from fitscope.tui.worker import __main__ as worker
ready = os.dup(1)
os.fsync = lambda _: (os.write(ready, b"!"), time.sleep(60))
worker.RequestHandler.take_turn = lambda _: write_atomically(sys.argv[1], "new")
worker.main()
"""


@pytest.mark.parametrize(
    ("number", "flag", "name"),
    [
        (signal.SIGTERM, "--out", "."),
        (signal.SIGHUP, "--save", "model.fitscope"),
        (signal.SIGUSR2, "--out", "."),
    ],
)
def test_a_signal_ends_the_command_and_leaves_no_draft(tmp_path, number, flag, name):
    (tmp_path / "model.fitscope").write_text("old")
    flags = ["--data", "line", "--json", "--force", flag, name]
    command = [sys.executable, "-c", SIGNALLED_COMMAND, str(number.value), *flags]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == -number
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"model.fitscope": "old"}


@pytest.mark.parametrize("ending", ["the app stops it", "the app dies"])
def test_the_worker_leaves_no_draft(tmp_path, monkeypatch, ending):
    command, start = (
        [sys.executable, "-c", WORKER_THAT_IS_WRITING, tmp_path / "a"],
        subprocess.Popen,
    )
    monkeypatch.setattr(subprocess, "Popen", lambda _, **keys: start(command, **keys))
    worker = WorkerClient()
    try:
        assert worker._process.stdout.read(1) == b"!"
        assert len(list(tmp_path.iterdir())) == 1
        if ending == "the app dies":
            worker._process.stdin.close()
            worker._process.wait(60)
    finally:
        worker.stop()
    assert list(tmp_path.iterdir()) == []


def test_the_programs_own_signal_settings_are_kept(tmp_path, monkeypatch):
    usual = signal.signal(signal.SIGHUP, signal.SIG_IGN), signal.getsignal(signal.SIGTERM)
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(signal.SIGHUP))
    try:
        write_atomically(tmp_path / "a", "new")
    finally:
        assert signal.signal(signal.SIGHUP, usual[0]) == signal.SIG_IGN
    assert ((tmp_path / "a").read_text(), signal.getsignal(signal.SIGTERM)) == ("new", usual[1])

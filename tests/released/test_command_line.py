"""The released commands, flags, exit statuses, JSON keys and files."""

import os
import signal
import subprocess
import sys

from support.released import FITSCOPE, commands, outputs, recorded, run

from fitscope.solvers.training.loop import Run

RECORD = recorded("command-line")


def test_every_command_keeps_its_flags_and_arguments():
    current = commands()
    assert set(RECORD["names"]) <= set(current["names"])
    for name, old in RECORD["parameters"].items():
        new = current["parameters"][name]
        assert set(old["words"]) <= set(new["words"]), name
        assert new | {"words": []} == old | {"words": []}, name


def test_commands_keep_their_exit_statuses_json_keys_and_files(tmp_path):
    current = outputs(tmp_path)
    assert current["status"] == RECORD["status"]
    for name, keys in RECORD["keys"].items():
        assert set(keys) <= set(current["keys"][name]), name
    assert set(RECORD["files"]) <= set(current["files"])
    assert current["headings"] == RECORD["headings"]


def test_ctrl_c_exits_with_130_and_prints_the_partial_result(monkeypatch):
    advance = Run.advance

    def interrupted(self, *_, **__):
        advance(self, 3)
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(Run, "advance", interrupted)
    status, (result,) = run(["--preset", "line-descent", "--json"])
    assert (status, result["status"], result["steps"]) == (130, "interrupted", 3)


def test_a_closed_pipe_exits_with_141():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [sys.executable, *FITSCOPE, "list"], stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")

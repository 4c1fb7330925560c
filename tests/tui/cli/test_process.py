"""What only a real process shows: imports, signals, pipes and terminals."""

import json
import os
import pty
import select
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from fitscope.presets.export.model_file import load_model
from fitscope.tui.cli.commands import run

FITSCOPE = str(Path(sys.executable).with_name("fitscope"))
ENDLESS = ("--preset", "line-sgd", "--set", "stop.max_steps=1e12", "--set", "stop.tolerance=0")


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"numpy", "rich", "textual", "plotext", "numba"}),
        (["--version"], {"numpy", "rich", "textual", "plotext", "numba"}),
        (["list"], {"textual", "plotext", "numba", "scipy"}),
        (["--data", "line", "--json"], {"textual", "plotext"}),
        (["--data", "line", "--headless"], {"textual"}),
    ],
)
def test_a_command_imports_only_what_it_needs(arguments, unwanted):
    command = [sys.executable, "-X", "importtime", FITSCOPE, *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("| ")[2].strip().partition(".")[0] for line in log.splitlines()}
    assert "click" in imported
    assert not imported & {*unwanted, "matplotlib"}


@contextmanager
def watched(*arguments):
    """A process whose standard error is a terminal, and a way to wait for words on it."""
    ours, theirs = pty.openpty()
    command = [FITSCOPE, *arguments]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=theirs, process_group=0)

    def wait_for(words):
        seen = b""
        while words not in seen:
            assert select.select([ours], [], [], 60)[0], seen
            seen += os.read(ours, 4096)

    try:
        yield process, wait_for
    finally:
        process.kill()
        process.communicate()
        os.close(ours)
        os.close(theirs)


def test_ctrl_c_keeps_the_partial_result(tmp_path):
    with watched(*ENDLESS, "--json", "--save", tmp_path / "model") as (process, wait_for):
        wait_for(b" epochs ")
        process.send_signal(signal.SIGINT)
        result = json.loads(process.communicate(timeout=60)[0])
    assert (process.returncode, result["status"]) == (130, "interrupted")
    assert load_model(tmp_path / "model").intercept == result["parameters"]["intercept"]


def test_time_after_ctrl_z_does_not_count_against_the_limit():
    with watched(*ENDLESS, "--set", "stop.seconds=1", "--json") as (process, wait_for):
        wait_for(b" epochs ")
        process.send_signal(signal.SIGTSTP)
        os.waitpid(process.pid, os.WUNTRACED)
        time.sleep(suspended := 2.5)
        process.send_signal(signal.SIGCONT)
        result = json.loads(process.communicate(timeout=60)[0])
    assert result["status"] == "time-limit"
    assert result["seconds"]["fit"] < suspended


def test_ctrl_c_keeps_a_studys_finished_cells():
    study = ("study", "validation-curve", "--preset", "line-sgd", "--set", "stop.tolerance=0")
    flags = ("--grid", "stop.max_steps=1,1e12", "--folds", "2", "--jobs", "1", "--json")
    with watched(*study, *flags) as (process, wait_for):
        wait_for(b"Studying, 2 of")
        process.send_signal(signal.SIGINT)
        result = json.loads(process.communicate(timeout=60)[0])
    assert process.returncode == 130
    assert result["rows"][0]["stop.max_steps"] == 1


def test_ctrl_c_while_loading_ends_a_batch_at_once(fitscope, monkeypatch):
    def prepare(*_):
        try:
            signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt as interrupt:
            raise ImportError("as an extension module does") from interrupt

    monkeypatch.setattr(run, "prepare", prepare)
    output = fitscope("--preset", "line-exact", "--preset", "line-sgd", "--json", status=130)
    assert json.loads(output.stdout)["status"] == "interrupted"
    assert "Error" not in output.stderr


@pytest.mark.parametrize("arguments", [["list"], ["--help"]])
def test_a_closed_pipe_ends_quietly(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    ended = subprocess.run([FITSCOPE, *arguments], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert ended.stderr == b""


def test_a_closed_standard_error_loses_no_result():
    command = ["sh", "-c", '"$0" --data line --json 2>&-', FITSCOPE]
    assert json.loads(subprocess.check_output(command))["status"] == "converged"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("arguments", [["list"], ["--help"]])
def test_a_full_disk_gets_a_message(arguments):
    with Path("/dev/full").open("w") as full:
        ended = subprocess.run([FITSCOPE, *arguments], stdout=full, stderr=subprocess.PIPE)
    assert (ended.returncode, ended.stderr[:30]) == (2, b"Error: Cannot write the output")


@pytest.mark.parametrize(
    ("environment", "colours"),
    [
        ({"TERM": "xterm", "COLORTERM": "truecolor"}, "truecolor"),
        ({"TERM": "tmux-256color"}, "256"),
        ({"TERM": "xterm"}, "16"),
        ({"TERM": "xterm-256color", "NO_COLOR": "1"}, "none"),
    ],
)
def test_the_app_is_given_what_the_terminal_can_show(monkeypatch, environment, colours):
    from fitscope.tui.app import launch
    from fitscope.tui.cli import main

    for name in ("COLORTERM", "NO_COLOR", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    calls = []
    monkeypatch.setattr(launch, "launch", lambda *given, **keys: calls.append((given, keys)) or 0)
    ours, theirs = pty.openpty()
    with os.fdopen(ours), os.fdopen(theirs, "w", encoding="utf-8") as terminal:
        monkeypatch.setattr(sys, "stdin", terminal)
        monkeypatch.setattr(sys, "stdout", terminal)
        assert main(["--light", "--fps", "5"], standalone_mode=False) == 0
    ((experiment,), keys) = calls[0]
    assert (experiment, keys["fps"]) == (None, 5)
    assert (keys["terminal"].colours, keys["terminal"].dark) == (colours, False)


STUCK_IN_LAPACK = """
import math, threading
from dataclasses import replace
from support.endless import EndlessStepper
from fitscope.solvers.core.registry import registry
from fitscope.solvers.runtime.pausing import in_background
from fitscope.tui.cli import main

class Stuck(EndlessStepper):
    def _step(self):
        yield from in_background(threading.Event().wait, math.inf)

models = registry().models
models["knn"] = replace(models["knn"], start=lambda *_: Stuck(None))
main()
"""


def test_the_command_does_not_wait_for_a_call_that_cannot_be_stopped():
    flags = ("--model", "knn", "--set", "stop.seconds=0.05", "--expect", "steps>0", "--json")
    command, tests = [sys.executable, "-c", STUCK_IN_LAPACK, *flags], Path(__file__).parents[2]
    ended = subprocess.run(command, capture_output=True, cwd=tests, timeout=120)
    assert (ended.returncode, json.loads(ended.stdout)["status"]) == (1, "time-limit")


STUCK_COMPILING = """
import os, signal, threading
from numba.extending import overload
from pytest import MonkeyPatch
from support.endless import make_endless
from fitscope.solvers.runtime.compiled import kernel
from fitscope.tui.cli import main

def slow_to_compile(): ...

@overload(slow_to_compile)
def press_ctrl_c_and_never_finish():
    os.kill(os.getpid(), signal.SIGINT)
    threading.Event().wait()

@kernel
def work():
    slow_to_compile()

make_endless(MonkeyPatch(), "knn", work)
main()
"""


def test_ctrl_c_does_not_wait_for_a_new_runs_kernels_to_compile(tmp_path):
    (script := tmp_path / "stuck.py").write_text(STUCK_COMPILING)
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    command = [sys.executable, script, "--model", "knn", "--json"]
    ended = subprocess.run(command, capture_output=True, env=environment, timeout=120)
    assert (ended.returncode, ended.stderr) == (130, b"Interrupted before training began.\n")
    assert json.loads(ended.stdout)["status"] == "interrupted"

"""Ctrl-Z, `fg`, `bg` and signals from outside, under a real shell."""

import os
import shlex
import signal
import subprocess
import termios
from contextlib import suppress

import pytest
from support.terminal import FITSCOPE, Terminal, alive, descendants

APP = shlex.join([FITSCOPE, "--preset", "line-exact", "--tui"])
ENTER_SCREEN, LEAVE_SCREEN = b"\x1b[?1049h", b"\x1b[?1049l"


@pytest.fixture
def shell():
    """An interactive shell that leaves the terminal's modes to its jobs."""
    with Terminal("-i", command="sh", environment={"PS1": "prompt> ", "ENV": ""}) as terminal:
        terminal.wait_for("prompt>")
        yield terminal
        for pid in descendants(terminal.process.pid):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)


def run(shell, command, wanted):
    shell.screen.reset()
    shell.type(command, "enter")
    shell.wait_for(wanted)


def are_stopped(*pids):
    listed = ",".join(map(str, pids))
    states = subprocess.check_output(["ps", "-o", "stat=", "-p", listed], text=True).split()
    return all(state[0] in "TZ" for state in states)


def is_sane(terminal):
    cooked = termios.ECHO | termios.ICANON | termios.ISIG
    is_cooked = termios.tcgetattr(terminal.descriptor)[3] & cooked == cooked
    return is_cooked and terminal.output.count(ENTER_SCREEN) == terminal.output.count(LEAVE_SCREEN)


def test_ctrl_z_suspends_the_whole_job_and_fg_repaints(shell):
    run(shell, "sh -c " + shlex.quote(f"{APP}; echo status $?"), "converged")
    shell.type("?")
    shell.wait_for("Step back")
    shell.type("ctrl+z")
    shell.wait_for("prompt>")
    processes = descendants(shell.process.pid)
    shell.wait_for(lambda: are_stopped(*processes))
    assert is_sane(shell)
    assert b"fg brings it back" in shell.output

    run(shell, "bg", "prompt>")
    shell.wait_for(lambda: are_stopped(*processes))
    assert is_sane(shell)

    shell.resize(100, 30)
    run(shell, "fg", "Step back")
    shell.type("escape", "7")
    shell.wait_for("The target is")
    shell.wait_for(lambda: "q quit" in shell.line(29))
    shell.type("q")
    shell.wait_for("status 0")
    assert is_sane(shell)


def test_signals_from_outside_leave_the_terminal_sane_and_repaint(start):
    terminal = start("--preset", "line-exact", "--tui")
    terminal.wait_for("converged")
    app = terminal.process
    for stop in (signal.SIGTSTP, signal.SIGSTOP, None):
        if stop:
            app.send_signal(stop)
            terminal.wait_for(lambda: are_stopped(app.pid))
        if stop == signal.SIGTSTP:
            terminal.wait_for(lambda: is_sane(terminal))
        terminal.screen.reset()
        app.send_signal(signal.SIGCONT)
        terminal.wait_for(lambda: "converged" in terminal.text and "q quit" in terminal.text)
    terminal.type("ctrl+z")  # as under `ssh -t server fitscope`, nothing could resume it
    terminal.wait_for("there is no shell to return to")
    terminal.type("q")
    assert terminal.wait_for_exit() == 0
    assert is_sane(terminal)


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_nothing_outlives_an_app_that_is_ended_while_suspended(shell, ending):
    run(shell, APP, "q quit")
    shell.type("ctrl+z")
    shell.wait_for("prompt>")
    processes = descendants(shell.process.pid)
    for number in (ending, signal.SIGCONT):  # as `kill %1` does
        os.kill(processes[0], number)
    shell.wait_for(lambda: not alive(processes))
    assert is_sane(shell)

"""Split input and redirected streams, on a real pseudo-terminal."""

import os

import pytest
from support.terminal import FITSCOPE, Terminal

ENDLESS = ["--data", "moons", "--optimizer", "sgd", "--set", "stop.tolerance=0"]
ENDLESS += ["--set", "stop.max_steps=1000000000"]


def test_split_cursor_reports_press_no_key_and_escape_still_does(start):
    terminal = start(*ENDLESS, environment={"SSH_CONNECTION": "a 1 b 22"})
    terminal.wait_for("epoch 3")
    reports = []
    terminal.screen.write_process_input = reports.append
    for cut in (1, 2, 4, -1):
        terminal.wait_for(lambda: reports, 9)  # the next is asked for only if this one was read
        report = reports.pop()
        terminal.type(report[:cut])
        terminal.watch(0.3)
        terminal.type(report[cut:])
    terminal.screen.write_process_input = terminal.type
    terminal.type(*reports, "u")
    terminal.wait_for("There is no change to undo.")  # `[` and `R` would each have made one
    terminal.type("?")
    terminal.wait_for("Step back")
    terminal.type("\x1b")
    terminal.wait_for(lambda: "Step back" not in terminal.text)


def test_it_works_with_standard_error_in_a_file_and_input_that_is_not_utf_8(tmp_path):
    with Terminal("-c", '"$0" 2>log', FITSCOPE, command="sh") as terminal:
        terminal.wait_for("q quit")
        os.write(terminal.descriptor, "éq".encode("latin-1"))
        assert terminal.wait_for_exit() == 0
    assert (tmp_path / "log").read_text() == ""


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ('"$0" </dev/null', "standard input is redirected"),
        ('"$0" <&-', "standard input is redirected"),
        ('"$0" >log', "standard output is redirected"),
        ('"$0" </dev/null >log', "there is none"),
        ('TERM=dumb "$0"', "TERM=dumb"),
    ],
)
def test_without_a_terminal_it_says_why(command, cause):
    with Terminal("-c", command, FITSCOPE, command="sh") as terminal:
        assert terminal.wait_for_exit() == 2
        assert cause.encode() in terminal.output

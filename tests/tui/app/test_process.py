"""The app among other processes, and on poor terminals and links."""

import os
import random
import re
import signal
import time
from itertools import chain

import pytest
from support.terminal import Terminal, alive, descendants

from fitscope.tui.app import keys

MOONS = ["--preset", "moons-svm", "--tui"]
ENDLESS = ["--data", "moons", "--optimizer", "sgd", "--set", "stop.tolerance=0"]
ENDLESS += ["--set", "stop.max_steps=1000000000"]


def test_a_preset_opens_training_and_ends_with_the_headless_numbers(start, headless):
    result = headless("--preset", "moons-svm")
    terminal = start(*MOONS)
    terminal.wait_for("pair update")
    terminal.type("9")
    terminal.wait_for("✓ converged")
    terminal.wait_for(f"pair update {result['steps']} ")
    accuracy = (f"{result['metrics'][name]['accuracy']:.3f}" for name in ("train", "validation"))
    terminal.wait_for("training accuracy {} · validation accuracy {}".format(*accuracy))
    terminal.type("q")
    assert terminal.wait_for_exit() == 0


def test_with_no_arguments_it_fits_a_line_and_says_what_to_try(start):
    terminal = start()
    terminal.wait_for("Press tab, then →, to raise the learning rate, or g for the course.")
    terminal.type("tab", "right", "c")
    terminal.wait_for("learning_rate=0.05")


def test_a_click_on_a_field_comes_before_the_keys_typed_after_it(start):
    terminal = start(*MOONS, size=(120, 40))
    terminal.wait_for("gamma")
    row = next(y for y in range(40) if terminal.line(y).startswith("│ gamma"))
    click = f"\x1b[<0;4;{row + 1}M\x1b[<0;4;{row + 1}m"
    terminal.type("space", "space", click, "backspace", "2.5", "enter", "c")
    terminal.wait_for("model.gamma=2.5")
    assert b"\x1b]52;c;" in terminal.output  # the code that sets the clipboard


@pytest.mark.parametrize("ending", ["quit", "hang up", "terminate", "kill"])
def test_nothing_outlives_the_app_even_while_it_compiles(start, tmp_path, ending):
    terminal = start(*MOONS, environment={"FITSCOPE_CACHE": str(tmp_path / "empty")})
    terminal.wait_for("Compiling")
    terminal.type("?")
    terminal.wait_for("Step back")
    processes = [terminal.process.pid, *descendants(terminal.process.pid)]
    assert len(processes) > 1
    if ending == "quit":
        terminal.type("escape", "q")
        assert terminal.wait_for_exit() == 0
    elif ending == "hang up":
        terminal.hang_up()
    elif ending == "terminate":
        terminal.process.terminate()
        assert terminal.wait_for_exit() == 128 + signal.SIGTERM
    else:
        terminal.process.kill()
    for _ in range(2000):
        if not alive(processes):
            break
    assert not alive(processes)


def test_a_dead_worker_is_reported_and_replaced_with_the_form_intact(start):
    terminal = start("--data", "circles", "--model", "tree", size=(120, 40))
    terminal.wait_for("Decision regions")
    os.kill(descendants(terminal.process.pid)[0], signal.SIGKILL)
    terminal.wait_for("The worker process ended")
    terminal.type("r", "9")
    terminal.wait_for("converged")
    assert "data: circles  model: tree" in terminal.text


def test_a_new_run_does_not_wait_for_a_stuck_worker(start):
    terminal = start("--data", "line")
    terminal.wait_for("converged")
    os.kill(descendants(terminal.process.pid)[0], signal.SIGSTOP)
    terminal.type("p", "tennis", "enter", "3")
    terminal.wait_for("outlook?")


def test_nothing_is_sent_while_paused_or_in_a_dialog(start):
    terminal = start(*ENDLESS)
    terminal.wait_for("running")
    terminal.type("space")
    terminal.wait_for("paused")
    terminal.wait_for(lambda: terminal.watch(1) == 0, 30)
    for key, title in (("p", "Presets"), (":", "Commands")):
        terminal.type("escape", key)
        terminal.wait_for(title)
        terminal.wait_for(lambda: terminal.watch(1.2) == 0, 30)


def test_low_bandwidth_keeps_to_its_budget(start):
    terminal = start(*ENDLESS, "--low-bandwidth", "--fps", "60")
    terminal.wait_for("running")
    terminal.wait_for(lambda: not terminal.read(0))  # what was sent before is not counted
    began, n_bytes = time.monotonic(), terminal.watch(3)
    assert 0 < n_bytes < 25_000 * (time.monotonic() - began)


def test_over_ssh_no_frame_is_sent_until_the_last_has_arrived(start):
    terminal = start(*ENDLESS, environment={"SSH_CONNECTION": "a 1 b 22"})
    terminal.wait_for("epoch 3")
    held = []
    terminal.screen.write_process_input = held.append
    terminal.wait_for(lambda: held)
    terminal.wait_for(lambda: terminal.watch(1) == 0, 9)
    terminal.type(*held)
    terminal.wait_for(lambda: len(held) > 1)


def test_over_ssh_frames_go_on_after_dialogs_have_opened_and_closed(start):
    terminal = start(*ENDLESS, "--fps", "60", environment={"SSH_CONNECTION": "a 1 b 22"})
    terminal.wait_for("running")
    terminal.type(*["?", "escape"] * 20, "7")
    terminal.wait_for("The target is")


def test_ascii_is_chosen_by_the_encoding_and_holds_in_dialogs_too(start):
    terminal = start(*MOONS, environment={"PYTHONIOENCODING": "ascii"})
    terminal.type("tab", "6", "9")
    terminal.wait_for("alpha")
    terminal.type("g")
    terminal.wait_for("least-squares")
    terminal.type("escape", "?")
    terminal.wait_for("Step back")
    terminal.type("escape", ":")
    terminal.wait_for("Commands")
    assert terminal.output.isascii()


def test_no_color_sets_none(start):
    terminal = start(*MOONS, environment={"NO_COLOR": "1"})
    terminal.wait_for("Decision regions")
    terminal.type("p")
    terminal.wait_for("first-fit")
    cells = [cell for row in terminal.screen.buffer.values() for cell in row.values()]
    assert {(cell.fg, cell.bg) for cell in cells} == {("default", "default")}
    row = next(y for y in range(24) if "first-fit" in terminal.line(y))
    assert terminal.screen.buffer[row][terminal.line(row).index("first-fit")].reverse


def test_a_bad_flag_is_refused_before_the_app_opens():
    with Terminal("--model", "forrest") as terminal:
        assert terminal.wait_for_exit() == 2
        assert "forest" in terminal.text
        assert b"\x1b[?1049h" not in terminal.output


@pytest.mark.parametrize("seed", range(int(os.environ.get("FITSCOPE_FUZZ_SEEDS", "1"))))
def test_thousands_of_random_keys_clicks_and_resizes_break_nothing(start, seed):
    rng = random.Random(seed)
    bound = {key for b in chain(*keys.HELP_SECTIONS.values()) for key in b.key.split(",")}
    presses = [",", *sorted(key for key in bound if len(key) == 1 and key not in "q:")]
    presses += ["up", "down", "down", "left", "right", "right", "enter", "escape"] * 5
    presses += ["tab", "space", "backspace"] * 3 + ["pageup", "pagedown"]
    terminal, size = start(), (80, 24)
    for event in range(3000):
        if (roll := rng.random()) < 0.01:
            size = rng.choice([(80, 24), (120, 40), (rng.randint(1, 160), rng.randint(1, 50))])
            terminal.resize(*size)
        elif roll < 0.1:
            columns, rows = size  # a click on the last row could be on the footer's "quit"
            x, y = rng.randrange(columns), rng.randrange(max(rows - 1, 1))
            terminal.click(x, y, rng.choice([0, 0, 2, 64, 65]) if rows > 1 else 64)
        else:
            terminal.type(rng.choice(presses))
        if event % 10 == 0:
            while terminal.read(0.03, show=False) and rng.random() < 0.95:
                pass
        if terminal.process.poll() is not None:
            break
    terminal.resize(100, 30)
    terminal.type("escape", "escape", "p", "tennis-id3", "enter", "3", "9")
    # The app is far behind, and pyte would take half as long as it does to show all that it draws.
    ending, deadline = b"", time.monotonic() + 600
    while not re.search(rb"outlook\?|Traceback", ending) and time.monotonic() < deadline:
        if terminal.process.poll() is not None:
            break
        ending = ending[-20:] + terminal.read(0.1, show=False)
    terminal.resize(110, 32)  # so that it draws the whole screen again
    terminal.wait_for(lambda: "outlook?" in terminal.text or b"Traceback" in terminal.output, 600)
    report = re.sub(r"\x1b\[[\d;?]*\w", "", terminal.output.decode(errors="replace"))
    assert "Traceback" not in report, report[report.find("Traceback") :][:20_000]

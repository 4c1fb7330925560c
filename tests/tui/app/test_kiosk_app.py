import signal
import sys
import tomllib

import pytest
from support.pilot import run_app
from support.terminal import Terminal

from fitscope.presets.export.model_file import load_model
from fitscope.presets.files import BUILTIN, load_preset, user_folder
from fitscope.presets.lessons import lesson_paths, load_lesson
from fitscope.tui.app.state.compatibility import validate
from fitscope.tui.app.state.lesson_validation import validate_lesson
from fitscope.tui.kiosk import Kiosk

KIOSK = Kiosk()


def files_under(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_every_preset_and_lesson_is_within_the_limits():
    presets, lessons = list(BUILTIN.glob("*.toml")), lesson_paths()
    assert len(presets) > 90 and len(lessons) > 30
    for path in presets:
        validate(load_preset(path.stem), kiosk=KIOSK)
    for name in lessons:
        validate_lesson(load_lesson(name), KIOSK)


async def test_no_field_names_another_file_and_the_answer_hides_whether_it_exists(table):
    async with run_app("svm-grid", kiosk=KIOSK) as user:
        before = user.session.experiment
        for key, text in (
            ("study.grid", "data.file=/no/such/file.csv"),
            ("study.grid", f"data.file={table}"),
            ("study.grid", f'{{ data = {{ test_file = ["{table.name}"] }} }}'),
        ):
            await user.edit(key, text)
            await user.wait_for("names a file that was not provided")
            await user.press("escape")
        await user.go_to("data.test_file")
        for key in ("enter", "o"):
            await user.press(key)
            await user.wait_for("This kiosk opens no files")
        await user.go_to("data.name")
        await user.press("enter")
        assert not any("table" in line for line in user.listed())
        assert user.session.experiment == before


async def test_sizes_past_a_cap_are_refused_by_name():
    async with run_app({"data.name": "moons", "model.name": "forest"}, kiosk=KIOSK) as user:
        for key, text, message in (
            ("data.rows", "20001", "at most 20,000 rows"),
            ("model.members", "1001", "at most 1,000 members"),
        ):
            await user.edit(key, text)
            await user.wait_for(message)
            await user.press("escape")
            assert user.setting(key) is None


async def test_work_that_cannot_be_stopped_ends_the_worker_and_the_next_is_confined_too():
    async with run_app("moons-svm", kiosk=KIOSK) as user:
        user.session.connection.worker.send_signal(signal.SIGPROF)  # as its timer would
        await user.wait_for("This kiosk stops work after 60 s")
        user.session.kiosk = None  # so that only the worker can refuse
        user.session.change({"data.rows": 30_000})
        await user.wait_for("This kiosk allows at most 20,000 rows")


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the limit")
async def test_a_run_past_the_memory_limit_says_so_and_can_be_undone():
    settings = {"data.name": "correlated", "data.rows": 20_000, "data.columns": 100}
    async with run_app(settings, kiosk=KIOSK) as user:
        await user.edit("features.degree", "2")
        await user.wait_for(lambda: user.session.failure)
        assert user.session.failure.startswith("Out of memory: the limit here is 1,000 MB")
        await user.press("u")
        await user.wait_for_frame()


async def test_an_idle_visitor_is_warned_and_then_everything_returns_to_the_start():
    async with run_app("moons-svm", kiosk=KIOSK) as user:
        app, first_worker = user.app, user.session.connection.worker
        await user.press("k", "T", "R", "4", "+", "g")
        await user.choose("svm")
        await user.press("?")
        app._idle_timer._timers[0]._callback()  # the warning, which the dialog must not hide
        await user.wait_for("Press any key to keep your work")
        app._idle_timer._seconds = 0.5
        await user.press("down")
        await user.wait_for(lambda: app.session is not user.session and app.session.frame)
        user = type(user)(user.pilot)
        await user.wait_for_frame()
        assert app.screen is app.main_screen and len(app.screen_stack) == 2
        assert user.session.experiment == load_preset("moons-svm")
        assert (app.main_screen.lesson, app.main_screen.speed) == (None, 1)
        assert app.current_theme.dark and user.status.n_pinned == 0
        assert user.session.connection.worker is not first_worker

        app._idle_timer._seconds = 120
        await user.press("u")
        await user.wait_for("There is no change to undo")
        await user.press("p")
        await user.choose("(start again)")
        await user.wait_for(lambda: app.session is not user.session and app.session.frame)


async def test_a_browser_gets_each_export_as_a_download_and_nothing_is_written(table, tmp_path):
    kiosk = Kiosk(frozenset([str(table)]), in_browser=True)
    before, sent = files_under(tmp_path), {}
    async with run_app({"data.file": str(table)}, kiosk=kiosk) as user:
        user.app.deliver_binary = lambda file, save_filename: sent.update({save_filename: file})
        await user.finish_run()
        for choices in ("preset", "model", "script", "screenshot", "figure svg", "predictions my"):
            n_sent = len(sent)
            await user.press("e")
            for choice in choices.split():
                await user.choose(choice)
            await user.wait_for(lambda n_sent=n_sent: len(sent) > n_sent)
    assert files_under(tmp_path) == before
    content = {name: file.read() for name, file in sent.items()}
    assert tomllib.loads(content["my-preset.toml"].decode())["data"] == {"file": table.name}
    assert b"sklearn" in content["experiment.py"]
    assert b"<svg" in content["figure.svg"] and b"<svg" in content["fitscope.svg"]
    assert content["predictions.csv"].count(b"\n") == 61
    (tmp_path / "model.fitscope").write_bytes(content["model.fitscope"])
    assert load_model(tmp_path / "model.fitscope").target.name == "cc"


def test_the_command_sees_only_its_own_table_and_nothing_of_the_account(start, table, tmp_path):
    user_folder().mkdir(parents=True)
    (user_folder() / "exam-answers.toml").write_text('title = "Private"')
    (user_folder().parent / "finished-lessons.txt").write_text("svm\ntrees")
    (tmp_path / "marks.csv").write_text("a,b\n1,2\n")
    before = files_under(tmp_path)
    terminal = start("--kiosk", "--data", table.name)
    terminal.type("o")
    terminal.wait_for(lambda: table.name in terminal.text.partition("Open a table")[2])
    assert "marks" not in terminal.text
    terminal.type("escape", "p", "exam-answers")
    terminal.wait_for("Nothing matches")
    terminal.type("escape", "e", "preset", "enter")
    terminal.wait_for("on the clipboard")
    terminal.type("escape", "g")
    terminal.wait_for("0 of")
    terminal.type("naive-bayes", "enter", "n" * 2 * len(load_lesson("naive-bayes").steps))
    terminal.type("escape", "g")
    terminal.wait_for("1 of 33 finished")
    terminal.type("escape", "q")
    assert terminal.wait_for_exit() == 0
    assert files_under(tmp_path) == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--kiosk", "--out", "results"], "--kiosk opens the app, and --out runs without it"),
        (["--kiosk", "--set", "data.rows=50000"], "at most 20,000 rows"),
        (["--kiosk", "--data", "missing.csv"], "Cannot read"),
        (["--kiosk", "--preset", "assignment-spirals", "--data", "xor"], "fixes data.name"),
        (["--idle", "60"], "Add --kiosk"),
    ],
)
def test_the_teacher_hears_of_a_fault_before_any_visitor_does(arguments, message):
    with Terminal(*arguments, size=(200, 24)) as terminal:
        assert terminal.wait_for_exit() == 2
        assert message in terminal.text

from pathlib import Path

from support.pilot import run_app

from fitscope.presets.lessons import load_lesson
from fitscope.presets.lessons.finished import finished_lessons
from fitscope.tui.app.state import lesson_progress

STORED = Path(__file__).parents[3] / "stored"


def write_format_1(folder):
    steps = (
        f'[[steps]]\npreset = "line-descent"\nquestion = "Why?"\nanswer = "Reason {number}."\n'
        for number in (1, 2)
    )
    (folder / "mine.toml").write_text("".join(steps))
    return "mine.toml"


async def test_a_lesson_asks_reveals_and_returns_to_its_step_after_a_change(tmp_path):
    lesson = load_lesson(write_format_1(tmp_path))
    async with run_app(lesson=lesson) as user:
        progress, answer = user.app.main_screen.lesson, lesson.steps[0].answer[:20]
        await user.wait_for("n reveal")
        assert (user.status.status, user.status.step) == ("paused", 0)
        assert answer not in user.text
        assert user.session.frame.view.options.concealed
        height = user.workspace.plots.size.height
        await user.press("space")
        await user.wait_for(answer)
        await user.wait_for(lambda: user.status.step > 0)
        assert user.workspace.plots.size.height == height
        await user.press("n", "R")
        await user.wait_for("n back to the lesson")
        await user.press("n")
        await user.wait_for("n reveal")
        assert f"2 of {len(lesson.steps)}" in user.text
        await user.press("N")
        assert progress.index == 0


async def test_a_lesson_is_opened_left_and_finished():
    async with run_app() as user:
        screen = user.app.main_screen
        await user.type("glearning-rate", "enter")
        await user.type("gleave", "enter")
        assert screen.lesson is None
        assert user.setting("data.name") == "line"
        await user.type("nlearning-rate", "enter")
        while screen.lesson:
            await user.press("n")
        await user.wait_for("That is the end of this lesson")
        assert not screen.lesson_panel.display
        assert finished_lessons() == {"learning-rate"}
        await user.press("n")
        assert screen.lesson.lesson.name == "scaling"
        await user.press("g")
        assert [line.split()[1] for line in user.listed() if "✓" in line] == ["learning-rate"]


async def test_choices_a_reveal_and_a_goal_leave_a_still_plot_of_13_rows():
    async with run_app(lesson=load_lesson(str(STORED / "format-2/lesson.toml"))) as user:
        screen, plots = user.app.main_screen, user.workspace.plots
        await user.wait_for("a) Training    b) Validation    c) Both")
        region = plots.region
        assert region.height - 2 >= 13
        row = next(y for y, line in enumerate(user.text.splitlines()) if "b) Val" in line)
        await user.click(screen.lesson_panel, (20, row))
        await user.wait_for("✗ b) Validation. It is, but the line misses")
        await user.press("c")  # which at other times copies the command
        await user.wait_for("✓ c) Both. The line is too simple")
        assert plots.region == region

        await user.press("n")
        await user.wait_for(lambda: user.session.is_frame_current and user.status.diagnosis)
        assert user.status.diagnosis.message[:20] not in user.text
        assert "1 Fit" not in user.text
        await user.press("m", "i")
        assert user.status.diagnosis.message[:20] not in user.text
        assert user.setting("regularizer.name") is None

        await user.press("escape", "n", "n")
        await user.wait_for("✗ Not yet: validation MSE")
        await user.press("tab", "enter")  # the form opens on the free setting
        await user.choose("2")
        await user.wait_for("✓ Goal met: validation MSE is 1.06 (goal: under 1.5).")
        assert "Degree 2 is the shape" in user.text


async def test_a_teacher_s_lesson_plays_by_itself_in_a_loop(tmp_path, monkeypatch):
    monkeypatch.setattr(lesson_progress, "MIN_READING_SECONDS", 0.5)
    steps = (f'[[steps]]\ntext = "[/b]{word}"\npreset = "line-exact"\n' for word in ("one", "two"))
    (tmp_path / "mine.toml").write_text(f'format = 1\ntitle = "[/]Mine"\n{"".join(steps)}')
    async with run_app(lesson=load_lesson("mine.toml"), autoplay=True) as user:
        for text in ("[/]Mine", "[/b]one", "[/b]two", "[/b]one"):
            await user.wait_for(text)

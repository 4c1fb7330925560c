from support.pilot import run_app

from fitscope.presets.lessons import load_lesson
from fitscope.tui.app.state import lesson_progress


async def test_a_lesson_asks_reveals_and_returns_to_its_step_after_a_change():
    lesson = load_lesson("learning-rate")
    async with run_app(lesson=lesson) as user:
        progress, answer = user.app.main_screen.lesson, lesson.steps[0].answer[:20]
        await user.wait_for("n reveal")
        assert (user.status.status, user.status.step) == ("paused", 0)
        assert answer not in user.text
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


async def test_a_teacher_s_lesson_plays_by_itself_in_a_loop(tmp_path, monkeypatch):
    monkeypatch.setattr(lesson_progress, "MIN_READING_SECONDS", 0.5)
    steps = (f'[[steps]]\ntext = "[/b]{word}"\npreset = "line-exact"\n' for word in ("one", "two"))
    (tmp_path / "mine.toml").write_text(f'format = 1\ntitle = "[/]Mine"\n{"".join(steps)}')
    async with run_app(lesson=load_lesson("mine.toml"), autoplay=True) as user:
        for text in ("[/]Mine", "[/b]one", "[/b]two", "[/b]one"):
            await user.wait_for(text)

"""The attack's keys, its group in the form, and what they leave alone."""

import math
import shlex
from itertools import pairwise

from support.contexts import context_of
from support.pilot import run_app

from fitscope.presets.export.command import command_for, parse_setting
from fitscope.presets.lessons import load_lesson
from fitscope.tui.views.panes import draw

MOONS = {"data.name": "moons", "data.rows": 80, "model.name": "logistic"}
LESSON = """format = 2
title = "Attack"
[[steps]]
question = "How many flip?"
answer = "More."
set = { data.name = "moons", model.name = "tree", view.pane = "attack", attack.epsilon = 0.1 }
reveal = { attack.epsilon = 0.3, attack.norm = "2" }
"""


async def settled(user):
    """Wait for the final picture of the view that was last asked for, and return it."""
    user.app.main_screen.speed = math.inf
    await user.wait_for_frame()

    def is_final():
        frame = user.session.frame
        is_over = user.status.status != "running" and not user.session.is_studying
        return is_over and frame.view == user.workspace.requested_view and not frame.is_provisional

    await user.wait_for(is_final)
    return user.session.frame.panes[0][1]


async def test_the_keys_attack_without_training_again_and_the_command_gives_the_same_picture():
    async with run_app(MOONS) as user:
        await user.edit("features.degree", "2")
        await user.press("tab")
        await user.finish_run()
        run_id = user.session.frame.run_id
        await user.press("A")
        first = (await settled(user)).chosen
        await user.wait_for("[ ] epsilon  L norm")
        assert user.workspace.form.field_list.field.key == "attack.epsilon"

        await user.press("]", "]", "[", "L")
        content = await settled(user)
        assert 1 < user.setting("attack.epsilon") / first["attack.epsilon"] < 1.4
        assert user.setting("view.select") == first["view.select"]
        assert user.setting("model.threshold") is None and "in L2" in content.caption
        assert "before: degree 1" in [entry.label for entry in content.legend]
        flags = shlex.split(command_for(user.session.experiment))
        given = [value for flag, value in pairwise(flags) if flag == "--set"]
        again = context_of(values=MOONS | dict(map(parse_setting, given)))
        headless = draw("attack", again, *user.session.frame.panes[0][0].inner_size)
        assert (headless.title, headless.caption) == (content.title, content.caption)

        await user.press("u")
        assert "in L∞" in (await settled(user)).caption
        await user.click_plot(0, 0)
        await user.wait_for("The point: class 0")
        assert len(user.setting("view.query")) == 2 and user.setting("view.select") is None
        await user.press("escape")
        await user.wait_for("Decision regions")
        assert user.session.frame.run_id == run_id and "attack.norm" not in user.fields
        await user.press("]")
        assert user.setting("model.threshold") == 0.55


async def test_each_study_has_its_own_keys_and_reruns_alone_when_one_changes():
    async with run_app(MOONS | {"attack.method": "pgd"}) as user:
        await user.press("s")
        assert "extraction" in user.text and "Attacks" in user.text
        await user.choose("evasion")
        await settled(user)
        shown = user.session.frame.studied["attack.epsilon"]
        await user.wait_for(f"ε = {shown:g} ")
        run_id = user.session.frame.run_id
        await user.go_to("attack.epsilon")
        await user.press("right", "tab")
        assert shown < user.setting("attack.epsilon") < 1.4 * shown
        await user.wait_for(f"ε = {user.setting('attack.epsilon'):g} ")
        assert user.session.frame.run_id == run_id

        await user.press("s")
        await user.choose("membership")
        keys = [key for key in user.fields if key.startswith("attack.")]
        assert keys == ["attack.method", "attack.shadows"]
        assert user.fields["attack.method"].parameter.words == ("auto", "loss", "shadow")
        assert user.session.experiment.section("attack") == {}
        await user.press("u")
        assert (user.setting("study.kind"), user.setting("attack.method")) == ("evasion", "pgd")


async def test_the_arrows_choose_another_image_and_regression_is_refused():
    async with run_app({"data.name": "digits", "model.name": "tree"}) as user:
        await user.finish_run()
        await user.press("right")
        chosen = user.workspace.plots.selected
        await user.press("A")
        content = await settled(user)
        assert content.title.startswith(f"Row {chosen[0] + 1:,}") and "Perturbation" in user.text
        await user.press("right")
        assert tuple(user.setting("view.select")) == content.moves["right"]
        await user.edit("data.name", "sine")
        await user.wait_for_frame()
        await user.press("tab", "escape", "A")
        await user.wait_for("Choose data with classes")
        assert user.setting("view.pane") is None


async def test_a_lesson_sets_the_attack_and_its_answer_changes_it(tmp_path):
    (tmp_path / "attack.toml").write_text(LESSON)
    async with run_app(lesson=load_lesson(str(tmp_path / "attack.toml"))) as user:
        user.app.main_screen.speed = math.inf
        assert "flips" not in user.text
        await user.press("n")
        await user.wait_for(lambda: user.status.status == "converged")
        assert "ε = 0.3 in L2" in (await settled(user)).caption

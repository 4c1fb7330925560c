"""Running, remedies and studies."""

from support.pilot import run_app

from fitscope.presets.export.model_file import load_model
from fitscope.tui.app.widgets.timeline import Slider

SGD = {"data.name": "line", "optimizer.name": "sgd"}


async def test_stepping_rewinding_and_speed():
    async with run_app("line-descent") as user:
        await user.press("0", ".", ".", ".", ",")
        await user.wait_for(lambda: (user.status.status, user.status.step) == ("paused", 2))
        await user.wait_for("epoch 2 ")
        await user.press(">")
        await user.wait_for(lambda: user.status.step > 3)
        await user.press("-", "-", "-", "space")
        await user.wait_for("running ×1/8")
        await user.press("space", "+", "+", "+", "+")
        await user.wait_for("paused ×2")


async def test_sgd_is_stepped_rewound_and_explained_one_update_at_a_time():
    async def explanation_at(step):
        await user.wait_for(lambda: (user.status.status, user.status.step) == ("paused", step))
        await user.wait_for(f"update {step} ")
        return user.session.frame.panes[0][1].text()

    async with run_app(SGD) as user:
        await user.edit("optimizer.step", "update")
        await user.press("escape", "6")
        await user.wait_for_frame()
        await user.press("0", ".", ".")
        second = await explanation_at(2)
        await user.press(".")
        assert await explanation_at(3) != second
        await user.press(",")
        assert await explanation_at(2) == second


async def test_the_timeline_takes_the_mouse():
    async with run_app("line-descent") as user:
        await user.finish_run()
        slider, last = user.app.screen.query_one(Slider), user.status.step
        await user.click(slider, (slider.size.width // 2, 0))
        await user.wait_for(lambda: 0.4 * last < user.status.step < 0.6 * last)


async def test_a_new_seed_is_undone():
    async with run_app(SGD) as user:
        seed = user.session.experiment.seed
        await user.press("R")
        assert user.session.experiment.seed == seed + 1
        await user.press("u", "u")
        assert user.session.experiment.seed == seed
        await user.wait_for("There is no change to undo.")
        await user.press("r")
        await user.wait_for(lambda: "no change to undo" not in user.text)


async def test_one_key_fixes_a_divergence():
    async with run_app("line-diverges") as user:
        await user.finish_run()
        await user.wait_for("✗ diverged")
        await user.wait_for("0.484")  # the largest stable learning rate
        await user.press("m", "1")
        await user.finish_run()
        await user.wait_for("MSE 0.8066")


async def test_the_threshold_moves_the_confusion_matrix(headless):
    result = headless("--preset", "cancer-threshold", "--set", "model.threshold=0.5")
    fn, tp = result["metrics"]["validation"]["confusion"][1]
    async with run_app("cancer-threshold") as user:
        await user.press("4")
        await user.finish_run()
        await user.wait_for("[ ] threshold")
        await user.press(*"]]]]]]][")
        await user.wait_for("at threshold 0.5 ")
        await user.wait_for(lambda: f"malignant {fn} FN {tp} TP" in " ".join(user.text.split()))


async def test_a_search_s_winner_is_adopted_and_saved(headless, tmp_path):
    winner = headless("--preset", "find-alpha")["study"]["winner"]
    async with run_app("find-alpha") as user:
        await user.wait_for(lambda: not user.session.is_studying)
        await user.wait_for("m: set alpha")
        await user.press("enter")
        assert user.setting("regularizer.alpha") == winner["regularizer.alpha"]
        assert user.workspace.tab == "fit"
        await user.wait_for("Press e to save its model")
        await user.wait_for(lambda: user.session.is_frame_current and not user.session.is_running)
        assert (user.status.study_progress, user.status.winner) == (None, None)  # no second search
        await user.type("emodel", "enter")
        await user.press("ctrl+u")
        await user.type(str(tmp_path / "best"), "enter")
        await user.wait_for("Saved the model")
    assert (
        load_model(tmp_path / "best").settings.regularizer["alpha"] == winner["regularizer.alpha"]
    )


async def test_a_study_is_chosen_and_cancelled():
    endless = {"stop.tolerance": 0, "stop.max_steps": 10**9}
    async with run_app(SGD | endless) as user:
        await user.type("scv", "enter")
        assert (user.workspace.tab, user.setting("study.kind")) == ("study", "cv")
        await user.wait_for("escape cancels")
        await user.press("escape")
        await user.wait_for(lambda: not user.session.is_studying)


async def test_a_study_s_conclusion_shows_before_its_cells_warnings():
    async with run_app("classifiers-on-moons") as user:
        await user.wait_for(lambda: not user.session.is_studying)
        await user.wait_for("m: set model bagging · i: 1 warning")
        warning = user.status.warnings[0][:40]
        assert warning not in user.text
        await user.press("i")
        await user.wait_for(warning)

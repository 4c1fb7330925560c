"""The cursor, the points that it edits, and scrolling."""

from support.pilot import run_app

RIGHT_BUTTON = 3


async def test_an_outlier_pulls_the_line_and_is_saved_with_the_preset(headless):
    async with run_app("line-exact") as user:
        await user.click_plot(0.95, 0.95)
        await user.wait_for("predicts")
        await user.press("a")
        await user.wait_for("row 101")
        await user.press("e")
        await user.choose("preset")
        await user.type("mine", "enter")
        await user.wait_for("Saved the preset")
        result = headless("--preset", "mine")
        assert result["data"]["rows"] == 101
        assert result["parameters"]["coefficients"][0] < 2.7
        await user.press("d")
        await user.wait_for("MSE 0.8066")
        await user.type("pmine")
        assert user.listed()[0].startswith("mine ")


async def test_a_second_click_adds_a_point_and_a_right_click_removes_it():
    async with run_app("line-exact") as user:
        await user.wait_for("MSE 0.8066")
        await user.click_plot(0.95, 0.95)
        assert not user.setting("data.edits")
        await user.click_plot(0.95, 0.95)
        await user.wait_for("row 101")
        await user.wait_for(lambda: "MSE 0.8066" not in user.text)
        await user.click_plot(0.95, 0.95, RIGHT_BUTTON)
        await user.wait_for("MSE 0.8066")


async def test_a_point_is_relabelled_by_keyboard():
    async with run_app({"data.name": "moons", "model.name": "knn"}) as user:
        await user.press("left")
        await user.wait_for("a add 0")
        await user.press("b")
        await user.wait_for("a add 1")
        await user.press("t")
        await user.wait_for(lambda: user.setting("data.edits"))
        assert "relabel" in user.setting("data.edits")[0]
        await user.press("escape")
        assert user.workspace.plots.cursor is None


async def test_a_click_or_enter_on_the_surface_sets_the_start():
    async with run_app("line-descent") as user:
        await user.press("2")
        await user.click_plot(0.2, 0.2)
        await user.wait_for(lambda: user.setting("optimizer.init") == "given")
        clicked = user.setting("optimizer.weights")
        await user.wait_for_frame()
        await user.press("shift+right", "enter")
        await user.wait_for(lambda: user.setting("optimizer.weights") != clicked)
        await user.press("a")
        await user.wait_for("Points are edited on the fit")


async def test_the_arrows_choose_a_node_and_scroll_a_long_table():
    async with run_app("iris-tree") as user:
        await user.finish_run()
        await user.press("3")
        await user.wait_for_frame()
        await user.press("down")
        await user.wait_for(lambda: user.session.frame.view.options.selected)
        await user.type("plasso-path", "enter")
        await user.wait_for_frame()
        await user.wait_for(lambda: not user.session.is_studying)
        await user.press("z")
        await user.wait_for("more below")
        await user.press(*["pagedown"] * 4)
        await user.wait_for("the end")


def test_two_drags_paint_two_classes_and_one_undo_takes_back_a_whole_stroke(start):
    terminal = start("--preset", "paint", "--tui")
    terminal.wait_for("Click or drag")
    terminal.drag((15, 6), (24, 6))
    terminal.wait_for(lambda: "Click or drag" not in terminal.text and "●" * 10 in terminal.line(6))
    terminal.type("b")
    terminal.drag((50, 14), (59, 14))
    terminal.wait_for("training accuracy 1.000")
    assert (terminal.line(6).index("●"), terminal.line(14).index("▲")) == (15, 50)
    terminal.type("u")
    terminal.wait_for("no model yet")
    terminal.wait_for(lambda: "▲" not in terminal.line(14))
    assert "●" * 10 in terminal.line(6)

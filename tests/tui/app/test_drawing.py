from support.pilot import run_app


async def test_a_digit_is_drawn_with_the_keys_and_outlasts_the_model():
    async with run_app({"data.name": "digits", "model.name": "knn"}) as user:
        await user.wait_for("mistakes first")
        await user.press("right", "enter")
        await user.wait_for("Draw on row")
        await user.press("backspace")
        await user.wait_for("for a blank image")
        await user.type("a", *["up"] * 4, "a", *["down"] * 8, "a")
        await user.wait_for(lambda: "Your drawing" in user.text and "Predicts 1" in user.text)
        drawing = user.workspace.plots.drawing
        user.session.change({"model.name": "naive-bayes"})
        await user.wait_for_frame()
        assert user.session.frame.view.options.drawing == drawing
        assert user.setting("data.edits") is None

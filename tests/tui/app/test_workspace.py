"""Tabs, zoom, the folding form and the options of the view."""

from support.pilot import run_app
from textual import events
from textual.widgets import Tabs


async def test_a_tab_is_chosen_by_key_or_by_click_and_is_saved():
    async with run_app() as user:
        await user.press("3")
        assert user.app.screen.query_one(Tabs).active == user.setting("view.tab") == "model"
        await user.click("Tab#explain")
        await user.wait_for(lambda: user.session.frame.view.tab == "explain")
        assert user.app.focused is user.workspace.plots


async def test_the_plots_get_all_but_six_rows():
    async with run_app(size=(80, 24)) as user:
        assert user.workspace.plots.size == (80, 18)


async def test_the_form_folds_away_on_a_narrow_screen_and_in_zoom():
    async with run_app() as user:
        form = user.workspace.form
        assert not form.display
        await user.press("tab")
        assert form.display and form.has_focus_within
        await user.press("escape")
        assert not form.display
        await user.pilot.resize_terminal(130, 40)
        await user.wait_for("Regularizer")
        for pane in ("fit", "loss", "scores"):
            await user.press("z")
            await user.wait_for_frame()
            assert [box.pane for box, _ in user.session.frame.panes] == [pane]
            assert not form.display
        await user.press("escape")
        assert form.display


async def test_keys_still_work_after_the_terminal_loses_the_focus():
    async with run_app() as user:
        await user.press("tab")
        user.app.post_message(events.AppBlur())
        await user.wait_for(lambda: not user.app.app_focus)
        await user.press("down", "2")
        assert user.workspace.form.field_list.field.key == "data.rows"
        assert user.workspace.tab == "surface"


async def test_the_worker_is_told_each_option_of_the_view():
    async with run_app({"data.name": "iris"}) as user:
        await user.press("l", "j", "T", "k", "x")
        await user.choose("sepal_width")
        await user.choose("petal_length")
        await user.wait_for(lambda: user.session.frame.view.options.axes)
        options = user.session.frame.view.options
        assert tuple(options.axes) == ("sepal_width", "petal_length")
        assert options.log_loss and options.show_objective and not options.terminal.dark
        assert not user.app.current_theme.dark
        await user.wait_for("1 pinned")
        await user.press("K")
        await user.wait_for(lambda: user.status.n_pinned == 0)


async def test_pictures_overlays_points_and_runs_side_by_side_are_chosen_by_key():
    async with run_app("line-exact") as user:
        await user.press("h")
        await user.wait_for("points hidden")
        await user.press("w")
        await user.choose("truth")
        assert user.setting("view.overlays") == ["truth"]
        await user.press("S")
        await user.wait_for("no other run yet")
        await user.press("R")
        await user.wait_for_frame()
        await user.press("S")
        await user.wait_for("this run")
        assert "seed 42" in user.text
        await user.press("S", "v")
        await user.choose("norms")
        await user.wait_for(lambda: user.workspace.plots.main_pane == "norms")
        assert (user.workspace.tab, user.setting("view.compare")) == ("surface", None)

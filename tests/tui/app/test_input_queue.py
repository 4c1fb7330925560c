"""Keys that arrive in one burst act as if each had been typed at leisure."""

from support.pilot import run_app


async def test_keys_typed_right_after_opening_a_dialog_go_to_it_and_the_next_ones_do_not():
    async with run_app() as user:
        await user.type("piris-tx", "backspace", "enter", "3", "R")
        assert (user.setting("data.name"), user.setting("model.name")) == ("iris", "tree")
        assert user.workspace.tab == "model"
        assert user.session.experiment.seed == 43


async def test_a_burst_passes_through_the_palette_and_a_chain_of_dialogs(tmp_path):
    async with run_app() as user:
        await user.type(":save a preset", "enter", *"preset", "enter", *"./a.toml", "enter", "7")
        assert (tmp_path / "a.toml").exists()
        assert user.workspace.tab == "data"


async def test_a_burst_reaches_the_form_before_it_has_been_laid_out():
    async with run_app() as user:
        await user.type("", "tab", "pagedown", "pageup", "down", "enter", *"50", "enter", "tab")
        assert user.setting("data.rows") == 50
        assert user.app.focused is user.workspace.plots

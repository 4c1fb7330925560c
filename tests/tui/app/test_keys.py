"""The footer, the help and the palette, which are all made from the bindings."""

from itertools import chain

import pytest
from support.pilot import run_app
from textual.widgets import Footer

from fitscope.tui.app import keys
from fitscope.tui.app.dialogs.select import SelectDialog


@pytest.mark.parametrize("width", [40, 80, 100])
async def test_the_footer_follows_the_focus_and_always_ends_with_help_and_quit(width):
    async with run_app(size=(width, 24)) as user:
        for label in ("tab settings", "nudge"):
            await user.wait_for(lambda label=label: label in user.text.splitlines()[-1])
            assert user.text.endswith("? help  q quit")
            await user.press("tab")


async def test_a_click_on_the_footer_presses_its_key():
    async with run_app() as user:
        await user.wait_for("p presets")
        await user.click(Footer, (user.text.splitlines()[-1].index("presets"), 0))
        await user.wait_for(lambda: isinstance(user.app.screen, SelectDialog))


async def test_the_help_lists_every_command():
    async with run_app(size=(80, 110)) as user:
        await user.press("?")
        for binding in chain(*keys.HELP_SECTIONS.values()):
            await user.wait_for(binding.tooltip)
        await user.press("q")
        assert user.app.screen is user.app.main_screen


async def test_every_dialog_takes_its_keys_on_a_screen_too_small_to_show_it():
    async with run_app() as user:
        await user.pilot.resize_terminal(5, 3)
        for key in ":p?o":
            await user.type(key, "pagedown", "down", "pageup", "escape")
            assert user.app.screen is user.app.main_screen
        await user.pilot.resize_terminal(130, 40)
        await user.wait_for("Regularizer")
        await user.wait_for("Scores")


async def test_the_palette_offers_what_applies_and_runs_it():
    async with run_app() as user:
        await user.press(":")
        assert any("Step back" in line for line in user.listed())
        assert not any("Leave zoom" in line for line in user.listed())
        await user.choose("fill the")
        assert user.workspace.zoom == 1  # the fit already had the whole screen
        await user.press("ctrl+p")
        await user.choose("leave zoom")
        assert user.workspace.zoom is None

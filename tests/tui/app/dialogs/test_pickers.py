from support.pilot import run_app
from textual.widgets import OptionList

from fitscope.presets.files import load_preset
from fitscope.presets.topics import TOPICS
from fitscope.tui.app.dialogs.select import MAX_LISTED, Choice, SelectDialog


async def test_a_table_is_found_by_walking_through_folders(table):
    (table.parent / "inner").mkdir()
    (table.parent / "notes.md").touch()
    async with run_app() as user:
        await user.press("o")
        assert [line.strip() for line in user.listed()] == [table.name, "../", "inner/"]
        await user.choose("inner")
        assert [line.strip() for line in user.listed()] == ["../"]
        await user.press("enter")
        await user.choose("my")
        assert user.setting("data.file") == str(table)
        await user.wait_for_frame()
        assert user.session.loaded.target.name == "cc"


async def test_an_escape_code_in_a_folder_s_name_is_not_sent_to_the_terminal(tmp_path):
    (tmp_path / "x\x1b[31m").mkdir()
    async with run_app() as user:
        await user.type("ox")
        await user.wait_for("x\\x1b[31m/")
        await user.press("enter")
        await user.wait_for("x?[31m/")
        assert "\x1b" not in user.text


async def test_a_bad_table_is_explained_and_undone(tmp_path):
    (tmp_path / "[@click]empty.csv").write_text("")
    async with run_app(size=(200, 24)) as user:
        await user.press("o")
        await user.choose("[@click]empty.csv")
        await user.wait_for("This cannot run")
        assert "[@click]empty.csv" in user.workspace.plots.query_one("#placeholder").content.plain
        await user.press("u")
        await user.wait_for_frame()
        assert user.setting("data.name") == "moons"


async def test_a_long_list_is_cut_but_keeps_its_current_choice_and_is_searched_whole():
    choices, answers = [Choice(f"column {i}") for i in range(20_000)], []
    async with run_app() as user:
        await user.app.push_screen(SelectDialog("Target", choices, answers.append, "column 19999"))
        assert len(user.listed()) == MAX_LISTED + 2
        highlighted = user.app.screen.query_one(OptionList).highlighted_option
        assert highlighted.prompt.plain.strip() == "column 19999"
        await user.choose("column 12345")
        assert answers == ["column 12345"]


async def test_presets_are_under_headings_that_the_highlight_skips():
    (topic, names), (next_topic, next_names), *_ = TOPICS.items()
    async with run_app() as user:
        await user.press("p")
        assert [user.listed()[row] for row in (0, len(names) + 1)] == [topic, next_topic]
        await user.type("", "up", *["down"] * len(names), "enter")
        assert user.session.experiment == load_preset(next_names[0])


async def test_a_click_chooses_from_the_list_and_a_click_outside_cancels():
    async with run_app() as user:
        await user.press("p")
        await user.click(None)
        assert user.app.screen is user.app.main_screen
        await user.type("ptennis-id")
        await user.wait_for("tennis-id3")
        await user.click(user.app.screen.query_one(OptionList))
        await user.wait_for(lambda: user.setting("model.name") == "tree")

import pytest

from fitscope.presets.files import user_folder
from fitscope.tui.cli.entry_point import TOPICS


@pytest.mark.parametrize("topic", TOPICS)
def test_a_list_shows_what_its_json_holds(fitscope, result_of, topic):
    names = [entry["name"] for entry in result_of("list", topic)]
    starts = [line.split(" ")[0] for line in fitscope("list", topic, "--ascii").stdout.splitlines()]
    assert names == [word for word in starts[1:-1] if word]
    assert names == [entry["name"] for entry in result_of("list")[topic]]


def test_a_broken_preset_of_the_users_hides_no_other(fitscope):
    user_folder().mkdir(parents=True)
    (user_folder() / "mine.toml").write_text("[")
    listed = " ".join(fitscope("list", "presets").stdout.split())
    assert "line-exact" in listed
    assert "not valid TOML" in listed


def test_lesson_alone_lists_the_lessons(fitscope):
    assert fitscope("lesson").stdout == fitscope("list", "lessons").stdout
    assert "Unknown lesson" in fitscope("lesson", "absent", status=2).stderr

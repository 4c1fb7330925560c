import pytest

from fitscope.presets.files import user_folder
from fitscope.presets.lessons import lesson_paths
from fitscope.presets.lessons.finished import record_finished
from fitscope.tui.cli.entry_point import TOPICS


@pytest.mark.parametrize("topic", TOPICS)
def test_a_list_shows_what_its_json_holds(fitscope, result_of, topic):
    names = [entry["name"] for entry in result_of("list", topic)]
    starts = [line.split(" ")[0] for line in fitscope("list", topic, "--ascii").stdout.splitlines()]
    assert names == [word for word in starts[:-1] if word not in ("", "--")]
    assert names == [entry["name"] for entry in result_of("list")[topic]]


def test_a_broken_preset_of_the_users_hides_no_other(fitscope):
    user_folder().mkdir(parents=True)
    (user_folder() / "mine.toml").write_text("[")
    listed = " ".join(fitscope("list", "presets").stdout.split())
    assert "line-exact" in listed
    assert "not valid TOML" in listed.partition("Your presets")[2]


def test_finished_lessons_are_marked_and_the_next_is_named(fitscope, result_of):
    first, second, *_ = lesson_paths()
    record_finished(first)
    assert [entry["name"] for entry in result_of("list", "lessons") if entry["finished"]] == [first]
    listed = " ".join(fitscope("lesson").stdout.split())
    assert listed.count("(finished)") == 1
    assert listed.endswith(f"fitscope lesson {second}")


def test_lesson_alone_lists_the_lessons(fitscope):
    assert fitscope("lesson").stdout == fitscope("list", "lessons").stdout
    assert "Unknown lesson" in fitscope("lesson", "absent", status=2).stderr

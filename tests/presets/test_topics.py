from itertools import chain

from fitscope.presets.catalogue import entries
from fitscope.presets.files import BUILTIN, user_folder
from fitscope.presets.topics import TOPICS, USER_TOPIC

LISTED = list(chain(*TOPICS.values()))


def test_every_built_in_preset_is_in_exactly_one_topic():
    assert sorted(LISTED) == sorted(path.stem for path in BUILTIN.glob("*.toml"))


def test_the_user_s_presets_follow_the_topics():
    user_folder().mkdir(parents=True)
    (user_folder() / "a-mine.toml").write_text('title = "Mine"')
    found = entries("presets")
    assert [entry["name"] for entry in found if entry["name"] in LISTED] == LISTED
    assert (found[-1]["name"], found[-1]["topic"]) == ("a-mine", USER_TOPIC)

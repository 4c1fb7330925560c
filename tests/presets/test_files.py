import tomllib
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fitscope.presets.catalogue import all_keys
from fitscope.presets.experiment import Experiment
from fitscope.presets.files import (
    BUILTIN,
    MAX_BYTES,
    experiment_in,
    load_preset,
    preset_paths,
    preset_text,
    user_folder,
)
from fitscope.presets.preparation import prepare
from fitscope.solvers.common.errors import InputError

PRESET = 'title = "Café"\n[data]\nfile = "t.csv"\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_table_is_found_beside_its_preset(tmp_path, encoding, end):
    (tmp_path / "p.toml").write_text(PRESET, encoding, newline=end)
    experiment = load_preset(str(tmp_path / "p.toml"))
    assert (experiment.title, experiment.get("data.file")) == ("Café", str(tmp_path / "t.csv"))


def test_a_users_preset_is_listed_and_hides_none():
    user_folder().mkdir(parents=True)
    for name in ("mine", "ridge"):
        (user_folder() / f"{name}.toml").write_text("seed = 7")
    assert load_preset("mine").seed == 7
    assert preset_paths()["ridge"].parent == BUILTIN


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"format = 2", "Upgrade"),
        (b"format = true", "Write format = 1"),
        (b"[model]\nname = svm", "line 2"),
        (b"seed = " + b"9" * 5000, "not valid TOML"),
        (b"a = " + b"[" * 5000, "not valid TOML"),
        (PRESET.encode("utf-16"), "UTF-8"),
        (b"[modle]", "Did you mean 'model'"),
        (b'model = "svm"', "model is a section"),
        (b"#" * (MAX_BYTES + 1), "over the limit"),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_a_bad_file_is_refused(tmp_path, content, message):
    (tmp_path / "p.toml").write_bytes(content)
    with pytest.raises(InputError, match=message):
        load_preset(str(tmp_path / "p.toml"))


@pytest.mark.parametrize("name", ["rigde", "absent.toml", "~no-such-user/p.toml", "x" * 300, "a\0"])
def test_a_name_that_is_no_preset(name):
    with pytest.raises(InputError, match=r"Unknown preset|Check the path"):
        load_preset(name)


WORDS = ["line", "iris", "svm", "tree", "bagging", "voting", "ridge", "sgd", "auto", "none", "~x"]
VALUES = st.recursive(
    st.sampled_from([*WORDS, -1, 0, 1, 3, 0.5, 1e300, 2**63, float("inf"), True])
    | st.text(max_size=5)
    | st.dates(),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["name", "add", "target", "remove"]), inner, max_size=2)
    ),
    max_leaves=3,
)
NAMES = ["data.name", "data.file", "model.name", "optimizer.name", "regularizer.name"]
KEYS = st.sampled_from([*NAMES, "model.base", "model.base.name", "title"]) | st.sampled_from(
    all_keys()
)


@settings(max_examples=400)
@given(st.sampled_from(sorted(preset_paths())), st.dictionaries(KEYS, VALUES, max_size=2))
def test_any_preset_is_prepared_or_refused(name, values):
    with suppress(InputError):
        changed = load_preset(name).with_values(values)
        resolved = prepare(experiment_in(changed.tables, BUILTIN)).resolved()
        tables = tomllib.loads(preset_text(resolved))
        assert tables.pop("format") == 1
        assert prepare(Experiment(tables)).settings.tables() == prepare(changed).settings.tables()

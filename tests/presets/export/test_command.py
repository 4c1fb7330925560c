import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fitscope.presets.experiment import Experiment
from fitscope.presets.export.command import command_for, format_setting, parse_setting
from fitscope.solvers.common.errors import InputError

scalars = st.text() | st.integers() | st.floats(allow_nan=False) | st.booleans()
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner),
    max_leaves=6,
)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("model.C=10", 10),
        ("model.C = 1e-3", 0.001),
        ("model.kernel=rbf", "rbf"),
        ("model.intercept=false", False),
        ("model.max_depth=", None),
        ("data.features=a,b c", "a,b c"),
        ('data.features=["a,b"]', ["a,b"]),
        ("data.target=1.50", "1.50"),
        ("data.target=[bold]", "[bold]"),
        ("data.positive=true", "true"),
        ("data.separator=,", ","),
        ("model.C=1#0", "1#0"),
        ("model.C=1,", "1,"),
        ('model.base={name="tree", max_depth=2}', {"name": "tree", "max_depth": 2}),
    ],
)
def test_set_reads_toml_or_text(text, value):
    found = parse_setting(text)[1]
    assert (found, type(found)) == (value, type(value))


@pytest.mark.parametrize("text", ["model.C", "=1", "model..C=1", "model.base={name=tree}"])
def test_a_malformed_set_is_refused(text):
    with pytest.raises(InputError):
        parse_setting(text)


@given(values)
def test_any_value_survives_a_flag(value):
    text = format_setting("model.key", value)
    assert text.isprintable()
    assert parse_setting(text) == ("model.key", value)


@given(st.text())
def test_any_column_name_stays_one_printable_word(name):
    command = command_for(Experiment({"data": {"target": name}}))
    _, flag, word = shlex.split(command)
    assert command.isprintable()
    assert (word if flag == "--target" else parse_setting(word)[1]) == name


def test_the_command_uses_the_short_flags():
    chosen = {"title": "Prose", "data.name": "moons", "model.name": "svm", "model.C": 10.0}
    command = command_for(Experiment().with_values(chosen))
    assert command == "fitscope --data moons --model svm --set model.C=10.0"

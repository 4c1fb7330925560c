import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.parameters import Parameter, read_section

RATE = Parameter("rate", "float", "auto", "", positive=True, words=("auto",))
DEPTH = Parameter("depth", "int", 3, "", low=1, high=50, words=("none",))
KERNEL = Parameter("kernel", "choice", "rbf", "", words=("linear", "rbf"))
POWER = Parameter("p", "float", 2.0, "", low=1, words=("inf",))
FLAG = Parameter("flag", "bool", True, "")
START = Parameter("start", "floats", (), "")


@pytest.mark.parametrize(
    ("parameter", "given_value", "expected"),
    [
        (RATE, "1e-3", 0.001),
        (RATE, " AUTO ", "auto"),
        (RATE, np.float32(0.5), 0.5),
        (DEPTH, "1e1", 10),
        (DEPTH, np.int64(4), 4),
        (DEPTH, None, "none"),
        (KERNEL, "RBF", "rbf"),
        (POWER, np.inf, "inf"),
        (FLAG, "No", False),
        (START, "1, -2.5", (1.0, -2.5)),
        (START, np.array([1, 2]), (1.0, 2.0)),
    ],
)
def test_values_are_read_from_text_toml_and_numpy(parameter, given_value, expected):
    value = parameter.read(given_value)
    assert value == expected
    assert type(value) is type(expected)


@pytest.mark.parametrize("value", [0, -1, "nan", "inf", "fast", True, [1], {}, 10**400])
def test_a_bad_number_is_refused_with_what_would_do(value):
    with pytest.raises(InputError, match=r"optimizer\.rate must be a number above 0 or auto"):
        RATE.read(value, "optimizer")


def test_a_fraction_is_no_whole_number():
    with pytest.raises(InputError, match="whole number from 1 up to 50"):
        DEPTH.read(2.5)


def test_unknown_keys_and_choices_get_the_nearest():
    with pytest.raises(InputError, match=r"Did you mean 'model\.kernel'"):
        read_section("model", [DEPTH, KERNEL], {"kernal": "rbf"})
    with pytest.raises(InputError, match="Did you mean 'linear'"):
        KERNEL.read("liner")


anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=6),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)


@given(st.sampled_from([RATE, DEPTH, KERNEL, POWER, FLAG, START]), anything)
def test_reading_gives_a_stable_value_or_a_clear_error(parameter, value):
    try:
        read = parameter.read(value)
    except InputError as error:
        assert parameter.name in str(error)
    else:
        assert parameter.read(read) == read

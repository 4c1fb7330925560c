"""Reading `model.inputs` as people type it."""

import numpy as np
import pytest
from pytest import approx

from fitscope.solvers.common.data import Column
from fitscope.solvers.neural.inputs import input_values, read_inputs

TERMS = Column("Age"), Column("a*b"), Column("x1")
ROW = np.array([[2.0, 3.0, 5.0]])


@pytest.mark.parametrize(
    ("text", "name", "value"),
    [
        ("age", "Age", 2),
        ("X2", "a*b", 3),
        ("x1", "x1", 5),
        ("a*b", "a*b", 3),
        ("Age ^ 2", "Age²", 4),
        ("Age**2", "Age²", 4),
        ("x1²", "x1²", 25),
        ("x1 * Age", "Age·x1", 10),
        ("a*b*x1", "a*b·x1", 15),
        ("SIN( age )", "sin(Age)", np.sin(2)),
        ("sin(2.5·x1)", "sin(2.5·x1)", np.sin(12.5)),
    ],
)
def test_an_input_has_its_name_and_value(text, name, value):
    (found,) = inputs = read_inputs([text], TERMS)
    assert found.name(TERMS) == name and input_values(inputs, ROW)[0, 0] == approx(value)
    assert read_inputs([name, text], TERMS) == inputs


@pytest.mark.parametrize("text", ["x4", "x0", "Age^3", "cos(Age)", "sin(0*Age)", "*" * 600, ""])
def test_anything_else_is_refused_with_the_terms(text):
    with pytest.raises(ValueError, match=r"The terms are Age, a\*b and x1"):
        read_inputs([text], TERMS)

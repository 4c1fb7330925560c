import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fitscope.presets.data.expressions import columns_in, evaluate, parse_expression, rename_columns
from fitscope.solvers.common.errors import InputError

ROW = {
    "a": 8.0,
    "b": 2.0,
    "gap": math.nan,
    "1stFlrSF": 30.0,
    "capital-gain": 50.0,
    "Sale Price": 700.0,
    "Sepal.Length": 1.5,
    "größe": 4.0,
    "class": 3.0,
    "log": 5.0,
    "2019": 11.0,
    "weight (kg)": 60.0,
}


def value_of(text):
    columns = {name: np.array([cell]) for name, cell in ROW.items()}
    return float(np.ravel(evaluate(parse_expression(text, list(ROW)), columns))[0])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a / b + 1", 5),
        ("-b^2 + a", 4),
        ("b ** 3 ** 2", 512),
        ("a × b ÷ 4 − 1", 3),
        ("a // 3 + a % 3", 4),
        ("LOG(a) / ln(b)", 3),
        ("sqrt(abs(b - 18)) * sin(pi / 2)", 4),
        ("max(a, b, 9) - min(a, b)", 7),
        ("(a > b) + (a == 8) + (a <= b)", 2),
        ("1e3 * .5 * b + 010", 1010),
        ("1stFlrSF + capital-gain", 80),
        ("sale price / 7 + sale_price", 800),
        ("`Sale Price` + \"capital-gain\" + 'a'", 758),
        ("Sepal.Length * größe + class", 9),
        ("log + log(1)", 5),
        ("`2019` + 2019.0", 2030),
        ("weight (kg) / b", 30),
    ],
)
def test_an_expression_has_its_textbook_value(text, expected):
    assert value_of(text) == pytest.approx(expected)


@pytest.mark.parametrize(
    "text",
    ["a / 0", "log(b - 2)", "sqrt(-a)", "1 / (a / 0)", "a ^ 9 ^ 9 ^ 9", "gap > 1", "max(gap, 1)"],
)
def test_what_has_no_finite_value_is_missing(text):
    assert math.isnan(value_of(text))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("__import__('os').system('true')", "Unknown function '__import__'"),
        ("a.__class__", "Unknown column"),
        ("a[0]", r"It holds '\['"),
        ("lambda: a", "Unknown column 'lambda'"),
        ("a if b else a", "Unknown column 'if'"),
        ("a = b", "It holds '='"),
        ("a +", "not a complete expression"),
        ("a b", "not a complete expression"),
        ("(a)(b)", "not a complete expression"),
        ("a, b", "not a complete expression"),
        ("max(*a, b)", "not a complete expression"),
        ("a << b", "not a complete expression"),
        ("", "not a complete expression"),
        ("log(a, 10)", "log takes one value"),
        ("max(a)", "two or more values from each row"),
        ("mean(a)", "Unknown function 'mean'"),
        ("1 < a < 9", "chains comparisons"),
        ("a - 2019", "both a number and a column"),
        ("(" * 2000 + "a" + ")" * 2000, "not a complete expression"),
        ("-" * 1000 + "a", "nests over 200"),
        ("a+" * 3000 + "a", "over 5,000 characters"),
    ],
    ids=lambda text: text[:30],
)
def test_anything_else_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        value_of(text)


ARITHMETIC = st.recursive(
    st.sampled_from(["a", "b", "3", "0.5"]),
    lambda inner: st.tuples(
        st.sampled_from(["{} + {}", "{}-{}", "{} * {}", "({}) / (1 + abs({}))", "-({} - {})"]),
        inner,
        inner,
    ).map(lambda parts: parts[0].format(*parts[1:])),
)


@given(ARITHMETIC)
def test_arithmetic_agrees_with_python(text):
    assert value_of(text) == pytest.approx(eval(text, {}, ROW))


@given(st.text("ab1.e+-*/^%()<>=!,`'\"_ \n\\log", max_size=12))
def test_any_text_is_parsed_or_refused_with_a_message(text):
    try:
        expression = parse_expression(text, list(ROW))
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert set(columns_in(expression)) <= ROW.keys()


@pytest.mark.parametrize(
    ("text", "renamed"),
    [
        ("A/b + 2e3", "b/a + 2e3"),
        ("log(log) * pi", "log(`2020`) * pi"),
        ("capital-gain - 'Sale Price'", "gain - 'Sale Price'"),
        ("a + unknown $", "b + unknown $"),
    ],
)
def test_renaming_changes_only_the_columns(text, renamed):
    new = {"a": "b", "b": "a", "log": "2020", "capital-gain": "gain"}
    assert rename_columns(text, {name: new.get(name, name) for name in ROW}) == renamed

import numpy as np
import pytest
from sklearn.preprocessing import MinMaxScaler, PolynomialFeatures, StandardScaler

from fitscope.solvers.common.data import Column, Data
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.preprocessing.preprocessor import FeatureConfig, learn_preprocessing

COLOUR = Column("colour", ("blue", "green", "red", "violet"))


def learn(X, columns=None, degree=1, scale="none", encoding="one-hot", **options):
    X = np.array(X, dtype=float)
    columns = columns or tuple(Column(f"x{i}") for i in range(X.shape[1]))
    data = Data(X, np.zeros(len(X)), columns, Column("y"))
    preprocessor, _, design = learn_preprocessing(
        data, FeatureConfig(degree, scale), encoding, **options
    )
    return preprocessor, design


@pytest.mark.parametrize(
    ("scale", "peer"), [("standard", StandardScaler), ("minmax", MinMaxScaler)]
)
def test_expansion_and_scaling_equal_scikit_learns(scale, peer):
    seen, new = np.random.default_rng(0).normal(3, 2, (2, 30, 3))
    preprocessor, design = learn(seen, degree=3, scale=scale)
    expand = PolynomialFeatures(3, include_bias=False).fit_transform
    scaler = peer().fit(expand(seen))
    np.testing.assert_allclose(design, scaler.transform(expand(seen)), atol=1e-12)
    np.testing.assert_allclose(preprocessor.design(new), scaler.transform(expand(new)), atol=1e-12)


def test_terms_are_named_as_a_textbook_writes_them():
    preprocessor, _ = learn([[1, 2], [3, 4]], (Column("a"), Column("b")), degree=2)
    assert [term.name for term in preprocessor.terms] == ["a", "b", "a²", "a·b", "b²"]


@pytest.mark.parametrize("scale", ["standard", "minmax"])
def test_a_constant_column_scales_to_zeros(scale):
    assert not learn([[0.1], [0.1], [0.1]], scale=scale)[1].any()


@pytest.mark.parametrize("size", [1e-300, 1e300])
def test_extreme_sizes_scale_to_unit_deviation(size):
    np.testing.assert_allclose(learn([[size], [3 * size]], scale="standard")[1], [[-1], [1]])


def test_scaling_without_centring_keeps_zero_at_zero():
    preprocessor, _ = learn([[2], [4]], scale="standard", centre=False)
    assert preprocessor.design(np.zeros((1, 1))) == 0


def test_missing_values_take_the_training_mean_and_most_frequent_category():
    rows = [[1, 2], [3, 2], [np.nan, 0]]
    preprocessor, _ = learn(rows, (Column("x"), COLOUR), encoding="dummy")
    assert preprocessor.design(np.full((1, 2), np.nan)).tolist() == [[2, 1]]
    assert preprocessor.terms[1].name == "colour=red"


@pytest.mark.parametrize(
    ("encoding", "red"), [("one-hot", [0, 1, 0]), ("dummy", [1, 0]), ("codes", [1])]
)
def test_an_unseen_category_becomes_the_most_frequent_with_a_warning(encoding, red):
    preprocessor, _ = learn([[0], [2], [2], [3]], (COLOUR,), encoding=encoding)
    rows = np.array([[2.0], [1.0], [-1.0]])
    assert preprocessor.design(rows).tolist() == [red] * 3
    assert "in 2 of 3 rows" in preprocessor.unseen(rows)[0]


def test_a_huge_expansion_is_refused_with_the_limit():
    with pytest.raises(InputError, match="the limit is 20,000 terms"):
        learn(np.ones((5, 60)), degree=30)


def test_overflowing_powers_and_infinity_are_refused():
    with pytest.raises(InputError, match=r"Lower features\.degree"):
        learn([[1e200], [2e200]], degree=2)
    with pytest.raises(InputError, match="x0 holds infinity"):
        learn([[np.inf], [1]])


def test_a_shared_scale_keeps_the_ratios_of_numbers_and_ignores_categories():
    X = np.array([[10.0, 20, 0], [10, 50, 1], [10, 30, 1]])
    columns = (Column("a"), Column("b"), Column("c", ("no", "yes")))
    data = Data(X, np.zeros(3), columns, Column("y"))
    _, _, design = learn_preprocessing(data, FeatureConfig(1, "shared"), "codes")
    np.testing.assert_array_equal(design, [[0, 0.25, 0], [0, 1, 1], [0, 0.5, 1]])

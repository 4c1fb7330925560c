import numpy as np
import pytest
from pytest import approx
from support.contexts import cell_size, context_of, is_dots, places_of

from fitscope.tui.plots.palette import DEPTHS
from fitscope.tui.views.panes import draw


def test_the_line_matches_the_textbook():
    content = draw("fit", context_of("line-exact"), 80, 24)
    x, y = np.transpose(places_of(content, lambda c, _: is_dots(c)))
    assert y == approx(4.21509616 + 2.77011339 * x, abs=cell_size(content.region)[1])


def test_each_region_has_the_shade_of_the_class_predicted_there():
    context = context_of("moons-svm")
    content = draw("fit", context, 80, 24)
    for code in (0, 1):
        shades = tuple(context.palette.region(code, depth).background for depth in range(DEPTHS))
        places = places_of(content, lambda _, style, shades=shades: style.endswith(shades))
        assert len(places) > 400
        assert np.mean(context.model.predict_encoded(np.array(places)).values == code) > 0.995


def test_the_marked_points_are_the_support_vectors():
    context = context_of(
        "linear-svm",
        {
            "model.name": "svm",
            "model.kernel": "linear",
            "model.C": 1e3,
            "regularizer": None,
            "optimizer": None,
            "stop": None,
        },
    )
    content = draw("fit", context, 100, 40)
    styles = context.palette.highlight(0), context.palette.highlight(1)
    marked = np.array(places_of(content, lambda _, style: style in styles))
    vectors = context.prepared.train.X[context.model.predictor.support().rows]
    apart = (np.abs(marked[:, None] - vectors) / cell_size(content.region)).max(axis=2)
    assert max(apart.min(axis=0).max(), apart.min(axis=1).max()) <= 0.51


def test_a_stumps_split_is_at_its_threshold():
    context = context_of("iris-tree", steps=1)
    content = draw("fit", context, 80, 24)
    x, _ = np.transpose(places_of(content, lambda c, _: is_dots(c)))
    threshold = context.model.predictor.node(0).split.threshold
    assert x == approx(threshold, abs=cell_size(content.region)[0])


def test_one_feature_shows_the_probability_and_names_the_boundary():
    context = context_of("iris-logistic")
    boundary = -context.model.intercept / context.model.coefficients[0]
    text = draw("fit", context, 80, 24).text()
    assert "P(virginica)" in text
    assert f"{boundary:.4g}" in text


def test_many_features_are_sliced_through_those_that_best_separate_the_classes():
    content = draw("fit", context_of(values={"data.name": "iris"}), 80, 24)
    assert content.region.names == ("petal_length", "petal_width")
    assert "2 held fixed" in content.title


def test_a_diverged_line_is_reported_as_off_the_plot():
    assert "off the plot" in draw("fit", context_of("line-diverges"), 60, 20).text()


def test_large_data_is_thinned_for_drawing_and_says_so():
    context = context_of(values={"data.name": "line", "data.rows": 50_000})
    assert "of 50,000 rows" in draw("fit", context, 80, 24).text()


@pytest.mark.parametrize("pane", ["fit", "roc", "precision-recall", "model"])
def test_a_narrow_legend_names_every_class(pane):
    text = draw(pane, context_of("penguins-bayes"), 42, 16).text()
    assert all(name in text for name in ("Adelie", "Chinstrap", "Gentoo"))

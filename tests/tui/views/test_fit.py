import numpy as np
import pytest
from pytest import approx
from support.scenes import cell_size, is_dots, places_of, scene_of

from fitscope.tui.plots.palette import DEPTHS
from fitscope.tui.views.panes import draw


def test_the_line_is_the_textbook_s():
    picture = draw("fit", scene_of("line-exact"), 80, 24)
    x, y = np.transpose(places_of(picture, lambda c, _: is_dots(c)))
    assert y == approx(4.21509616 + 2.77011339 * x, abs=cell_size(picture.region)[1])


def test_each_region_has_the_shade_of_the_class_predicted_there():
    scene = scene_of("moons-svm")
    picture = draw("fit", scene, 80, 24)
    for code in (0, 1):
        shades = tuple(scene.palette.region(code, depth).background for depth in range(DEPTHS))
        places = places_of(picture, lambda _, style, shades=shades: style.endswith(shades))
        assert len(places) > 400
        assert np.mean(scene.model.on_rows(np.array(places)).values == code) > 0.995


def test_the_marked_points_are_the_support_vectors():
    scene = scene_of(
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
    picture = draw("fit", scene, 100, 40)
    styles = scene.palette.highlight(0), scene.palette.highlight(1)
    marked = np.array(places_of(picture, lambda _, style: style in styles))
    vectors = scene.prepared.train.X[scene.model.predictor.support().rows]
    apart = (np.abs(marked[:, None] - vectors) / cell_size(picture.region)).max(axis=2)
    assert max(apart.min(axis=0).max(), apart.min(axis=1).max()) <= 0.51


def test_a_stump_s_cut_is_at_its_threshold():
    scene = scene_of("iris-tree", steps=1)
    picture = draw("fit", scene, 80, 24)
    x, _ = np.transpose(places_of(picture, lambda c, _: is_dots(c)))
    threshold = scene.model.predictor.node(0).split.threshold
    assert x == approx(threshold, abs=cell_size(picture.region)[0])


def test_one_feature_shows_the_probability_and_names_the_boundary():
    scene = scene_of("iris-logistic")
    boundary = -scene.model.intercept / scene.model.coefficients[0]
    text = draw("fit", scene, 80, 24).text()
    assert "P(virginica)" in text
    assert f"{boundary:.4g}" in text


def test_many_features_are_sliced_through_the_telling_ones():
    picture = draw("fit", scene_of(values={"data.name": "iris"}), 80, 24)
    assert picture.region.names == ("petal_length", "petal_width")
    assert "2 held fixed" in picture.title


def test_a_diverged_line_is_said_to_be_off_the_plot():
    assert "off the plot" in draw("fit", scene_of("line-diverges"), 60, 20).text()


def test_large_data_is_thinned_for_drawing_and_says_so():
    scene = scene_of(values={"data.name": "line", "data.rows": 50_000})
    assert "of 50,000 rows" in draw("fit", scene, 80, 24).text()


@pytest.mark.parametrize("pane", ["fit", "roc", "precision-recall", "model"])
def test_a_narrow_legend_names_every_class(pane):
    text = draw(pane, scene_of("penguins-bayes"), 42, 16).text()
    assert all(name in text for name in ("Adelie", "Chinstrap", "Gentoo"))

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from support.contexts import cell_size, context_of, is_dots, places_of

from fitscope.tui.plots.palette import DEPTHS
from fitscope.tui.views.fit.pane import fit_pane
from fitscope.tui.views.panes import draw


def test_the_line_matches_the_textbook():
    content = draw("fit", context_of("line-exact"), 80, 24)
    x, y = np.transpose(places_of(content, lambda c, _: is_dots(c)))
    assert y == approx(4.21509616 + 2.77011339 * x, abs=cell_size(content.region)[1])


def test_each_region_has_the_shade_of_the_class_predicted_there():
    context = context_of("moons-svm", points="hidden")
    content = draw("fit", context, 80, 24)
    for code in (0, 1):
        shades = tuple(context.palette.region(code, depth).background for depth in range(DEPTHS))
        places = places_of(content, lambda c, style, of=shades: c == " " and style.endswith(of))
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
    x, _ = np.transpose(places_of(content, lambda c, _: c == "│"))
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


def test_a_narrow_slice_has_a_title_that_fits():
    content = draw("fit", context_of(values={"data.name": "iris"}), 36, 16)
    assert content.title == "Decision regions (slice)"


def test_a_diverged_line_is_reported_as_off_the_plot():
    assert "off the plot" in draw("fit", context_of("line-diverges"), 60, 20).text()


def test_large_data_is_thinned_for_drawing_and_says_so():
    context = context_of(values={"data.name": "line", "data.rows": 50_000})
    assert "of 50,000 rows" in draw("fit", context, 80, 24).text()


@pytest.mark.parametrize("pane", ["fit", "roc", "precision-recall", "model"])
def test_a_narrow_legend_names_every_class(pane):
    text = draw(pane, context_of("penguins-bayes"), 42, 16).text()
    assert all(name in text for name in ("Adelie", "Chinstrap", "Gentoo"))


FORMS = [
    ("line-descent", {}),
    ("iris-logistic", {}),
    ("iris-softmax", {}),
    (None, {"data.name": "correlated"}),
    (None, {"data.name": "correlated", "view.axes": ["x1", "x2"]}),
]


@pytest.mark.parametrize("experiment", FORMS)
def test_every_form_is_annotated(experiment):
    def annotate(chart, context, slice_):
        chart.text(chart.x.value(0.5), chart.y.value(0.5), "chosen", "")

    assert "chosen" in fit_pane(context_of(*experiment), 76, 13, annotate).text()


@pytest.mark.parametrize("experiment", FORMS)
def test_an_open_question_shows_only_the_data_on_the_same_axes(experiment):
    overlays = "history", "residuals", "probabilities"
    before, after = (
        draw("fit", context_of(*experiment, steps=steps, concealed=True, overlays=overlays), 76, 13)
        for steps in (0, None)
    )
    assert before.title.startswith("Data")
    assert not before.caption
    assert not places_of(before, lambda c, style: is_dots(c) or " on " in style)
    assert places_of(before, lambda c, _: c == "●")
    assert before.region == after.region


def test_dates_are_drawn_as_dates(tmp_path):
    rows = (f"2024-03-{day:02},{day * 1.5 + day % 3 / 7}" for day in range(1, 29))
    (path := tmp_path / "days.csv").write_text("\n".join(["day,sales", *rows]))
    content = draw("fit", context_of(values={"data.file": str(path)}), 76, 17)
    assert "2024-03-" in content.text()
    assert content.title == "Fit"


def test_a_canvas_keeps_its_axes_whatever_is_painted():
    context = context_of("line-exact")
    source = replace(context.prepared.source, limits=(-1, 1))
    region = draw(
        "fit", replace(context, prepared=replace(context.prepared, source=source)), 76, 17
    ).region
    assert (*region.x, *region.y) == approx((-1, 1, -1, 1), abs=0.2)

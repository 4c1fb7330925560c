import numpy as np
import pytest
from support.contexts import context_of

from fitscope.tui.views.panes import draw


def test_the_scores_are_those_of_the_model_on_each_set():
    context = context_of("overfitting")
    sets = context.prepared.sets.values()
    train, validation = (np.mean((context.model.predict(s.X) - s.y) ** 2) for s in sets)
    caption = draw("fit", context, 76, 13).caption
    assert caption == f"training MSE {train:.4g} · validation MSE {validation:.4g}"
    panel = draw("fit", context_of("overfitting", is_panel=True), 24, 10).caption
    assert panel == f"train {train:.3g}  valid {validation:.3g}"


def test_the_caption_shortens_to_its_width():
    context = context_of("moons-svm")
    for width in (24, 30, 40, 50):
        assert 0 < len(draw("fit", context, width, 13).caption) <= width


def test_a_large_table_is_scored_on_a_sample_and_says_so():
    context = context_of(values={"data.name": "line", "data.rows": 5000})
    assert "on a sample" in draw("fit", context, 76, 13).caption


@pytest.mark.parametrize(
    ("preset", "title"),
    [
        ("line-exact", "Fit: y = 4.215 + 2.770x"),
        ("quadratic", "Fit: y = 1.781 + 0.934x + 0.565x²"),
        ("overfitting", "Fit"),
        ("local-minimum", "Fit"),
    ],
)
def test_the_title_gives_a_short_linear_models_equation(preset, title):
    assert draw("fit", context_of(preset), 76, 13).title == title

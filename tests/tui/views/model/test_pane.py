from dataclasses import replace

import numpy as np
import pytest
from support.contexts import context_of, pane_text

from fitscope.solvers.core.contract import Prediction
from fitscope.tui.plots.content import TerminalStyle
from fitscope.tui.plots.marks import Bars, Label
from fitscope.tui.plots.text import width_of
from fitscope.tui.views.model.layout import arrange_model
from fitscope.tui.views.panes import draw


def test_the_chosen_support_vector_is_marked_with_its_multiplier():
    context = context_of("moons-svm", selected=(10**5,), show_selection=True)
    support = context.model.predictor.support()
    assert f"{len(support.rows)} of 240 rows" in draw("model", context, 76, 16).text()
    marks = draw("fit", context, 36, 16).charts[0][0].marks
    (label,) = (mark for mark in marks if isinstance(mark, Label) and "α" in mark.lines[0])
    assert f"α = {support.multipliers.min():.3g}" in label.lines[0]
    assert label.y == context.prepared.train.X[support.rows[support.multipliers.argmin()], 1]


def test_a_category_has_bars_that_add_up_to_one_in_each_class():
    assert "Gentoo 36%" in pane_text("model", "penguins-bayes")
    island = context_of("penguins-bayes").model.terms.index("island")
    content = draw("model", context_of("penguins-bayes", selected=(island,)), 76, 16)
    totals = [mark.y.sum() for mark in content.charts[0][0].marks if isinstance(mark, Bars)]
    assert totals == pytest.approx([1, 1, 1])


@pytest.mark.parametrize(
    ("preset", "panes"),
    [
        ("tennis-id3", ["model"]),
        ("lasso", ["model"]),
        ("iris-tree", ["model", "fit"]),
        ("moons-svm", ["model", "fit"]),
        ("moons-voting", ["model", "fit"]),
        ("spirals-knn", ["fit", "model"]),
    ],
)
def test_the_fit_is_beside_whatever_it_can_show(preset, panes):
    boxes = arrange_model(context_of(preset, steps=0), 80, 15)
    assert [box.pane for box in boxes] == panes
    assert all(box.width >= 38 and box.height == 15 for box in boxes)


def test_one_weight_leaves_the_room_to_the_fit():
    model, fit = arrange_model(context_of("line-mini-batch", steps=0), 120, 35)
    assert model.height <= 6
    assert (fit.width, fit.height) == (120, 35 - model.height)


def test_a_model_without_parts_is_described_above_its_fit():
    class Constant:
        def predict(self, design):
            return Prediction(np.zeros(len(design)))

    context = context_of("line-exact")
    context = replace(context, model=replace(context.model, predictor=Constant()))
    assert context.model.settings.model_spec.help in draw("model", context, 200, 7).text()
    assert [box.pane for box in arrange_model(context, 120, 35)][:2] == ["model", "fit"]


@pytest.mark.parametrize("data", ["penguins", "sine", "correlated"])
@pytest.mark.parametrize("model", ["tree", "forest", "gradient-boosting", "voting", "svm", "knn"])
def test_any_selection_is_drawn_from_step_0(data, model):
    for steps, selected, size in ((0, (1,), (36, 13)), (2, (1, 9), (36, 13)), (2, (0,), (5, 3))):
        context = context_of(
            values={"data.name": data, "model.name": model},
            steps=steps,
            selected=selected,
            show_selection=True,
            terminal=TerminalStyle(colours="none", ascii=True),
        )
        for pane in ("model", "fit"):
            content = draw(pane, context, *size)
            assert content.text().strip()
            assert content.text().isascii()
            assert max(map(width_of, content.rows)) <= size[0]

from functools import cache

import pytest
from support.contexts import context_of

from fitscope.presets.view_section import PANES as PANE_NAMES
from fitscope.presets.view_section import TAB_OF_PANE, TABS
from fitscope.tui.views.layout import arrange, panes_of
from fitscope.tui.views.panes import PANES, STUDY_PANES, draw

finished = cache(context_of)
PRESETS = ["line-descent", "iris-tree", "spirals-knn", "moons-svm"]


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("size", [(80, 18), (49, 18), (89, 34), (169, 44), (30, 60), (3, 2)])
def test_the_panes_tile_the_plot_area(preset, size):
    for tab in TABS:
        cells = [
            (box.left + x, box.top + y)
            for box in arrange(finished(preset), tab, "auto", *size)
            for x in range(box.width)
            for y in range(box.height)
        ]
        assert sorted(cells) == [(x, y) for x in range(size[0]) for y in range(size[1])]


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("size", [(80, 15), (80, 18), (89, 29), (89, 34)])
def test_no_plot_is_drawn_with_under_eight_rows(preset, size):
    for tab in set(TABS) - {"study"}:
        for box in arrange(finished(preset), tab, "auto", *size):
            region = draw(box.pane, finished(preset), box.width - 4, box.height - 2).region
            assert region is None or region.height >= 8, (tab, box)


def test_a_small_screen_has_one_picture_and_a_large_one_more():
    context = finished("line-descent")
    assert [box.pane for box in arrange(context, "fit", "auto", 80, 18)] == ["fit"]
    assert [box.pane for box in arrange(context, "fit", "loss", 80, 18)] == ["loss"]
    assert len(arrange(context, "fit", "auto", 89, 34)) == 3


@pytest.mark.parametrize("tab", ["metrics", "model", "study", "explain"])
def test_an_open_question_shows_the_data_in_place_of_an_untrained_model(tab):
    assert panes_of(context_of("iris-tree", steps=0, concealed=True), tab) == ("fit",)


def test_every_pane_that_a_preset_can_name_is_drawn_and_has_a_tab():
    assert set(PANE_NAMES) == {*PANES, *STUDY_PANES} == set(TAB_OF_PANE)

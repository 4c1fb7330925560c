import pytest

from fitscope.presets.view_section import TABS
from fitscope.tui.views.layout import arrange


@pytest.mark.parametrize("tab", TABS)
@pytest.mark.parametrize("size", [(80, 18), (49, 18), (89, 34), (169, 44), (30, 60), (3, 2)])
def test_the_panes_tile_the_plot_area(tab, size):
    cells = [
        (box.left + x, box.top + y)
        for box in arrange(tab, True, *size)
        for x in range(box.width)
        for y in range(box.height)
    ]
    assert sorted(cells) == [(x, y) for x in range(size[0]) for y in range(size[1])]

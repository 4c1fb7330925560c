import numpy as np
import pytest

from fitscope.tui.plots.axis import Axis
from fitscope.tui.plots.marks import ChartDescription, Points
from fitscope.tui.plots.plotext_guard import Signal, plot
from fitscope.tui.plots.points import point_cells
from fitscope.tui.plots.signals import visible_dots


@pytest.mark.parametrize("markers", [("", ""), ("●", "▲")])
def test_points_are_drawn_as_plotext_draws_them(markers):
    random = np.random.default_rng(0)
    marks = [Points(*random.uniform(-0.2, 1.2, (2, 90)), marker, "") for marker in markers]
    chart = ChartDescription("", Axis(0, 1), Axis(0, 1), tuple(marks), (), cells=(12, 5))
    signals = tuple(
        Signal(
            "points",
            *map(tuple, visible_dots(chart, m.x, m.y).T.tolist()),
            m.marker or "braille",
            i,
        )
        for i, m in enumerate(marks, 1)
    )
    np.testing.assert_array_equal(point_cells(chart, marks, [1, 2]), plot(signals, 12, 5))

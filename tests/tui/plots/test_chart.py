import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.contexts import cell_size, is_dots, places_of

from fitscope.tui.plots.axis import Axis, spanning
from fitscope.tui.plots.chart import Chart
from fitscope.tui.plots.content import TerminalStyle
from fitscope.tui.plots.text import width_of

NAN, INF = math.nan, math.inf
HARD = [[], [1], [2, 2, 2], [0, 1, NAN, 2], [0, INF, 1, -INF], [1, 1e300, -1e300], [0, 1e6, 0.5]]


def drawn(x, y, width=40, height=12, terminal=None, log=False, limits=None):
    axes = limits or (spanning("x", x), spanning("y", y, log=log))
    chart = Chart(terminal or TerminalStyle(), width, height, *axes)
    chart.line(x, y, "red", "line")
    chart.line(y, x, "blue", dashed=True)
    chart.points(x, y, "o", "green")
    return chart.render("")


@pytest.mark.parametrize("y", HARD)
@pytest.mark.parametrize("log", [False, True])
def test_it_shows_what_it_can_of_any_series(y, log):
    content = drawn(range(len(y)), y, log=log)
    assert len(content.rows) == 12
    drawable = [value for value in y if math.isfinite(value) and (value > 0 or not log)]
    assert len(places_of(content, lambda c, _: c == "o")) == len(drawable)


@pytest.mark.parametrize("far", [1e5, 1e6, 1e300, INF])
def test_a_line_to_a_far_point_is_drawn_up_to_the_edge(far):
    chart = Chart(TerminalStyle(), 40, 12, Axis(0, 1), Axis(0, 1))
    chart.line([0.5, 0.6], [0.5, far], "red")
    x, y = np.transpose(places_of(chart.render(""), lambda c, _: is_dots(c)))
    assert x == pytest.approx(0.5, abs=0.03)
    assert (y.min(), y.max()) == pytest.approx((0.5, 1))


@given(
    st.lists(st.tuples(st.floats(), st.floats()), max_size=12),
    st.integers(0, 60),
    st.integers(0, 30),
    st.booleans(),
    st.booleans(),
)
def test_any_numbers_at_any_size_fit_their_pane(points, width, height, ascii, log):
    x, y = np.reshape(points, (-1, 2)).T
    content = drawn(x, y, width, height, TerminalStyle(ascii=ascii), log)
    assert len(content.rows) == height
    assert all(width_of(row) <= width for row in content.rows)
    assert content.text().isascii() or not ascii


def test_a_curve_lies_where_the_region_says():
    x = np.linspace(0, 6, 10_000)
    chart = Chart(TerminalStyle(), 80, 24, Axis(0, 6), Axis(-1, 1))
    chart.line(x, np.sin(x), "red")
    content = chart.render("")
    across, up = np.transpose(places_of(content, lambda c, _: is_dots(c)))
    assert len(set(across)) == content.region.width
    assert np.abs(up - np.sin(across)).max() < 1.1 * cell_size(content.region)[1]


def test_thinning_keeps_a_single_spike():
    y = np.zeros(10_000)
    y[4321] = 1
    chart = Chart(TerminalStyle(), 40, 12, Axis(0, 9999), Axis(0, 1))
    chart.line(np.arange(10_000), y, "red")
    assert max(y for _, y in places_of(chart.render(""), lambda c, _: is_dots(c))) == 1


def test_a_shared_cell_shows_its_most_frequent_class():
    chart = Chart(TerminalStyle(), 40, 12, Axis(0, 1), Axis(0, 1))
    x = np.array([0, 0, 0, 1.0])
    assert chart.majority(x, x, np.array([0, 0, 1, 1])).tolist() == [True, True, False, True]


@pytest.mark.parametrize("width", [26, 34, 50, 90])
def test_the_legend_takes_the_rows_that_its_named_entries_need(width):
    names = ["setosa", "versicolor", "virginica", "a fourth kind"]
    chart = Chart(
        TerminalStyle(), width, 20, Axis(0, 1, "x"), Axis(0, 1, "petal_width"), named=names
    )
    for name in names:
        chart.points(0.5, 0.5, "●", "", name)
    content = chart.render("Regions")
    assert all(name in content.text() for name in names)
    assert len(content.rows) == 20

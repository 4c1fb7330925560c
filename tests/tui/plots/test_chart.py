import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len
from support.contexts import cell_size, is_dots, places_of

from fitscope.tui.plots.axis import Axis, of_categories, spanning
from fitscope.tui.plots.chart import Chart
from fitscope.tui.plots.content import TerminalStyle
from fitscope.tui.plots.marks import Shade
from fitscope.tui.plots.text import width_of

NAN, INF = math.nan, math.inf
HARD = [[], [1], [2, 2, 2], [0, 1, NAN, 2], [0, INF, 1, -INF], [1, 1e300, -1e300], [0, 1e6, 0.5]]


def drawn(x, y, width=40, height=12, terminal=None, log=False, limits=None):
    axes = limits or (spanning("x", x), spanning("y", y, log=log))
    chart = Chart(terminal or TerminalStyle(), width, height, *axes)
    chart.line(x, y, "red", "line")
    chart.line(y, x, "blue", dashed=True)
    chart.line(y, x, "blue", ruled=True)
    chart.bars(np.column_stack([x, y]), np.column_stack([y, x]), "red")
    chart.points(y, x, "", "green")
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
    assert (y.min(), y.max()) == pytest.approx((0.5, chart.y.high))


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
    assert len(set(across)) == round(6 / cell_size(content.region)[0]) + 1
    assert np.abs(up - np.sin(across)).max() < 1.1 * cell_size(content.region)[1]


def test_thinning_keeps_a_single_spike():
    y = np.zeros(10_000)
    y[4321] = 1
    chart = Chart(TerminalStyle(), 40, 12, Axis(0, 9999), Axis(0, 1))
    chart.line(np.arange(10_000), y, "red")
    heights = [y for _, y in places_of(chart.render(""), lambda c, _: is_dots(c))]
    assert max(heights) == pytest.approx(1)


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


def unit_chart(terminal=None, **options):
    return Chart(terminal or TerminalStyle(), 46, 14, Axis(0, 1, "x"), Axis(0, 1, "y"), **options)


def test_a_point_lies_over_a_line_that_is_drawn_after_it():
    chart = unit_chart()
    chart.points(0.5, 0.5, "●", "green")
    chart.line([0, 1], [0.5, 0.5], "red")
    assert places_of(chart.render(""), lambda c, _: c == "●") == [pytest.approx((0.5, 0.5))]


@pytest.mark.parametrize("y", [[0.5, 0.5], [0, 1]])
def test_lines_that_coincide_all_stay_visible(y):
    chart, styles = unit_chart(), ("red", "green", "blue")
    for style in styles:
        chart.line([0, 1], y, style, style)
    content = chart.render("")
    for style in styles:
        assert len(places_of(content, lambda c, s, style=style: is_dots(c) and s == style)) > 8


def test_a_legend_counts_the_entries_that_it_leaves_out():
    chart = unit_chart()
    for index in range(9):
        chart.points(0.5, 0.5, "●", "", f"series {index}")
    legend = chart.render("").text().splitlines()[0]
    assert legend.endswith(f"+{9 - legend.count('series')} more")


@pytest.mark.parametrize(("label", "is_whole"), [("now", True), ("a long label " * 3, False)])
def test_the_y_axis_name_takes_the_room_that_the_legend_leaves(label, is_whole):
    name = "virginica: weight of petal_width (scaled)"
    chart = Chart(TerminalStyle(), 76, 14, Axis(0, 1, "x"), Axis(0, 1, name))
    chart.points(0.5, 0.5, "●", "", label)
    legend = chart.render("").text().splitlines()[0]
    assert label.strip() in legend
    assert (name in legend) == is_whole


def test_a_bar_fills_the_cells_between_its_edges():
    chart = unit_chart()
    chart.bars([0.25, 0.5], [0, 0.5], "red")
    x, y = np.transpose(places_of(chart.render(""), lambda c, _: c != " "))
    assert (x.min(), x.max(), y.min(), y.max()) == pytest.approx((0.25, 0.5, 0, 0.5), abs=0.03)


def test_ruled_lines_join():
    chart = Chart(TerminalStyle(), 5, 3, Axis(0, 4), Axis(0, 2), shape="diagram")
    chart.line([0, 0, 4, 4, NAN, 2, 2], [0, 1, 1, 0, NAN, 1, 2], "", ruled=True)
    assert chart.render("").text() == "  │\n┌─┴─┐\n│   │"


def test_a_circle_is_round_on_equal_axes_and_its_label_lies_on_it():
    chart = Chart(TerminalStyle(), 76, 17, Axis(-1.2, 1.2), Axis(-1.2, 1.2), shape="equal")
    chart.contours(np.hypot(*np.meshgrid(*chart.grid(56, 140))), [1], "red", texts=["@"])
    content = chart.render("")
    width, height = cell_size(content.region)
    assert height == pytest.approx(2 * width)
    radii = [np.hypot(*place) for place in places_of(content, lambda c, _: c != " ")]
    assert radii == pytest.approx([1] * len(radii), abs=height)
    assert "@" in content.text()


def test_shading_has_two_pixels_to_a_cell():
    chart = Chart(TerminalStyle(), 2, 2, Axis(0, 1), Axis(0, 1), shape="diagram")
    chart.shade(np.array([[0], [1], [1], [1]]), [Shade("red"), Shade("blue")])
    assert chart.render("").rows == ((("▀▀", "red on blue"),), (("  ", " on blue"),))


@given(st.lists(st.text(max_size=12), min_size=1, max_size=5), st.booleans())
def test_any_text_can_name_a_category(names, ascii):
    axis = of_categories(names[0], tuple(names))
    chart = Chart(TerminalStyle(ascii=ascii), 50, 14, axis, axis)
    chart.points(0, 0, "o", "green", names[0])
    content = chart.render("")
    assert {width_of(row) for row in content.rows[1:-2]} == {50}
    assert all(line.isprintable() for line in content.text().split("\n"))


def test_labels_after_a_wide_one_stay_under_their_ticks():
    chart = Chart(TerminalStyle(), 60, 8, of_categories("", ("日本語", "😀é", "z")), Axis(0, 1))
    *_, rule, labels = chart.render("").text().splitlines()
    assert cell_len(labels) == rule.rindex("┬") + 1


@given(st.lists(st.tuples(st.floats(0, 1), st.text("a日😀é\u0301 ", max_size=9)), max_size=4))
def test_labels_with_wide_characters_keep_the_rows_width(labels):
    chart = Chart(TerminalStyle(), 11, 2, Axis(0, 1), Axis(0, 1), shape="diagram")
    for x, text in labels:
        chart.text(x, 1, text, "bold")
    chart.text(0, 0, "日本語", "")
    content = chart.render("")
    assert [width_of(row) for row in content.rows] == [11, 11]
    assert content.text().endswith("日本語")

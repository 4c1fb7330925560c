import io
import itertools
import logging
import warnings
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.text import Text
from PIL import Image

from fitscope.tui.figures.files import FORMATS, STYLE, figure_bytes
from fitscope.tui.figures.rendering import own_settings
from fitscope.tui.figures.slide import draw_slide
from fitscope.tui.plots.axis import Axis, of_categories, spanning
from fitscope.tui.plots.chart import Chart
from fitscope.tui.plots.content import PaneContent
from fitscope.tui.plots.marks import Shade
from fitscope.tui.plots.panels import panels
from fitscope.tui.plots.text_layout import TextLayout

UNIT = Axis(0, 1)
ODD_NAMES = ("$x$", r"$\frac{$", "_hidden", "<script>--", "50%", "名前")


def chart_of(x=UNIT, y=UNIT, **keys):
    return Chart(STYLE, 100, 28, x, y, **keys)


def slide_of(content):
    with own_settings():
        figure = draw_slide(content)
        figure.canvas.draw()
    return figure


def texts_of(figure):
    return [text for text in figure.findobj(Text) if text.get_visible() and text.get_text()]


def read_off(axis, value, scale=lambda values: values):
    """Return the pixel of a value, as a reader finds it between the labelled ticks."""
    labelled = scale([float(text.get_text()) for text in axis.get_ticklabels()])
    at = np.interp(scale(value), labelled, axis.get_ticklocs())
    return axis.axes.transData.transform((at, at))[int(axis is axis.axes.yaxis)]


def colour_at(figure, x, y):
    pixels = np.asarray(figure.canvas.buffer_rgba())
    return "#" + pixels[len(pixels) - 1 - int(y), int(x), :3].tobytes().hex()


def test_marks_lie_at_their_ticks_and_points_over_lines_over_shading():
    chart = chart_of(Axis(0, 4, log=True), Axis(0, 10))
    y = chart.grid(*chart.pixel_shape)[1]
    levels = np.tile((y > 5)[:, None], (1, chart.columns)).astype(int)
    chart.points([100], [2], "■", "#ff0000")
    chart.line([1, 1e4], [2, 2], "#0000ff")
    chart.bars([[500, 2000]], [[7, 9]], "#00ff00")
    chart.shade(levels, [Shade("#eeeeee"), Shade("#ffff00")])
    figure = slide_of(chart.render("Marks"))
    axes = figure.axes[0]
    expected = {
        (100, 2): "#ff0000",
        (10, 2): "#0000ff",
        (1000, 8): "#00ff00",
        (10, 8): "#ffff00",
        (10, 4): "#eeeeee",
    }
    for (x, y), colour in expected.items():
        assert (
            colour_at(figure, read_off(axes.xaxis, x, np.log10), read_off(axes.yaxis, y)) == colour
        )


def test_a_contour_of_equal_axes_is_a_round_circle():
    chart = chart_of(Axis(-2, 2), Axis(-2, 2), shape="equal")
    chart.contours(np.hypot(*np.meshgrid(*chart.grid(*chart.pixel_shape))), [1], "")
    axes = slide_of(chart.render("Circle")).axes[0]
    pixels = axes.transData.transform(axes.collections[0].get_paths()[0].vertices)
    radii = np.hypot(*(pixels - (pixels.max(axis=0) + pixels.min(axis=0)) / 2).T)
    unit = axes.bbox.height * (chart.rows - 1) / chart.rows / (chart.y.high - chart.y.low)
    assert radii == pytest.approx(unit, rel=0.01)


def test_lines_that_coincide_both_show():
    chart = chart_of()
    chart.line([0, 1], [0.4, 0.4], "#ff0000", "first")
    chart.line([0, 1], [0.4, 0.4], "#0000ff", "second")
    figure = slide_of(chart.render("Lines"))
    y = read_off(figure.axes[0].yaxis, 0.4)
    assert {colour_at(figure, x, y) for x in range(500, 700)} >= {"#ff0000", "#0000ff"}


def test_a_small_diagram_is_enlarged_and_its_caption_names_no_keys():
    chart = chart_of(Axis(0, 99), Axis(0, 27), shape="diagram")
    chart.text(10, 27, "root", "", align="centre", boxed=True)
    chart.text(10, 23, "leaf", "", align="centre", boxed=True)
    figure = slide_of(chart.render("Tree", "2 nodes"))
    texts = {text.get_text(): text for text in texts_of(figure)}
    assert "2 nodes" in texts
    assert texts["root"].get_fontsize() >= 18
    root, leaf = (texts[name].get_window_extent() for name in ("root", "leaf"))
    assert root.x0 < 960 < root.x1
    assert leaf.y1 < 540 < root.y0


def odd_content():
    chart = chart_of(of_categories(ODD_NAMES[0], ODD_NAMES), replace(UNIT, name=ODD_NAMES[1]))
    chart.shade(np.array([[0, 1]]), [Shade(), Shade("#eeeeee")])
    for index, name in enumerate(ODD_NAMES):
        chart.points([index], [0.2], "●△★✗↑$"[index], "bold #0068a8 on #eeeeee", name)
        chart.text(index, 0.7, name, "dim", boxed=True)
    return chart.render(" ".join(ODD_NAMES), ODD_NAMES[1])


def test_names_are_literal_and_bytes_repeat_whatever_the_settings(caplog):
    hostile = {"text.usetex": True, "font.size": 40, "savefig.bbox": "tight", "svg.hashsalt": None}
    with warnings.catch_warnings(), caplog.at_level(logging.WARNING):
        warnings.simplefilter("error")
        warnings.simplefilter("ignore", DeprecationWarning)  # of old matplotlib's dependencies
        png, svg, pdf = figure_bytes(odd_content(), FORMATS)
        with matplotlib.rc_context(hostile):
            assert figure_bytes(odd_content(), FORMATS) == [png, svg, pdf]
            assert matplotlib.rcParams["text.usetex"]
    assert not caplog.records
    assert Image.open(io.BytesIO(png)).size == (1920, 1080)
    assert b"Date" not in pdf
    assert b"dc:date" not in svg
    assert not [tag for tag in ElementTree.fromstring(svg).iter() if "script" in tag.tag]
    figure = slide_of(odd_content())
    assert tuple(text.get_text() for text in figure.legends[0].get_texts()) == ODD_NAMES
    assert not any(text.get_parse_math() or text.get_usetex() for text in texts_of(figure))


def crowded(width, height):
    names = tuple(f"a rather long name of the class number {index}" for index in range(30))
    x = spanning("date " * 40, [0, 400], dates=True)
    chart = Chart(STYLE, width, height, x, of_categories("class " * 30, names))
    for name in names:
        chart.points([100], [3], "●", "", name)
    return chart.render("A long title " * 20, "A long caption " * 30)


@pytest.mark.parametrize(
    "content",
    [crowded(100, 28), panels("Panels", [[crowded] * 2] * 2, TextLayout(STYLE, 200), 56)],
    ids=["one", "panels"],
)
def test_no_text_is_clipped_or_overlaps_other_text_or_the_data(content):
    figure = slide_of(content)
    boxes = [text.get_window_extent().padded(-2) for text in texts_of(figure)]
    assert any(text.get_text().endswith(" more") for text in texts_of(figure))
    assert all(figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max) for box in boxes)
    boxes += [axes.bbox for axes in figure.axes]
    assert not any(one.overlaps(other) for one, other in itertools.combinations(boxes, 2))


@pytest.mark.parametrize("log", [False, True])
def test_any_numbers_can_be_drawn(log):
    values = np.array([np.nan, np.inf, -np.inf, 1e308, -1e308, 0, 1e-320, 1, 2, 3, 1e300, 5])
    chart = chart_of(spanning("x", values, log=log), UNIT)
    field = np.resize(values, (9, 11))
    chart.line(values, values[::-1], "", dashed=True)
    chart.points(values, 0.5, "●", "")
    chart.bars(values, values[::-1], "")
    chart.contours(field, [-np.inf, 1, 1e308], "", texts=["a", "b", "c"])
    chart.boundaries(np.array([field, -field, field[::-1]]), "")
    chart.text(np.nan, np.inf, "lost", "")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.simplefilter("ignore", DeprecationWarning)  # of old matplotlib's dependencies
        svg, pdf = figure_bytes(chart.render("Extremes"), ["svg", "pdf"])
    assert b"nan" not in svg
    assert b"lost" not in svg
    assert pdf.endswith(b"%%EOF\n")


def test_vector_files_stay_small_with_many_points():
    x, y = np.random.default_rng(0).normal(0.5, 0.1, (2, 30_000))
    chart = chart_of()
    chart.points(x, y, "", "#0068a8")
    assert max(map(len, figure_bytes(chart.render("Many"), ["svg", "pdf"]))) < 600_000


def test_text_keeps_its_columns_and_says_what_was_left_out():
    rows = tuple(((f"row {index}".ljust(12), "bold"), ("$1$", "")) for index in range(100))
    texts = texts_of(slide_of(PaneContent("Table", rows, focus_row=70)))
    written = [text.get_text() for text in texts]
    assert {"row 70", "and 69 more lines"} <= set(written)
    assert len({text.get_position()[0] for text in texts if text.get_text() == "$1$"}) == 1

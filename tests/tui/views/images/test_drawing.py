import numpy as np
import pytest

from fitscope.tui.views.images.drawing import drawn_row
from fitscope.tui.views.images.pixels import centre_of_mass
from fitscope.tui.views.images.strokes import centred, with_stroke
from fitscope.tui.views.options import Drawing, PenStroke
from fitscope.tui.views.panes import draw

ANGLES = np.linspace(0, 2 * np.pi, 17)
SHAPES = {
    "0": [list(zip(0.5 + 0.22 * np.cos(ANGLES), 0.5 + 0.42 * np.sin(ANGLES), strict=True))],
    "1": [[(0.52, 0.05), (0.52, 0.95)]],
    "4": [[(0.5, 0.05), (0.2, 0.62), (0.8, 0.62)], [(0.66, 0.35), (0.55, 0.95)]],
    "7": [[(0.25, 0.08), (0.75, 0.08), (0.4, 0.95)]],
}


def drawing_of(digit):
    return Drawing(None, tuple(PenStroke(tuple(points)) for points in SHAPES[digit]))


@pytest.mark.parametrize("digit", SHAPES)
def test_a_drawn_digit_is_recognised(digits, digit):
    assert f"Predicts {digit}" in draw("drawing", digits(drawing=drawing_of(digit)), 76, 16).text()


def test_strokes_are_soft_and_hold_as_much_ink_as_the_data(digits):
    context = digits(drawing=drawing_of("0"))
    row, data = drawn_row(context), context.prepared.source.data
    assert row.sum() == pytest.approx(data.X[data.y == 0].sum(axis=1).mean(), rel=0.25)
    assert np.count_nonzero((row > 0.1) & (row < 0.9)) > 8


def test_a_drawing_starts_from_a_row_and_leaves_it_alone(digits):
    X = digits().prepared.source.data.X
    before = X[5].copy()
    np.testing.assert_array_equal(drawn_row(digits(selected=(5,))), before)
    rubbed = Drawing(5, (PenStroke(((0, 1 / 16), (1, 1 / 16)), erases=True),))
    row = drawn_row(digits(drawing=rubbed))
    assert before[:8].any() and not row[:8].any()
    np.testing.assert_array_equal(row[24:], before[24:])
    np.testing.assert_array_equal(X[5], before)
    assert not drawn_row(digits(selected=(10**6,))).any()


def test_a_cell_of_the_pane_is_a_place_on_the_image(digits):
    region = draw("drawing", digits(), 76, 16).region
    point = region.value_at(region.left + 6 * 4 + 2, region.top + 2 * 2)  # pixels are 4 by 2 cells
    row = drawn_row(digits(drawing=Drawing(None, (PenStroke((point,)),))))
    assert row.argmax() == 2 * 8 + 6


def test_centring_moves_all_of_the_ink():
    ink = with_stroke(np.zeros((28, 28)), PenStroke(((0.1, 0.1), (0.2, 0.5))), 2.5)
    moved = centred(ink, np.array([14.0, 14.0]))
    np.testing.assert_allclose(centre_of_mass(moved), 14, atol=0.5)
    assert moved.sum() == pytest.approx(ink.sum())


def test_the_headings_beside_a_large_drawing_are_whole(digits):
    text = draw("drawing", digits(), 85, 32).text()
    assert " if blank" in text
    assert "Probability, each class" in text

import math

import pytest

from fitscope.tui.plots.plotext_guard import Signal, plot


@pytest.mark.parametrize("x", [(0, 20), (-1, 3), (0, math.inf), (0, math.nan), ()])
def test_a_point_off_the_plot_never_reaches_plotext(x):
    with pytest.raises(ValueError, match="clipped"):
        plot((Signal("line", x, (0, 1), "braille", 1),), 10, 5)


def test_each_cell_comes_back_with_its_style():
    signals = Signal("points", (0,), (0,), "●", 7), Signal("points", (18,), (19,), "x", 200)
    characters, styles = plot(signals, 10, 5)
    assert (chr(characters[4, 0]), styles[4, 0]) == ("●", 7)
    assert (chr(characters[0, 9]), styles[0, 9]) == ("x", 200)
    assert (characters > 0).sum() == 2

import numpy as np
from pytest import approx
from support.contexts import cell_size, context_of, is_dots, places_of

from fitscope.tui.views.context import Trace
from fitscope.tui.views.panes import draw


def test_the_star_is_on_the_optimum_and_the_ring_on_the_start():
    content = draw("surface", context_of("line-descent", steps=3), 80, 24)
    near = max(cell_size(content.region)) / 2
    assert places_of(content, lambda c, _: c == "★") == [approx((4.215, 2.770), abs=near)]
    assert places_of(content, lambda c, _: c == "○") == [approx((0, 0), abs=near)]


def test_the_lassos_ball_is_a_diamond_through_the_optimum():
    context = context_of("lasso")
    content = draw("surface", context, 100, 40)
    ball = places_of(content, lambda c, s: is_dots(c) and s.startswith(context.palette.strong))
    (best,) = places_of(content, lambda c, _: c == "★")
    assert "L1 ball" in content.text()
    assert np.abs(ball).sum(axis=1) == approx(
        np.abs(best).sum(), abs=2 * cell_size(content.region)[1]
    )


def test_another_optimizers_path_is_drawn_only_on_its_own_surface():
    other = context_of("line-descent", {"optimizer.name": "adam"}).run.history
    for same in (True, False):
        context = context_of("line-descent", traces=(Trace("adam", other, True, same),))
        assert ("adam" in draw("surface", context, 80, 24).text()) == same


def test_the_weights_can_be_chosen():
    context = context_of("lasso", surface_axes=("x7", "intercept"))
    assert draw("surface", context, 80, 24).region.names == ("x7", "intercept")


def test_a_tree_says_why_it_has_none():
    assert "no surface" in draw("surface", context_of("iris-tree"), 80, 24).text()

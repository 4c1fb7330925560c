from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from support.contexts import cell_size, context_of, is_dots, places_of

from fitscope.tui.plots.marks import Line
from fitscope.tui.views.context import Trace
from fitscope.tui.views.panes import draw
from fitscope.tui.views.training.objective_slice import objective_slice_of


def marked(content, marker):
    return places_of(content, lambda character, _: character == marker)


def test_the_star_is_on_the_optimum_and_the_ring_on_the_start():
    content = draw("surface", context_of("line-descent", steps=3), 80, 24)
    near = max(cell_size(content.region)) / 2
    assert marked(content, "★") == [approx((4.215, 2.770), abs=near)]
    assert marked(content, "○") == [approx((0, 0), abs=near)]
    assert "optimum (4.215, 2.77)" in content.caption


def test_the_lassos_optimum_is_on_a_corner_of_its_diamond():
    context = context_of("lasso")
    content = draw("surface", context, 100, 40)
    ball = places_of(content, lambda c, s: is_dots(c) and s.startswith(context.palette.strong))
    (best,), near = marked(content, "★"), cell_size(content.region)[1]
    assert "L1 ball" in content.text()
    assert best[0] > 5 * near
    assert best[1] == approx(0, abs=near / 2)
    assert np.abs(ball).sum(axis=1) == approx(best[0], abs=2 * near)


def test_the_cross_is_the_least_squares_fit_of_the_two_weights():
    context = context_of("lasso")
    slice_, problem = objective_slice_of(context), context.run.problem
    terms = np.column_stack([np.ones(len(problem.y)), problem.design])
    rest = problem.y - terms @ slice_.thetas([0], [0])[0]
    expected = np.linalg.lstsq(terms[:, slice_.pair], rest)[0]
    content = draw("surface", context, 100, 40)
    assert marked(content, "+") == [approx(expected, abs=cell_size(content.region)[1])]


def test_another_optimizers_path_is_drawn_only_on_its_own_surface():
    other = context_of("line-descent", {"optimizer.name": "adam"}).run.history
    for same in (True, False):
        context = context_of("line-descent", traces=(Trace("adam", other, True, same),))
        assert ("adam" in draw("surface", context, 80, 24).text()) == same


def test_one_epoch_of_stochastic_descent_is_a_hundred_segments():
    content = draw("surface", context_of("line-sgd", steps=1), 76, 17)
    assert [len(m.x) for m in content.charts[0][0].marks if isinstance(m, Line)] == [101]


def test_the_steps_of_a_zigzag_are_numbered():
    context = context_of("line-descent", {"optimizer.learning_rate": 0.47}, steps=30)
    content = draw("surface", context, 76, 17)
    for step in (1, 2):
        expected = approx(context.run.history.positions[step], abs=max(cell_size(content.region)))
        assert marked(content, str(step)) == [expected]


@pytest.mark.parametrize("pane", ["surface", "profile"])
def test_under_a_question_nothing_depends_on_how_the_run_will_go(pane):
    def picture(rate):
        values = {"optimizer.learning_rate": rate}
        context = context_of("line-descent", values, steps=0, concealed=True)
        future = context_of("line-descent", values, steps=20).run.history
        return draw(pane, replace(context, lookahead=future), 76, 13)

    assert picture(0.01) == picture(0.6)


def test_the_weights_can_be_chosen():
    context = context_of("lasso", surface_axes=("x7", "intercept"))
    assert draw("surface", context, 80, 24).region.names == (
        "weight of x7 (scaled)",
        "intercept (scaled)",
    )


def test_a_tree_shows_its_impurity_and_says_why_it_has_no_surface():
    content = draw("surface", context_of("iris-tree"), 80, 24)
    assert content.region.names == ("split", "impurity")
    assert "no surface. Choose the model logistic" in " ".join(content.text().split())


def test_a_zigzag_stays_joined_while_its_steps_can_be_told_apart():
    def has_gaps(start):
        values = {"optimizer": {"learning_rate": 0.43, "init": "given", "weights": start}}
        context = context_of("line-descent", {**values, "stop.max_steps": 6})
        marks = draw("surface", context, 76, 13).charts[0][0].marks
        (path,) = (mark for mark in marks if isinstance(mark, Line))
        return np.isnan(path.x).any()

    assert has_gaps([0, 0])
    assert not has_gaps([0, 4])


def test_a_narrow_caption_drops_digits_before_it_drops_the_name():
    assert draw("surface", context_of("line-descent"), 17, 10).caption == "objective 0.807"


def test_a_previous_run_that_diverged_does_not_fill_the_surface():
    diverged = Trace("before", context_of("line-diverges").run.history, False, True)
    content = draw("surface", context_of("line-descent", traces=(diverged,)), 76, 15)
    assert len(places_of(content, lambda character, _: is_dots(character))) < 76 * 15 / 6


@pytest.mark.parametrize(("width", "end"), [(76, "to see one."), (40, "has no surface.")])
def test_the_note_on_a_model_without_weights_ends_with_a_whole_sentence(width, end):
    assert draw("surface", context_of("iris-tree"), width, 11).text().rstrip().endswith(end)

import re

import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingRegressor
from support.contexts import context_of

from fitscope.tui.plots.marks import Points
from fitscope.tui.views.model.ensemble import member_scores
from fitscope.tui.views.panes import draw

FEW = {"model.members": 6}


def test_a_forest_shows_every_importance_beside_the_fit():
    context = context_of("wine-forest", FEW)
    text = draw("model", context, 36, 16).text()
    for name, share in zip(context.model.terms, context.model.importances, strict=True):
        assert re.search(f"{name} +{share:.3f}", text)


def test_a_member_has_its_own_score():
    context = context_of("moons-bagging", FEW, selected=(2,))
    data = context.prepared.sets["validation"]
    design = context.model.preprocessor.design(data.X)
    accuracy = np.mean(context.model.predictor.member(2).predict(design).values == data.y)
    assert re.search(f"#3 .* {accuracy:.1%}", draw("model", context, 36, 16).text())


def test_the_fit_marks_the_rows_that_a_tree_was_grown_on():
    context = context_of("moons-bagging", FEW, selected=(2,), show_selection=True)
    counts, y = context.run.stepper.bootstrap_counts(2), context.run.problem.y
    root = context.model.predictor.member(2).node(0)
    assert np.bincount(y.astype(int), counts).tolist() == list(root.counts)
    content = draw("fit", context, 120, 40)
    assert f"{np.count_nonzero(counts)} of {len(y)} drawn" in content.caption
    marks = [mark for mark in content.charts[0][0].marks if isinstance(mark, Points)]
    marked = {x for mark in marks if mark.marker in ("●", "▲") for x in mark.x}
    assert set() < marked <= set(context.prepared.train.X[counts > 0, 0])


def test_any_bagged_model_has_its_sample():
    context = context_of("moons-bagging", FEW | {"model.base": {"name": "knn"}})
    rows = np.repeat(
        context.run.problem.design, context.run.stepper.bootstrap_counts(4).astype(int), 0
    )
    assert np.array_equal(rows, context.model.predictor.member(4).points)


def test_adaboosts_weights_are_those_that_the_member_was_given():
    given = context_of("circles-adaboost", steps=4).run.stepper.row_weights()
    stepper = context_of("circles-adaboost", steps=9).run.stepper
    assert stepper.boosting_weights(4, np.arange(len(given))) == pytest.approx(given / given.mean())


def test_boostings_residuals_and_scores_match_scikit_learns_stages():
    context = context_of("sine-boosting", FEW, selected=(3,), show_selection=True)
    train, held_out = context.prepared.train, context.prepared.sets["validation"]
    peer = GradientBoostingRegressor(n_estimators=6, max_depth=2).fit(train.X, train.y)
    errors = [np.mean((stage - held_out.y) ** 2) for stage in peer.staged_predict(held_out.X)]
    assert member_scores(context, context.model.predictor, range(6)) == pytest.approx(errors)
    content = draw("fit", context, 36, 16)
    (points,) = (mark for mark in content.charts[0][0].marks if isinstance(mark, Points))
    assert points.y == pytest.approx(train.y - list(peer.staged_predict(train.X))[2])
    assert content.region is None


def test_a_member_is_not_marked_with_the_weights_of_a_later_round():
    context = context_of("circles-adaboost", FEW, selected=(0,), show_selection=True)
    content = draw("fit", context, 76, 16)
    styles = {mark.style for mark in content.charts[0][0].marks if isinstance(mark, Points)}
    assert styles == {context.palette.colour(0), context.palette.colour(1)}
    assert "● class 0" in content.text()
    assert "heavy" not in content.text()


def test_a_few_voters_show_how_many_are_wrong_on_each_row():
    context = context_of("moons-voting")
    data = context.prepared.sets["validation"]
    design, member = context.model.preprocessor.design(data.X), context.model.predictor.member
    n_wrong = sum(member(index).predict(design).values != data.y for index in range(3))
    text = draw("model", context, 36, 16).text()
    for wrong in range(4):
        assert re.search(f"{wrong} of 3 +{np.sum(n_wrong == wrong)} ", text)
    assert "Members wrong" not in draw("model", context, 36, 10).text()


def test_a_narrow_members_caption_fits_its_border():
    context = context_of("moons-bagging", FEW, selected=(2,), show_selection=True)
    assert re.fullmatch(r"its sample: \d+ of 240 rows", draw("fit", context, 36, 16).caption)

import numpy as np
import pytest
from support.contexts import cell_size, context_of, is_dots, places_of

from fitscope.tui.plots.content import TerminalStyle
from fitscope.tui.views.fit.points import shown_rows
from fitscope.tui.views.panes import draw

FULL_TREE = {"data.name": "moons", "data.noise": 0.3, "data.rows": 500, "model.name": "tree"}


def markers(content, wanted="●○▲△"):
    return np.array(places_of(content, lambda c, _: c in wanted))


def test_an_overfit_curve_hides_no_training_point():
    context = context_of("overfitting")
    content = draw("fit", context, 76, 13)
    drawn, train = markers(content, "●"), context.prepared.train
    apart = np.abs(drawn[:, None] - np.c_[train.X, train.y]) / cell_size(content.region)
    assert len(drawn) == 20
    assert apart.max(axis=2).min(axis=0).max() <= 1.5


def test_a_curve_can_be_seen_through_a_thousand_points():
    context = context_of("quadratic", {"data.rows": 1000})
    content = draw("fit", context, 76, 13)
    curve = places_of(content, lambda c, style: is_dots(c) and style == context.palette.strong)
    assert len({x for x, _ in curve}) > 0.9 * content.region.width
    assert "500 of 1,000 rows" in content.text()


@pytest.mark.parametrize("experiment", [(None, FULL_TREE), ("moons-svm", {"model.gamma": 200.0})])
def test_markers_that_would_bury_a_boundary_become_dots_unless_they_are_chosen(experiment):
    assert not len(markers(draw("fit", context_of(*experiment), 76, 13)))
    assert len(markers(draw("fit", context_of(*experiment, points="markers"), 76, 13))) > 100


def test_hidden_points_are_reported():
    content = draw("fit", context_of("moons-svm", points="hidden"), 76, 17)
    assert not len(markers(content))
    assert "points hidden" in content.text()


def test_support_vectors_keep_their_markers_among_dots():
    context = context_of("moons-svm", points="dots")
    content = draw("fit", context, 76, 17)
    vectors = context.prepared.train.X[context.model.predictor.support().rows]
    apart = (np.abs(markers(content)[:, None] - vectors) / cell_size(content.region)).max(axis=2)
    assert max(apart.min(axis=0).max(), apart.min(axis=1).max()) <= 0.51


def test_without_colour_the_classes_have_different_dots():
    context = context_of(None, FULL_TREE, terminal=TerminalStyle(colours="none"))
    content = draw("fit", context, 76, 17)
    assert "· class 0  + class 1" in content.text()
    assert min(len(markers(content, "·")), len(markers(content, "+"))) > 20


def test_edited_points_have_their_own_marks_and_are_never_thinned_away():
    edits = [{"add": {"x1": 2, "x2": 1}, "target": "0"}, {"relabel": 0, "target": "1"}]
    context = context_of(values={"data.name": "moons", "data.rows": 20_000, "data.edits": edits})
    content = draw("fit", context, 100, 30)
    for marker, place in (("+", [2, 1]), ("×", context.prepared.source.data.X[0])):
        (drawn,) = markers(content, marker)
        assert (np.abs(drawn - place) / cell_size(content.region)).max() <= 0.51
    assert "+ added" in content.text()
    assert "× relabelled" in content.text()


@pytest.mark.parametrize("k", [1, 240])
def test_runs_side_by_side_all_get_dots_even_with_no_boundary(k):
    context = context_of(None, {"model.name": "knn", "model.k": k}, is_panel=True)
    text = draw("fit", context, 36, 14).text()
    assert any(map(is_dots, text))
    assert not set("●○▲△") & set(text)


def test_the_diagonal_hides_no_well_predicted_row():
    context = context_of(values={"data.name": "correlated", "data.rows": 400, "data.noise": 0.01})
    content, colours = draw("fit", context, 76, 13), [context.palette.colour(i) for i in (0, 1)]
    dots = places_of(content, lambda c, style: is_dots(c) and style in colours)
    assert len({x for x, _ in dots}) > content.region.width / 2


def test_an_edit_brings_no_other_row_of_a_sampled_table_into_sight():
    table = {"data.name": "line", "data.rows": 3000}

    def drawn(edits):
        context = context_of(values=table | {"data.edits": edits}, steps=0)
        shown, sets = shown_rows(context, 900), context.prepared.sets
        return {x for name, rows in shown.items() for x in sets[name].X[rows, 0]}

    before, all_x = drawn([]), context_of(values=table).prepared.source.data.X
    edits = [{"remove": 0}] * 40 + [{"add": {"x": 0.25}, "target": 1}]
    assert drawn(edits) == before - set(all_x[:40, 0]) | {0.25}


def test_the_legend_says_if_many_rows_lack_a_value_on_an_axis(tmp_path):
    rows = [f"{i if i % 4 else ''},{i % 7}.5" for i in range(40)]
    (tmp_path / "t.csv").write_text("\n".join(["x,y", *rows]))
    context = context_of(values={"data.file": str(tmp_path / "t.csv")})
    assert "25% missing, not drawn" in draw("fit", context, 76, 13).text()


def test_a_full_legend_does_not_cut_the_note_on_covered_dots():
    context = context_of("quadratic", {"data.rows": 400, "data.validation": 0.5})
    legends = [draw("fit", context, width, 13).text().splitlines()[0] for width in range(48, 64, 2)]
    assert "lines cover dots" in legends[-1]
    assert not any("…" in legend for legend in legends)

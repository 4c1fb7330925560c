from dataclasses import replace

import pytest
from support.contexts import context_of

from fitscope.solvers.common.errors import InputError
from fitscope.tui.plots.text import width_of
from fitscope.tui.views.compared import ComparedRuns
from fitscope.tui.views.layout import arrange
from fitscope.tui.views.panes import PANES, draw

RATES = [{"optimizer": {"learning_rate": rate}} for rate in (0.02, 0.1, 0.4)]


def test_each_run_is_the_run_of_its_own_settings_at_the_main_runs_step():
    runs = ComparedRuns(context_of("line-descent", steps=0).prepared, RATES)
    for steps in (7, 3):  # forwards, and then back
        main = context_of("line-descent", steps=steps)
        assert runs.is_behind(main.run)
        runs.follow(main.run)
        assert not runs.is_behind(main.run)
        for entry, (_, shown) in zip(RATES, runs.contexts(main.options), strict=True):
            alone = context_of("line-descent", entry, steps=steps)
            assert shown.model.coefficients == alone.model.coefficients


@pytest.mark.parametrize("size", [(76, 13), (85, 33), (9, 3), (0, 0)])
def test_runs_stand_side_by_side_under_their_labels(size):
    main = context_of("overfitting")
    entries = [{"features.degree": 1}, {"label": "[b]\x1b", "features.degree": 2}, {}, {"seed": 1}]
    runs = ComparedRuns(main.prepared, entries)
    runs.follow(main.run)
    content = draw("fit", replace(main, compared=runs.contexts(main.options)), *size)
    assert len(content.rows) == size[1]
    assert all(width_of(row) <= size[0] for row in content.rows)
    assert len(sum(content.charts, ())) == 4
    if size[0] > 70:
        assert all(label in content.text() for label in ("degree 1", r"[b]\x1b", "this run"))


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"model.k": 3}, "Run 2 of view.compare: .*model.k"),
        ({"data.file": "other.csv"}, "data.file must be the same for every run"),
        ({"view": {"compare": [{}]}}, "view.compare must be the same"),
    ],
)
def test_a_bad_entry_is_named(entry, message):
    with pytest.raises(InputError, match=message):
        ComparedRuns(context_of("line-exact").prepared, [{}, entry])


@pytest.mark.parametrize(("noise", "is_shared"), [(1.5, True), (30, False)])
def test_panels_share_an_axis_unless_one_would_shrink_too_far(noise, is_shared):
    main = context_of("line-exact")
    runs = ComparedRuns(main.prepared, [{}, {"data.noise": noise}])
    runs.follow(main.run)
    ((left, right),) = draw(
        "fit", replace(main, compared=runs.contexts(main.options)), 76, 17
    ).charts
    assert (left.y == right.y) == is_shared


def test_two_compared_panes_on_one_screen_are_each_drawn_once_a_frame(monkeypatch):
    main = context_of("line-descent")
    runs = ComparedRuns(main.prepared, RATES[:2])
    runs.follow(main.run)
    context = replace(main, compared=runs.contexts(main.options))
    fit, calls = PANES["fit"], []
    monkeypatch.setitem(PANES, "fit", lambda *given: calls.append(given) or fit(*given))
    for pane in ("fit", "loss"):
        draw(pane, context, 85, 20)
    calls.clear()
    draw("fit", context, 85, 20)
    assert len(calls) == 2


@pytest.mark.parametrize(("tab", "below"), [("model", "fit"), ("metrics", "residuals")])
def test_runs_are_not_squeezed_into_a_side_pane(tab, below):
    main = context_of("line-descent", steps=3)
    context = replace(main, compared=ComparedRuns(main.prepared, RATES).contexts(main.options))
    assert [box.pane for box in arrange(context, tab, "auto", 80, 18)] == [tab]
    boxes = arrange(context, tab, "auto", 89, 35)
    assert [(box.pane, box.width) for box in boxes] == [(tab, 89), (below, 89)]

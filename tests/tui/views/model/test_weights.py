import re
from dataclasses import replace

from support.contexts import cells_of, context_of, pane_text

from fitscope.tui.plots.marks import Bars
from fitscope.tui.views.context import Trace
from fitscope.tui.views.panes import draw


def test_the_equation_has_the_textbook_numbers():
    assert "y = 1.7813 + 0.93367·x + 0.56456·x²" in pane_text(
        "model", "quadratic", {"data.validation": 0}
    )


def test_every_weight_of_the_lasso_is_seen_at_once_in_a_lesson():
    content = draw("model", context_of("lasso"), 76, 13)
    text = content.text()
    assert len(content.rows) == 13
    assert sorted(map(int, re.findall(r"x(\d+) +zero", text))) == list(range(5, 21))
    assert "16 of 20 weights are exactly zero" in text
    assert sum(len(m.x) for m in content.charts[0][0].marks if isinstance(m, Bars)) == 4


def test_pages_lead_to_every_weight_of_every_class():
    context = context_of(values={"data.name": "wine", "features.degree": 2}, steps=1)
    shown = 0
    for item in draw("model", context, 76, 16).items:
        chosen = replace(context, options=replace(context.options, selected=item))
        marks = draw("model", chosen, 76, 16).charts[0][0].marks
        shown += sum(len(mark.x) for mark in marks if isinstance(mark, Bars))
    assert shown == context.model.coefficients.size == 3 * 104


def test_the_previous_runs_larger_weights_lie_beyond_the_bars():
    before = context_of("lasso")
    trace = Trace("", before.run.history, model=before.model)
    context = context_of("lasso", {"regularizer.alpha": 0.8}, traces=(trace,))
    content = draw("model", context, 60, 26)
    assert "◇ previous run" in content.text()
    cells = cells_of(content)
    markers = [cell for cell, (character, _) in cells.items() if character == "◇"][:4]
    for column, row in markers:
        assert 0 < max(x for (x, y), (c, _) in cells.items() if y == row and c == "▄") < column


def test_weights_take_fewer_columns_where_shortened_names_would_look_alike(tmp_path):
    names = [f"education {i:02} school" for i in range(24)]
    rows = [",".join(str((i * j) % 7 + 0.5) for j in range(1, 26)) for i in range(40)]
    (tmp_path / "t.csv").write_text("\n".join([",".join([*names, "y"]), *rows]))
    context = context_of(values={"data.file": str(tmp_path / "t.csv")})
    assert re.search("^education 03 school ", draw("model", context, 76, 17).text(), re.MULTILINE)


def test_a_bar_has_the_colour_of_the_class_that_its_weight_favours():
    context = context_of(None, {"data.name": "moons"})
    marks = draw("model", context, 76, 13).charts[0][0].marks
    bars = sorted((mark for mark in marks if isinstance(mark, Bars)), key=lambda bar: bar.x.mean())
    assert [bar.style for bar in bars] == [context.palette.colour(0), context.palette.colour(1)]

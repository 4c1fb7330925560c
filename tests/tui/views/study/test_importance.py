from dataclasses import replace

import pytest
from support.studies import studied

from fitscope.tui.plots.content import TerminalStyle
from fitscope.tui.views.study.pane import draw_study
from fitscope.tui.views.study.table import study_table

PLAIN = TerminalStyle(colours="none")


@pytest.fixture(scope="module")
def digits():
    return studied(
        "importance", {"data.name": "digits", "model.name": "naive-bayes", "study.repeats": 2}
    )


def test_the_most_important_columns_are_drawn_and_the_table_has_the_rest(digits):
    drawn = draw_study(digits, PLAIN, 78, 16)
    for line, row in zip(drawn.text().splitlines(), digits.rows[:14], strict=False):
        assert line.partition("┤")[0].strip() == row["column"]
        assert f"{row['importance']:.4f} ± {row['spread']:.4f}" in line
    assert drawn.caption == "correlated columns share or hide importance · +50 more"
    assert len(study_table(digits, PLAIN, 78).rows) == 1 + 64


@pytest.mark.parametrize("value", [0.0, -0.5, 3e9, 1e-9, 1e300, 5e-324, None])
def test_any_importance_can_be_drawn(digits, value):
    rows = [row | {"importance": value, "spread": value and abs(value)} for row in digits.rows[:2]]
    result = replace(digits, rows=rows)
    assert (
        draw_study(result, PLAIN, 78, 16).text().count("±" if value is not None else "undefined")
        == 2
    )
    assert len(study_table(result, PLAIN, 78).rows) == 3

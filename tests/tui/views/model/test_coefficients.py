import re
from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from support.contexts import context_of

from fitscope.presets import result as result_module
from fitscope.presets.result import Result
from fitscope.tui.cli.report.parameters import parameter_rows
from fitscope.tui.plots.content import PaneContent
from fitscope.tui.views.panes import draw


def report_text(context, width=80):
    rows = parameter_rows(Result(context.prepared, context.run), context.text_layout(width))
    return PaneContent("", tuple(rows)).text()


def pages(context, width, height):
    for item in draw("model", context, width, height).items or [()]:
        chosen = replace(context, options=replace(context.options, selected=item))
        yield draw("model", chosen, width, height).text()


def table_context(folder, n_terms):
    cells = np.random.default_rng(0).normal(size=(120, n_terms + 1))
    cells[:, 2] = cells[:, 0] + cells[:, 1]
    header = ",".join([*(f"c{i}" for i in range(n_terms)), "y"])
    np.savetxt(folder / "t.csv", cells, delimiter=",", header=header, comments="")
    return context_of(values={"data.file": str(folder / "t.csv")})


def test_the_view_and_the_report_print_statsmodels_figures():
    context = context_of("quadratic")
    train = context.prepared.train
    fit = sm.OLS(train.y, np.vander(train.X[:, 0], 3, increasing=True)).fit()
    for text in (draw("model", context, 76, 16).text(), report_text(context)):
        *figures, p, low, _, high = re.search(r"^x² +(.*)", text, re.MULTILINE)[1].split()[:6]
        expected = [fit.params[2], fit.bse[2], *fit.conf_int()[2]]
        assert list(map(float, [*figures, low, high])) == pytest.approx(expected, rel=1e-3)
        assert p == f"{fit.pvalues[2]:.1e}"


def test_one_term_fits_beside_the_fit():
    context = context_of("line-exact")
    narrow, wide = (draw("model", context, width, 16).text() for width in (36, 76))
    figures = re.search(r"^x +(.*)", wide, re.MULTILINE)[1].replace("to", "").split()
    assert [line.split()[-1] for line in narrow.splitlines()[3:8]] == figures


@pytest.mark.parametrize("size", [(76, 16), (86, 34), (36, 9)])
def test_the_pages_lead_to_every_term_and_every_note(tmp_path, size):
    text = "\n".join(pages(table_context(tmp_path, 40), *size))
    assert re.findall(r"^c(\d+)  +[-\da]", text, re.MULTILINE) == list(map(str, range(40)))
    assert re.search(r"^c1 +\S+†", text, re.MULTILINE)
    assert re.search(r"^c2 +aliased", text, re.MULTILINE)
    assert "Only the 96 training rows count" in text


def test_the_reason_is_shown_where_there_is_no_table():
    context = context_of("lasso")
    assert "No standard errors: the fit has a penalty." in report_text(context)
    assert "No standard errors: the fit has a penalty." in draw("model", context, 76, 30).text()
    assert draw("model", context, 76, 13).caption == "no standard errors: the fit has a penalty"


def test_they_are_computed_once_and_only_when_the_run_has_ended(monkeypatch):
    calls, infer = [], result_module.infer_from_problem
    monkeypatch.setattr(
        result_module, "infer_from_problem", lambda *given: calls.append(1) or infer(*given)
    )
    values = {"data.name": "line", "optimizer.name": "batch-gd", "view.overlays": ["band"]}
    for steps, title, n_calls in ((1, "Weights", 0), (None, "Coefficients", 1)):
        context = context_of(values=values, steps=steps)
        draw("fit", context, 76, 16)
        assert {draw("model", context, width, 16).title for width in (76, 90)} == {title}
        assert len(calls) == n_calls

import runpy
from dataclasses import replace
from pathlib import Path

import pytest
from rich.style import Style
from support.contexts import context_of

from fitscope.presets.files import BUILTIN, load_preset
from fitscope.presets.result import Result
from fitscope.solvers.builtin import SPECS
from fitscope.solvers.core.registry import registry
from fitscope.solvers.core.specs import ModelSpec
from fitscope.solvers.core.stepper import PausableStepper
from fitscope.tui.cli.report.run import report
from fitscope.tui.plots.content import PaneContent, TerminalStyle
from fitscope.tui.plots.text import width_of
from fitscope.tui.views.context import ViewContext
from fitscope.tui.views.options import ViewOptions
from fitscope.tui.views.panes import PANES, draw

EXAMPLE_PLUGIN = Path(__file__).parents[3] / "docs/example-plugin"
PRESETS = [p.stem for p in sorted(BUILTIN.glob("*.toml")) if not load_preset(p.stem).get("study")]
PRESETS.remove("paint")  # which has no points to fit
TERMINALS = [
    TerminalStyle(),
    TerminalStyle(False, "256"),
    TerminalStyle(True, "16"),
    TerminalStyle(colours="none", ascii=True),
]


def check_every_pane(context, terminal, width, height):
    options = ViewOptions(terminal, axes=context.options.axes, attack={"rows": 4, "steps": 1})
    shown = ViewContext(context.prepared, context.run, context.model, options)
    for pane in PANES:
        content = draw(pane, shown, width, height)
        assert all(width_of(row) <= width for row in content.rows), pane
        assert content.text().strip() or width < 10, pane
        assert (content.title + content.text()).isascii() or not terminal.ascii, pane
        assert "\x1b" not in content.title + content.text()
        styles = [Style.parse(style) for row in content.rows for _, style in row]
        assert terminal.colours != "none" or not any(s.color or s.bgcolor for s in styles), pane


@pytest.mark.parametrize("preset", PRESETS)
def test_every_pane_of_every_preset_fits_from_the_first_step_to_the_last(preset):
    first, last = context_of(preset, steps=0), context_of(preset)
    check_every_pane(first, TERMINALS[PRESETS.index(preset) % 3], 41, 16)
    check_every_pane(last, TERMINALS[3], 76, 16)
    check_every_pane(last, TERMINALS[0], *((0, 0), (1, 1), (7, 4))[PRESETS.index(preset) % 3])


@pytest.mark.parametrize("model", ["logistic", "svm", "tree", "naive-bayes", "knn", "voting"])
@pytest.mark.parametrize("axes", [(), ("island",), ("island", "bill_length"), ("bill_depth",)])
def test_categories_and_missing_values_are_drawn(model, axes):
    context = context_of(values={"data.name": "penguins", "model.name": model}, axes=axes)
    check_every_pane(context, TERMINALS[0], 60, 18)


@pytest.mark.parametrize("model", ["linear", "svm", "tree", "gradient-boosting"])
@pytest.mark.parametrize("axes", [(), ("x1",), ("x1", "x2")])
def test_regression_on_many_features_is_drawn(model, axes):
    context = context_of(values={"data.name": "correlated", "model.name": model}, axes=axes)
    check_every_pane(context, TERMINALS[0], 60, 18)
    assert ("slice" in draw("fit", context, 60, 18).title) == bool(axes)


def test_a_tables_text_is_never_markup(tmp_path):
    rows = [f"{i % 7},{i},{'[red]' if i % 2 else '日本'}" for i in range(40)]
    (tmp_path / "t.csv").write_text("\n".join(["[bold]a,\x1b[31mb,c", *rows]), encoding="utf-8")
    values = {"data.file": str(tmp_path / "t.csv"), "model.name": "tree"}
    context = context_of(values=values)
    for terminal in TERMINALS:
        check_every_pane(context, terminal, 60, 18)
    assert "[bold]a" in draw("data", context, 80, 20).text()
    assert "[red]" in draw("fit", context, 80, 20).text()


@pytest.mark.parametrize(
    ("name", "task"), [(s.name, t) for s in SPECS if isinstance(s, ModelSpec) for t in s.tasks]
)
def test_a_run_that_ends_before_its_set_up_is_drawn(monkeypatch, name, task):
    monkeypatch.setattr(PausableStepper, "advance_until", lambda *_: True)
    data = "sine" if task == "regression" else "iris"
    context = context_of(values={"data.name": data, "model.name": name}, steps=0)
    context.run.interrupt()
    result = Result(context.prepared, context.run)
    assert result.as_json()["steps"] == 0
    check_every_pane(replace(context, model=result.model), TERMINALS[0], 60, 18)
    assert "interrupted" in PaneContent("", report(result, None, TERMINALS[0], 80)).text()


@pytest.mark.parametrize("optimizer", ["auto", "adam", "newton"])
def test_a_model_that_is_only_an_objective_is_drawn(monkeypatch, optimizer):
    spec = runpy.run_path(str(EXAMPLE_PLUGIN / "fitscope_poisson.py"))["SPEC"]
    monkeypatch.setitem(registry().models, "poisson", spec)
    values = {"data.name": "line", "model.name": "poisson", "optimizer.name": optimizer}
    context = context_of(values=values)
    check_every_pane(context, TERMINALS[0], 60, 18)
    assert draw("surface", context, 60, 18).region.names == (
        "intercept (scaled)",
        "weight of x (scaled)",
    )
    assert "non-linear function of z" in draw("model", context, 90, 18).text()


@pytest.mark.parametrize("loss", ["huber", "absolute"])
def test_a_robust_regression_is_drawn(loss):
    context = context_of(values={"data.name": "line", "model.loss": loss})
    check_every_pane(context, TERMINALS[0], 60, 18)
    assert draw("model", context, 90, 18).text().startswith("y = ")


@pytest.mark.parametrize(
    ("data", "pane", "words"),
    [("iris", "residuals", "for regression"), ("line", "roc", "for classes")],
)
def test_a_pane_of_the_other_task_says_so(data, pane, words):
    assert words in draw(pane, context_of(values={"data.name": data}), 100, 9).text()

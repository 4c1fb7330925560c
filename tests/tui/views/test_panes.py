import pytest
from rich.style import Style
from support.scenes import scene_of

from fitscope.presets.files import BUILTIN, load_preset
from fitscope.presets.view_section import TABS
from fitscope.tui.plots.content import TerminalStyle
from fitscope.tui.plots.text import width_of
from fitscope.tui.views.context import ViewContext
from fitscope.tui.views.layout import arrange
from fitscope.tui.views.options import ViewOptions
from fitscope.tui.views.panes import PANES, draw

PRESETS = [p.stem for p in sorted(BUILTIN.glob("*.toml")) if not load_preset(p.stem).get("study")]
LOOKS = [
    TerminalStyle(),
    TerminalStyle(False, "256"),
    TerminalStyle(True, "16"),
    TerminalStyle(colours="none", ascii=True),
]


def panes_for(scene):
    other_task = ("residuals",) if scene.model.target.categories else ("roc", "precision-recall")
    return [pane for pane in PANES if pane not in other_task]


def check_every_pane(scene, terminal, width, height):
    options = ViewOptions(terminal, axes=scene.options.axes)
    shown = ViewContext(scene.prepared, scene.run, scene.model, options)
    for pane in panes_for(scene):
        picture = draw(pane, shown, width, height)
        assert all(width_of(row) <= width for row in picture.rows), pane
        assert picture.text().strip() or width < 10, pane
        assert (picture.title + picture.text()).isascii() or not terminal.ascii, pane
        assert "\x1b" not in picture.title + picture.text()
        styles = [Style.parse(style) for row in picture.rows for _, style in row]
        assert terminal.colours != "none" or not any(s.color or s.bgcolor for s in styles), pane


@pytest.mark.parametrize("preset", PRESETS)
def test_every_pane_of_every_preset_fits_from_the_first_step_to_the_last(preset):
    first, last = scene_of(preset, steps=0), scene_of(preset)
    check_every_pane(first, LOOKS[PRESETS.index(preset) % 3], 41, 16)
    check_every_pane(last, LOOKS[3], 76, 16)
    check_every_pane(last, LOOKS[0], *((0, 0), (1, 1), (7, 4))[PRESETS.index(preset) % 3])


@pytest.mark.parametrize("model", ["logistic", "svm", "tree", "naive-bayes", "knn", "voting"])
@pytest.mark.parametrize("axes", [(), ("island",), ("island", "bill_length"), ("bill_depth",)])
def test_categories_and_missing_values_are_drawn(model, axes):
    scene = scene_of(values={"data.name": "penguins", "model.name": model}, axes=axes)
    check_every_pane(scene, LOOKS[0], 60, 18)


@pytest.mark.parametrize("model", ["linear", "svm", "tree", "gradient-boosting"])
@pytest.mark.parametrize("axes", [(), ("x1",), ("x1", "x2")])
def test_regression_on_many_features_is_drawn(model, axes):
    scene = scene_of(values={"data.name": "correlated", "model.name": model}, axes=axes)
    check_every_pane(scene, LOOKS[0], 60, 18)
    assert ("slice" in draw("fit", scene, 60, 18).title) == bool(axes)


def test_a_table_s_words_stay_words(tmp_path):
    rows = [f"{i % 7},{i},{'[red]' if i % 2 else '日本'}" for i in range(40)]
    (tmp_path / "t.csv").write_text("\n".join(["[bold]a,\x1b[31mb,c", *rows]), encoding="utf-8")
    values = {"data.file": str(tmp_path / "t.csv"), "model.name": "tree"}
    scene = scene_of(values=values)
    for terminal in LOOKS:
        check_every_pane(scene, terminal, 60, 18)
    assert "[bold]a" in draw("data", scene, 80, 20).text()
    assert "[red]" in draw("fit", scene, 80, 20).text()


@pytest.mark.parametrize("tab", TABS)
@pytest.mark.parametrize("size", [(80, 18), (49, 18), (89, 34), (169, 44), (30, 60), (3, 2)])
def test_the_panes_tile_the_stage(tab, size):
    cells = [
        (box.left + x, box.top + y)
        for box in arrange(tab, True, *size)
        for x in range(box.width)
        for y in range(box.height)
    ]
    assert sorted(cells) == [(x, y) for x in range(size[0]) for y in range(size[1])]

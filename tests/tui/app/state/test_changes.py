import pytest

from fitscope.presets.experiment import Experiment
from fitscope.tui.app.state.changes import apply_change
from fitscope.tui.app.state.compatibility import TaskInfo


@pytest.mark.parametrize(
    ("pane", "change", "stays"),
    [
        ("drawing", {"data.name": "iris"}, False),
        ("drawing", {"model.name": "tree"}, True),
        ("gradients", {"model.name": "tree"}, False),
        ("gradients", {"model.name": "mlp"}, True),
        ("gradients", {"data.name": "iris"}, True),
    ],
)
def test_a_picture_is_left_when_what_it_shows_is_replaced(pane, change, stays):
    values = {"data.name": "digits", "model.name": "mlp", "view.pane": pane, "view.select": [1]}
    changed, _ = apply_change(Experiment().with_values(values), TaskInfo(10), change)
    assert changed.get("view.pane") == (pane if stays else None)
    assert bool(changed.get("view.select")) == stays

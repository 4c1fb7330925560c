from support.contexts import context_of, pane_text

from fitscope.tui.views.panes import draw


def test_the_selected_node_names_the_splits_that_it_beat():
    root = pane_text("model", "tennis-id3")
    assert "impurity 0.9403, gain 0.2467" in root
    assert "beat humidity? (gain 0.1518)" in root
    assert "5 rows, impurity 0.971, gain 0.971" in pane_text("model", "tennis-id3", selected=(1,))


def test_a_large_tree_unfolds_along_the_selection():
    values = {"data.name": "moons", "data.rows": 5000, "data.noise": 0.6, "model.name": "tree"}
    folded = draw("model", context_of(values=values), 90, 20)
    assert len(folded.items) <= 120
    deeper = {
        item
        for route in sorted(folded.items, key=len)[-6:]
        for item in draw("model", context_of(values=values, selected=route), 90, 20).items
    }
    assert deeper > set(folded.items)

import re
from dataclasses import replace

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier
from support.contexts import cell_size, context_of, places_of

from fitscope.tui.views.model.report import model_report
from fitscope.tui.views.model.tree_marks import takes, turns_to
from fitscope.tui.views.panes import draw

MOONS = {"data.name": "moons", "data.noise": 0.4, "model.name": "tree"}


def choosing(context, selected):
    return replace(
        context, options=replace(context.options, selected=selected, show_selection=True)
    )


def reachable(context, width, height):
    """Follow every arrow from the root, and return the pane drawn at each node."""
    seen, waiting = {}, [()]
    while waiting:
        path = waiting.pop()
        seen[path] = draw("model", choosing(context, path), width, height)
        moves = {to for key, to in seen[path].moves.items() if path or key != "up"}
        waiting += moves - {*seen, *waiting}
    return seen


def test_tennis_shows_the_whole_tree_with_the_textbook_numbers_in_a_lesson():
    content = draw("model", context_of("tennis-id3"), 76, 13)
    text = content.text()
    assert len(content.rows) == 13
    assert len(content.items) == 8
    assert all(word in text for word in ("overcast", "sunny", "strong", "normal", "wind?"))
    assert "Entropy 0.940 bits" in text
    assert re.search(r"▲ yes: 9 +● no: 5", text)
    assert re.search(r"outlook +0\.247.*\n.*humidity +0\.152", text)


@pytest.mark.parametrize(("preset", "name"), [("iris-tree", "Gini"), ("sine-tree", "MSE")])
def test_the_impurity_has_its_name(preset, name):
    context = context_of(preset)
    y = context.prepared.train.y
    value = y.var() if name == "MSE" else 1 - np.sum((np.bincount(y.astype(int)) / len(y)) ** 2)
    assert f"{name} {value:.3f}" in draw("model", context, 38, 16).text()


def test_a_click_on_a_label_selects_its_node():
    content = draw("model", context_of("tennis-id3"), 76, 13)
    lines = content.text().splitlines()
    under = {
        item: " ".join(line[left : left + width] for line in lines[max(top, 0) : top + height])
        for left, top, width, height, item in content.targets
    }
    assert under[1,].split() == ["rain", "wind?", "5", "rows"]


def test_a_new_split_moves_no_node_while_there_is_room():
    before, after = (
        draw("model", context_of("tennis-id3", steps=steps), 110, 16).targets for steps in (1, 3)
    )
    centres = [{item: (x + w // 2, y) for x, y, w, _, item in drawn} for drawn in (before, after)]
    assert centres[0].items() < centres[1].items()


def test_arrows_reach_every_node_of_a_folded_tree_and_no_labels_overlap():
    context = context_of(values=MOONS | {"data.rows": 120})
    panes = reachable(context, 38, 13)
    assert len(panes) == len(context.model.predictor.nodes)
    assert re.search(r"\+\d+ leaves", panes[()].text())
    for path, content in panes.items():
        assert path in content.items
        cells = [(x, top) for left, top, w, _, _ in content.targets for x in range(left, left + w)]
        assert len(cells) == len(set(cells))
        assert all(0 <= x < 38 for x, _ in cells)


def test_a_fifty_way_split_is_shown_a_few_branches_at_a_time(tmp_path):
    rows = (f"A town with the number {i % 50},{'ab'[i % 2]}" for i in range(200))
    (tmp_path / "t.csv").write_text("\n".join(["town,kind", *rows]))
    values = {"data.file": str(tmp_path / "t.csv"), "data.validation": 0, "model.name": "tree"}
    context = context_of(values=values)
    panes = reachable(context, 76, 13)
    assert len(panes) == 51
    name = context.model.preprocessor.terms[0].categories[25]
    assert panes[25,].caption == f"after town = {name}"
    assert panes[25,].text().count("more") == 2
    assert name[-4:] in panes[25,].text()


def test_up_from_the_root_leads_to_the_importances_and_back():
    context = context_of("tennis-id3")
    page = draw("model", choosing(context, draw("model", context, 76, 13).moves["up"]), 76, 13)
    assert all(f"{share:.3f}" in page.text() for share in context.model.importances)
    assert page.items[-1] == ()


def test_a_nodes_rows_are_those_that_scikit_learn_sends_there():
    context = context_of(values=MOONS | {"model.max_depth": 2})
    design, y = context.run.problem.design, context.run.problem.y
    peer = DecisionTreeClassifier(max_depth=2, random_state=0).fit(design, y)
    leaf = peer.tree_.children_left[peer.tree_.children_right[0]]
    turns = turns_to(context.model.predictor, (1, 0, 1, 1))
    assert np.array_equal(takes(turns, design), peer.apply(design) == leaf)


def test_the_chosen_node_lights_up_its_side_of_the_split():
    context = choosing(context_of("iris-tree"), (0,))
    content, lit = draw("fit", context, 70, 20), context.palette.heat(0.8).background
    shaded = [x for x, _ in places_of(content, lambda _, style: style.endswith(lit))]
    last = max(shaded)
    assert last <= 2.6 <= round(last + cell_size(content.region)[0], 9)
    assert places_of(content, lambda character, _: character == "●")
    assert not places_of(content, lambda character, _: character in "▲■")


def test_the_report_accounts_for_every_leaf():
    for rows in (100, 2000):
        context = context_of(values=MOONS | {"data.rows": rows})
        text = model_report(context, 100).text()
        folded = sum(map(int, re.findall(r"\+(\d+) leaves", text)))
        assert bool(folded) == (rows > 100)
        assert folded + len(re.findall(": [●▲]", text)) == context.model.predictor.n_leaves


def test_a_threshold_between_whole_numbers_is_not_rounded_onto_one(tmp_path):
    rows = (f"{2000 + i},{'ab'[i >= 200]}" for i in range(400))
    (tmp_path / "t.csv").write_text("\n".join(["x,kind", *rows]))
    values = {"data.file": str(tmp_path / "t.csv"), "data.validation": 0, "model.name": "tree"}
    assert "x ≤ 2199.5" in draw("model", context_of(values=values), 38, 16).text()


def test_long_conditions_leave_the_gains_unit_whole():
    values = {"data.name": "penguins", "model.name": "tree", "model.criterion": "entropy"}
    assert "gain (bits)" in draw("model", context_of(None, values), 76, 15).text()

"""The diagram of a network: its maps, edges, marks and pages."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from support.contexts import context_of

from fitscope.tui.plots.content import TerminalStyle
from fitscope.tui.plots.marks import Segments
from fitscope.tui.plots.text import width_of
from fitscope.tui.views.layout import arrange, panes_of
from fitscope.tui.views.network.maps import maps_of
from fitscope.tui.views.network.reader import network_of
from fitscope.tui.views.panes import draw


@cache
def trained(data, *hidden, activation="tanh"):
    values = {"data.name": data, "model.name": "mlp", "model.hidden": list(hidden)}
    return context_of(None, values | {"model.activation": activation}, steps=2)


def viewed(context, **options):
    return replace(context, options=replace(context.options, **options))


def with_theta(context, theta):
    predictor = replace(context.model.predictor, theta=theta)
    return replace(context, model=replace(context.model, predictor=predictor), cache={})


def units_in(content):
    return {item for *_, item in content.targets if len(item) == 2}


@pytest.mark.parametrize("hidden", [(), (4, 2), (8, 8), (8,) * 6, (4,) * 8])
def test_a_small_network_shows_every_unit_at_80_by_24_and_none_overlap(hidden):
    context = trained("moons", *hidden)
    content = draw("model", context, *arrange(context, "model", "auto", 80, 18)[0].inner_size)
    widths = (2, *hidden, 1)
    assert units_in(content) == {(i, unit) for i, n in enumerate(widths) for unit in range(n)}
    cells = [
        (x, y)
        for left, top, width, height, item in content.targets
        if len(item) == 2
        for x in range(left, left + width)
        for y in range(top, top + height)
    ]
    assert len(cells) == len(set(cells))


def test_an_edge_is_dashed_if_its_weight_is_negative_and_thicker_if_that_is_large():
    context = with_theta(trained("moons"), np.array([0.0, 3.0, -0.3]))
    ((chart,),) = draw("model", context, 76, 16).charts
    lines = [mark for mark in chart.marks if isinstance(mark, Segments)]
    upper, lower = sorted(lines, key=lambda line: -line.y[0, 0])
    assert (upper.dashed, lower.dashed) == (False, True)
    assert upper.thickness > lower.thickness


def test_a_map_is_the_units_output_over_the_plane_with_the_top_row_first():
    # The unit is tanh(x2), of the standardised feature.
    context = with_theta(trained("moons", 1), np.array([0.0, 0.0, 1.0, 0.0, 1.0]))
    maps = maps_of(network_of(context), 8, 8)
    x2 = context.prepared.train.X[:, 1]
    heights = maps.slice.axes[1].value(1 - (np.arange(8) + 0.5) / 8)
    expected = np.tanh((heights - x2.mean()) / x2.std())
    np.testing.assert_allclose(maps.of(1, [0], 8, 8)[0], np.tile(expected, (8, 1)).T, atol=0.005)


def test_on_images_the_first_layer_shows_its_weights():
    context = trained("digits", 3)
    weights = context.model.predictor.layers()[0].weights[:, 2]
    picture = maps_of(network_of(context), 8, 8).of(1, [2], 8, 8)[0]
    np.testing.assert_allclose(picture.ravel(), weights / np.abs(weights).max())
    assert "weight-images" in panes_of(context, "model")


@pytest.mark.parametrize(("activation", "word"), [("relu", "dead"), ("tanh", "sat")])
def test_a_unit_with_a_huge_negative_bias_is_marked(activation, word):
    theta = np.array([-50.0, 0, 1, 1, 1, 1, 0, 1, 1])
    content = draw("model", with_theta(trained("moons", 2, activation=activation), theta), 76, 16)
    lines = content.text().splitlines()
    marked = [
        item
        for left, top, width, height, item in content.targets
        if any(word in line[left : left + width] for line in lines[top : top + height])
    ]
    assert marked == [(1, 0)]


def test_the_arrows_reach_every_unit_and_edge_and_each_unit_comes_into_sight():
    context, widths = trained("moons", 9, 1, 1, 1, 1, 1), (2, 9, 1, 1, 1, 1, 1, 1)
    seen, waiting = set(), [()]
    while waiting:
        content = draw("model", viewed(context, selected=(item := waiting.pop())), 30, 8)
        assert len(item) != 2 or item in units_in(content)
        waiting += set(content.moves.values()) - seen
        seen |= set(content.moves.values())
    assert sum(len(item) == 2 for item in seen) == sum(widths)
    assert len({item[:3] for item in seen if len(item) > 2}) == np.dot(widths[1:], widths[:-1])


def test_an_edges_gradient_agrees_with_central_differences():
    context = trained("moons", 4, 2)
    theta, train = context.model.predictor.theta, context.prepared.train

    def loss(change):
        moved = theta.copy()
        context.model.predictor.architecture.split(moved)[1][0][3, 1] += change
        p = with_theta(context, moved).model.predict_encoded(train.X).probabilities
        return -np.log(p[np.arange(len(p)), train.y.astype(int)]).mean()

    content = draw("neuron", viewed(context, selected=(2, 1, 3)), 40, 16)
    assert content.title == "Edge h1.4 → h2.2"
    shown = float(content.text().partition("gradient")[2].split()[0])
    assert shown == pytest.approx((loss(1e-5) - loss(-1e-5)) / 2e-5, rel=1e-3)


def test_a_neuron_gives_its_bias_weights_and_activity():
    theta = np.array([0.25, 1.0, 0.0, 0.0, -7.0])
    context = with_theta(trained("moons", 1, activation="relu"), theta)
    x1 = context.prepared.train.X[:, 0]
    active = np.mean((x1 - x1.mean()) / x1.std() + 0.25 > 0)
    text = " ".join(draw("neuron", context, 76, 16).text().split())
    for wanted in ("bias 0.25", f"active on {active:.0%} of rows", "x1 1", "out -7"):
        assert wanted in text


def test_a_choice_brings_up_the_neuron_and_another_model_says_that_it_has_none():
    context = trained("moons", 4, 2)
    for selected, side in (((), "fit"), ((1, 0), "neuron")):
        boxes = arrange(viewed(context, selected=selected), "model", "auto", 80, 18)
        assert [box.pane for box in boxes] == ["model", side]
    asked = context_of(None, {"data.name": "xor", "model.name": "mlp"}, steps=0, concealed=True)
    boxes = arrange(viewed(asked, selected=(1, 0)), "model", "auto", 80, 12)
    assert [box.pane for box in boxes] == ["model", "neuron"]
    assert "model.name to mlp" in draw("neuron", context_of("lasso", steps=0), 70, 9).text()


@pytest.mark.parametrize(
    "network", [("sine", 3), ("correlated", 64, 32), ("tennis", *[2] * 50), ("digits", 3)]
)
def test_any_size_terminal_and_selection_can_be_drawn_even_after_overflow(network):
    context = trained(*network)
    overflowed = with_theta(context, context.model.predictor.theta * np.inf)
    plain = TerminalStyle(colours="none", ascii=True)
    for each, size, options in (
        (context, (76, 9), {"terminal": plain, "selected": (10**30, 5, 5)}),
        (context, (9, 0), {"selected": (1,)}),
        (overflowed, (85, 19), {"selected": (1, 1)}),
    ):
        for pane in ("model", "neuron"):
            content = draw(pane, viewed(each, **options), *size)
            assert len(content.rows) == size[1]
            assert all(width_of(row) <= size[0] for row in content.rows)
            assert content.text().isascii() or "terminal" not in options


def test_an_open_question_hides_what_a_unit_computes_but_not_its_weights():
    context = context_of(None, {"data.name": "xor", "model.name": "mlp"}, steps=0)

    def text(selected, concealed):
        return draw(
            "neuron", viewed(context, selected=selected, concealed=concealed), 40, 20
        ).text()

    for selected, given, answers in (
        ((1, 0), "weights in", ("output", "active")),
        ((1, 0, 1), "weight", ("gradient", "cuts the loss")),
    ):
        assert given in text(selected, True)
        assert all(a in text(selected, False) and a not in text(selected, True) for a in answers)


def test_a_wide_table_names_the_maps_axes_and_its_categories_at_80_columns():
    content = draw("model", trained("penguins", 64, 32), 76, 17)
    assert content.caption.startswith("maps: → bill_length ↑ flipper_length")
    assert "…Torgersen" in content.text() or "…orgersen" in content.text()


def test_a_diverged_run_says_which_weights_are_drawn():
    values = {"data.name": "sine", "model.name": "mlp", "optimizer.learning_rate": 50}
    context = context_of(None, values | {"optimizer.name": "sgd"})
    assert "last finite weights" in draw("model", context, 76, 17).title
    assert "last finite" in draw("gradients", context, 76, 17).text()


def test_rows_on_an_ascii_map_do_not_look_like_lines():
    context = viewed(trained("moons", 4, 2), terminal=TerminalStyle(ascii=True))
    text = draw("neuron", context, 30, 17).text()
    assert text.count("+") > 20 and not set(text) & set("/|\\")


def test_a_page_of_one_unit_is_not_named_as_a_range():
    context = context_of(None, {"data.name": "digits", "model.name": "mlp"}, steps=1)
    assert " 1 of 64" in draw("model", context, 40, 11).text()

"""A network's surface and profile: the plane, the path on it, and what the labels claim."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from fitscope.presets.preparation import prepare
from fitscope.solvers.common.errors import InputError
from fitscope.tui.plots.marks import Line
from fitscope.tui.views.context import Trace
from fitscope.tui.views.editing import change_at
from fitscope.tui.views.panes import draw
from fitscope.tui.views.training.network_plane import plane_of
from fitscope.tui.views.training.weight_choices import weight_choices
from tests.support.contexts import context_of

NETWORK = {"data.name": "moons", "data.rows": 60, "model.name": "mlp", "model.hidden": [16, 16]}


def network(values=(), **options):
    return context_of(None, NETWORK | {"stop.max_steps": 20, **dict(values)}, **options)


def thetas_of(context):
    run, thetas = context.run.replay(), []
    for _ in range(context.run.steps + 1):
        thetas.append(run.stepper.position())
        run.advance(1)
    return np.array(thetas)


def lines(content):
    return [mark for mark in content.charts[0][0].marks if isinstance(mark, Line)]


def test_the_plane_is_that_of_the_principal_components_through_the_last_point():
    context = network()
    content, thetas = draw("surface", context, 100, 20), thetas_of(context)
    _, sizes, directions = np.linalg.svd(thetas - thetas.mean(axis=0), full_matrices=False)
    shares, offsets = sizes**2 / (sizes**2).sum(), thetas - thetas[-1]
    path, expected = plane_of(context).shown_path(context), offsets @ directions[:2].T
    assert approx(np.abs(expected), abs=1e-4) == np.abs([path.x, path.y]).T
    assert path.distances == approx(
        np.linalg.norm(offsets - expected @ directions[:2], axis=1), abs=1e-4
    )
    assert f"({shares[0]:.0%} of the path's variance)" in content.text()
    value = f"{context.run.stepper.objective():.3g}"
    assert content.caption.startswith(f"objective {value}, on the plane {value}")
    assert "optimum" not in content.text() + content.title + content.caption


def test_the_plane_keeps_still_and_the_path_stops_at_the_step_shown():
    whole, context = network(), network(steps=0)
    context, final = replace(context, lookahead=whole.run.history), draw("surface", whole, 76, 17)
    for step in (0, 7, 14):
        assert draw("surface", context, 76, 17).region == final.region
        path = plane_of(context).shown_path(context)
        assert path.x == approx(plane_of(whole).shown_path(whole).x[: step + 1])
        context.run.advance(7)


def test_without_a_lookahead_the_plane_changes_only_when_the_run_doubles():
    context, ends = network(steps=0), set()
    while context.run.ending is None:
        context.run.advance(1)
        ends.add(plane_of(context).fitted[-1].step)
    assert ends == {1, 2, 4, 8, 16, 20}


def test_an_open_question_does_not_reveal_the_path():
    context = replace(network(steps=0, concealed=True), lookahead=network().run.history)
    content = draw("surface", context, 76, 17)
    assert content.region.names == ("downhill", "a random direction") and not lines(content)


def test_named_weights_are_the_axes_and_the_rest_of_the_path_is_off_the_plane():
    context = network(surface_axes=("x2→h1.3", "nothing", "out bias"))
    content, names = (
        draw("surface", context, 100, 20),
        list(context.run.stepper.landscape().names()),
    )
    path, thetas = plane_of(context).shown_path(context), thetas_of(context)
    assert path.x == approx(thetas[:, names.index("x2→h1.3")], abs=1e-6)
    assert path.y == approx(thetas[:, names.index("out bias")], abs=1e-6)
    assert "there is no weight nothing" in content.title and "off the plane" in content.text()
    assert [line.dashed for line in lines(content)] == [True, False]

    offered, moves = weight_choices(context), np.abs(thetas[-1] - thetas[0])
    assert len(offered) == 200 < len(names) and names[moves.argmax()] in offered


def test_the_profile_runs_straight_from_the_start_to_the_end():
    context = network()
    curve, steps = lines(draw("profile", context, 76, 17))
    (first, *_, last), objective = thetas_of(context), context.run.stepper.landscape()
    expected = [objective.value(first + t * (last - first)) for t in curve.x[::10]]
    assert curve.y[::10] == approx(expected, rel=1e-4)
    assert steps.y == approx(context.run.history.objective)


def test_a_click_starts_from_that_point_with_the_same_optimizer():
    context = network()
    region = draw("surface", context, 76, 17).region
    keys = change_at("start", context, region, [(30, 8)], 0)
    run = prepare(context.prepared.experiment.with_values(keys)).start()
    shown = plane_of(context).objective.values(*np.array([region.value_at(30, 8)]).T)[0]
    assert run.stepper.objective() == approx(shown, rel=1e-2)
    assert run.settings.optimizer["batch_size"] == context.run.settings.optimizer["batch_size"]
    with pytest.raises(InputError, match="the limit is 10,000"):
        change_at("start", network({"model.hidden": [100, 100]}, steps=0), region, [(30, 8)], 0)


def test_several_starts_show_the_best_one_without_leaps_and_a_pin_is_projected():
    context, other = network({"optimizer.starts": 3}), network()
    pin = Trace("one start", other.run.history, pinned=True, same_objective=True)
    content = draw("surface", replace(context, traces=(pin,)), 76, 17)
    path = plane_of(context).shown_path(context)
    assert "the best of 3 starts" in content.title and "one start" in content.text()
    assert path.objectives[-1] == context.run.stepper.objective()
    assert np.hypot(np.diff(path.x), np.diff(path.y)).max() < np.ptp(path.x) / 3


def test_a_diverged_run_is_framed_by_its_first_steps():
    rate = {"optimizer.name": "batch-gd", "optimizer.learning_rate": 50.0}
    context = network({"data.name": "sine", **rate})
    assert context.run.status == "diverged"
    assert np.abs(draw("surface", context, 76, 17).region.x).max() < 1e4


def test_a_network_of_three_weights_has_the_ordinary_surface():
    assert "2 of 3 weights" in draw("surface", network({"model.hidden": []}, steps=2), 76, 17).title

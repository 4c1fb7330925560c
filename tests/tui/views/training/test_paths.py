import numpy as np
import pytest
from pytest import approx
from support.contexts import context_of

from fitscope.tui.views.context import Trace
from fitscope.tui.views.panes import draw
from fitscope.tui.views.training import paths
from fitscope.tui.views.training.paths import own_paths, trace_paths


@pytest.mark.parametrize(
    ("preset", "changes", "per_epoch"),
    [
        ("line-sgd", {}, 100),
        ("line-sgd", {"optimizer.sampling": "replacement", "optimizer.learning_rate": "auto"}, 100),
        ("line-mini-batch", {"optimizer.name": "adam", "optimizer.batch_size": 30}, 4),
        ("sorted-rows", {"regularizer.name": "lasso"}, 120),
    ],
)
def test_the_updates_end_each_epoch_where_the_run_does(preset, changes, per_epoch):
    context = context_of(preset, changes | {"stop.max_steps": 4})
    history = context.run.history
    pinned = Trace("other", history, prepared=context_of(preset, changes, steps=0).prepared)
    for (path,) in (own_paths(context), trace_paths(pinned)):
        assert len(path.thetas) == 4 * per_epoch + 1
        assert path.thetas[::per_epoch] == approx(np.array(history.positions), abs=1e-12)


def test_each_update_follows_the_gradient_of_its_row():
    changes = {"optimizer.sampling": "in-order", "stop.max_steps": 1}
    context = context_of("line-sgd", changes)
    theta, expected, train = np.zeros(2), [], context.prepared.train
    for t, (x, y) in enumerate(zip(train.X[:, 0], train.y, strict=True)):
        theta = theta - 5 / (t + 50) * 2 * (theta @ [1, x] - y) * np.array([1, x])
        expected.append(theta)
    assert own_paths(context)[0].thetas[1:] == approx(np.array(expected))


@pytest.mark.parametrize(
    ("limit", "value", "n_points", "note"),
    [("MAX_UPDATES", 250, 204, "updates up to epoch 2"), ("MAX_CELLS", 10, 6, "point per epoch")],
)
def test_past_its_budget_a_path_goes_on_by_epochs_and_says_so(
    monkeypatch, limit, value, n_points, note
):
    monkeypatch.setattr(paths, limit, value)
    context = context_of("line-sgd", {"stop.max_steps": 5})
    (path,) = own_paths(context)
    assert len(path.thetas) == n_points
    assert path.thetas[-1] == approx(context.run.stepper.position())
    assert note in draw("surface", context, 76, 17).title


def test_every_start_has_a_path_to_where_it_ended():
    context = context_of("local-minimum", {"optimizer.starts": 8})
    ends = [start.position() for start in context.run.stepper.optimizer_of_each_start()]
    assert np.array([path.thetas[-1] for path in own_paths(context)]) == approx(np.array(ends))
    assert "".join(draw("surface", context, 76, 17).text().splitlines()[1:]).count("○") == 8

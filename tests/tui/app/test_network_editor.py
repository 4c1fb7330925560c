"""Changing a network with its keys and in the form."""

import shlex

import pytest
from support.pilot import run_app

from fitscope.presets.experiment import Experiment
from fitscope.presets.export.command import command_for, parse_setting
from fitscope.solvers.neural.config import NetworkConfig
from fitscope.tui.app.form.nudging import nudged

NETWORK = {"data.name": "circles", "model.name": "mlp", "model.hidden": [4, 2]}


async def test_the_keys_and_the_form_change_layers_units_and_inputs():
    async with run_app(NETWORK | {"view.tab": "model", "view.select": [1, 0]}) as user:
        await user.wait_for("( ) units")
        await user.type(")}")
        assert user.setting("model.hidden") == [5, 5, 2]
        await user.type("u", "escape", "{")
        assert user.setting("model.hidden") == [5]
        await user.type("I", "space", "down", "down", "space", "enter")
        assert user.setting("model.inputs") == ["x2", "x1^2"]

        for text, hidden in (("none", []), ("3 2", [3, 2])):
            await user.edit("model.hidden", text)
            assert user.setting("model.hidden") == hidden
        await user.go_to("optimizer.batch_size")
        await user.press("right")
        assert user.fields["optimizer.batch_size"].value > 32
        await user.press("backspace")
        assert user.fields["optimizer.batch_size"].value == 32

        user.session.change({"model.name": "logistic"})
        assert not user.workspace.check_action("change_units", (1,))


@pytest.mark.parametrize(
    ("sizes", "direction", "expected"),
    [((64, 8), 1, (96, 12)), ((2, 1), -1, (1, 1)), ((1,), -1, ()), ((), -1, ()), ((), 1, (1,))],
)
def test_a_nudge_moves_every_width(sizes, direction, expected):
    assert nudged(NetworkConfig.parameters()[0], sizes, direction) == expected


@pytest.mark.parametrize(
    ("change", "is_kept"),
    [
        *(({"data.name": name}, True) for name in ("spirals", "blobs", "blank")),
        *(({"data.name": name}, False) for name in ("sine", "iris", "correlated")),
        ({"data.file": "own.csv"}, False),
    ],
)
def test_inputs_outlast_a_change_of_data_only_between_like_toy_sets(change, is_kept):
    experiment = Experiment().with_values(NETWORK | {"model.inputs": ["x1*x2"]})
    assert experiment.with_values(change).get("model.inputs") == (["x1*x2"] if is_kept else None)


@pytest.mark.parametrize("hidden", [[], [8], [64, 32]])
def test_the_copied_command_keeps_the_network(hidden):
    values = {"model.hidden": hidden, "model.inputs": ["x1^2", "sin(3*x1)"]}
    words = shlex.split(command_for(Experiment().with_values(values)))
    assert dict(map(parse_setting, words[2::2])) == values

import pytest

from fitscope.presets.data.datasets import DATASETS
from fitscope.presets.data.keys import SPLIT
from fitscope.solvers.core.registry import registry
from fitscope.solvers.core.settings import NAMED_SECTIONS, declared
from fitscope.tui.app.form.nudging import nudged

NAMED = [p for s in NAMED_SECTIONS for name in registry().section(s) for p in declared(s, name)]
OF_DATA = [p for dataset in DATASETS.values() for p in dataset.parameters]
EVERY = [*NAMED, *OF_DATA, *SPLIT, *declared("stop"), *declared("features")]


def walk(parameter, value, direction, steps):
    return [value := nudged(parameter, value, direction) for _ in range(steps)]


def named(section, name, key):
    return next(p for p in declared(section, name) if p.name == key)


@pytest.mark.parametrize("direction", [-1, 1])
def test_nudging_never_leaves_what_is_valid(direction):
    for parameter in (p for p in EVERY if p.kind in ("int", "float", "bool", "choice")):
        for value in walk(parameter, parameter.default, direction, 70):
            assert parameter.read(value) == value, parameter.name


def test_a_strength_moves_through_round_numbers_on_a_log_scale():
    assert walk(named("regularizer", "ridge", "alpha"), 0.1, 1, 6) == [0.15, 0.2, 0.3, 0.5, 0.7, 1]


def test_no_limit_lies_beyond_the_largest_depth():
    depth = named("model", "tree", "max_depth")
    assert walk(depth, "none", -1, 1) == [depth.usual[1]]
    assert walk(depth, depth.usual[1], 1, 2) == ["none", "none"]

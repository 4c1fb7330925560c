"""The released imports, attributes and signatures. Later releases may only add to them."""

import pytest
from support.released import attributes, recorded, resolve, signature

from fitscope.presets.experiment import Experiment
from fitscope.presets.preparation import prepare
from fitscope.solvers.studies import coefficient_path

RECORD = recorded("python")


def test_every_name_can_be_imported():
    for name in RECORD["imports"]:
        assert resolve(f"fitscope.{name}") is not None


@pytest.mark.parametrize("name", RECORD["attributes"])
def test_a_class_keeps_its_attributes(name):
    assert set(RECORD["attributes"][name]) <= set(attributes(resolve(f"fitscope.{name}")))


@pytest.mark.parametrize("name", RECORD["protocols"])
def test_a_capability_needs_no_new_method(name):
    plugin_class = type("Plugin", (), dict.fromkeys(RECORD["attributes"][name], print))
    assert isinstance(plugin_class(), resolve(f"fitscope.{name}"))


@pytest.mark.parametrize("name", RECORD["signatures"])
def test_every_released_call_is_still_valid(name):
    old, new = RECORD["signatures"][name], signature(resolve(f"fitscope.{name}"))
    positional = [parameter for parameter in old if parameter[1] != "KEYWORD_ONLY"]
    assert new[: len(positional)] == positional
    assert [parameter for parameter in old if parameter not in new] == []
    assert [p for p in new if p not in old and p[2] is None] == [], "a new one needs a default"


def test_coefficient_path_takes_the_sections_of_fit():
    sections = {"model": "linear", "optimizer": "auto", "features": "standard", "stop": {}}
    (model,) = coefficient_path([0, 1, 2], [1, 3, 5], [1e-9], task="regression", **sections)
    assert model.coefficients == pytest.approx([2])


def test_what_exported_scripts_read():
    prepared = prepare(Experiment({"seed": 1, "data": {"name": "line", "test": 0.1}}))
    assert (prepared.source.data.X.shape, prepared.source.data.y.shape) == ((100, 1), (100,))
    assert [len(prepared.rows[name]) for name in ("train", "validation", "test")] == [70, 20, 10]

import doctest
from importlib import import_module

import pytest

MODULES = (
    "presets.experiment",
    "presets.export.model_file",
    "presets.files",
    "presets.studies.planning",
    "solvers.studies.paths",
    "solvers.studies.result",
)


@pytest.mark.parametrize("name", MODULES)
def test_the_examples_run(name):
    failed, attempted = doctest.testmod(import_module(f"fitscope.{name}"))
    assert attempted > failed == 0

"""The two example plugins exactly as they were released, found through their entry points."""

import hashlib

import pytest
from support.released import (
    PLUGINS,
    differences,
    install_plugins,
    plugin_result,
    python_with_plugins,
    recorded,
)

RECORD = recorded("plugins")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    install_plugins(folder)
    return folder


@pytest.mark.parametrize("name", RECORD["sha256"])
def test_the_copy_is_unchanged(name):
    assert hashlib.sha256((PLUGINS / name).read_bytes()).hexdigest() == RECORD["sha256"][name]


@pytest.mark.parametrize("name", RECORD["results"])
def test_a_plugin_gives_its_released_result(site, name):
    assert list(differences(RECORD["results"][name], plugin_result(site, name), 1e-6)) == []


@pytest.mark.parametrize("name", ["perceptron", "sign-descent"])
def test_a_plugin_keeps_the_contract(site, name):
    code = f"from fitscope.solvers.testing import check_solver; check_solver({name!r}); print('ok')"
    assert python_with_plugins(site, "-c", code) == "ok\n"

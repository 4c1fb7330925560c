import gc
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
gc.set_threshold(100_000)  # as the command does; the reference libraries hold millions of objects


@pytest.fixture
def public_data():
    """The folder of public tables and NIST sets, which are not part of the project."""
    folder = os.environ.get("FITSCOPE_TEST_DATA")
    if not folder:
        pytest.skip("FITSCOPE_TEST_DATA is not set")
    return Path(folder)


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """No test sees or writes the user's presets."""
    monkeypatch.setenv("FITSCOPE_HOME", str(tmp_path / "home"))


def pytest_collection_finish():
    gc.freeze()


def pytest_collection_modifyitems(items):
    """The longest test goes first, so that no worker is left waiting for it at the end."""
    items.sort(key=lambda item: "thousands_of_random_keys" not in item.name)

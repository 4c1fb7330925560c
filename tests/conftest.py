import gc
import os
import tempfile
from itertools import groupby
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

WAITING_TESTS = (
    "tests/tui/app/",
    "tests/tui/web/",
    "tests/tui/cli/test_process.py",
    "tests/tui/cli/commands/test_serve.py",
)


@pytest.fixture
def public_data():
    """The folder of public tables and NIST sets, which are not part of the project."""
    folder = os.environ.get("FITSCOPE_TEST_DATA")
    if not folder:
        pytest.skip("FITSCOPE_TEST_DATA is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def homes(tmp_path_factory):
    return tmp_path_factory.mktemp("homes")


@pytest.fixture(autouse=True)
def own_home(request, homes, monkeypatch):
    """No test sees or writes the user's presets."""
    # To make a `tmp_path`, pytest lists all the earlier ones, so only tests that ask get one.
    if "tmp_path" in request.fixturenames:
        folder = request.getfixturevalue("tmp_path")
    else:
        folder = Path(tempfile.mkdtemp(dir=homes))
    monkeypatch.setenv("FITSCOPE_HOME", str(folder / "home"))


def pytest_collection_finish():
    gc.freeze()


def pytest_collection_modifyitems(items):
    """Start every worker on the tests that wait, and end with short ones that keep a core busy.

    CI's other jobs then take up the waits. And no test has yet added to the kernel cache, which
    would make each app warm it up again.
    """
    n_workers = int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1"))
    shares, busy = [[] for _ in range(n_workers)], []
    # The longest goes first. A file stays with one worker, which makes its fixtures once.
    longest_first = sorted(items, key=lambda item: "thousands_of_random_keys" not in item.name)
    for _, group in groupby(longest_first, lambda item: item.path):
        tests = list(group)
        (min(shares, key=len) if tests[0].nodeid.startswith(WAITING_TESTS) else busy).extend(tests)
    ordered = []
    for number, share in enumerate(shares, 1):  # xdist gives each an equal stretch of the list
        n_busy = max(len(items) * number // n_workers - len(ordered) - len(share), 0)
        ordered, busy = ordered + share + busy[:n_busy], busy[n_busy:]
    items[:] = ordered + busy

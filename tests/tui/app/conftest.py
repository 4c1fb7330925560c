import asyncio
import inspect
import json
import subprocess
from contextlib import ExitStack

import pytest
from support.terminal import FITSCOPE, Terminal

from fitscope.solvers.runtime.cache import cache_root


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    """Run each `async def` test in an event loop of its own."""
    if not inspect.iscoroutinefunction(test := pyfuncitem.obj):
        return None
    arguments = {name: pyfuncitem.funcargs[name] for name in inspect.signature(test).parameters}
    asyncio.run(test(**arguments))
    return True


@pytest.fixture(scope="session", autouse=True)
def warm_cache():
    """Earlier tests add to a warm kernel cache, which each app would then warm up again."""
    if any(cache_root().glob("warm-*")):
        subprocess.run([FITSCOPE, "warmup"], check=True, capture_output=True)


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("NO_COLOR", raising=False)


@pytest.fixture
def headless():
    """Returns the JSON result of the command with these arguments."""
    return lambda *arguments: json.loads(subprocess.check_output([FITSCOPE, *arguments, "--json"]))


@pytest.fixture
def table(tmp_path):
    """A table whose file name and first column would be Textual markup."""
    rows = [f"{i % 2},{i * 7 % 11 + 1},{i % 5 + i % 2},{i * 3 % 13}.5" for i in range(60)]
    path = tmp_path / "my [b]table.csv"
    path.write_text("\n".join(["[/b]won,aa,bb,cc", *rows]))
    return path


@pytest.fixture
def start():
    """Opens the installed command on a pseudo-terminal."""
    with ExitStack() as terminals:

        def start(*arguments, environment=(), size=(80, 24)):
            environment = {"FITSCOPE_DEBUG": "1", **dict(environment)}
            terminal = Terminal(*arguments, environment=environment, size=size)
            terminals.enter_context(terminal).wait_for("q quit")
            return terminal

        yield start

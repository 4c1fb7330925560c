from contextlib import ExitStack

import pytest
from support.terminal import Terminal


@pytest.fixture
def start(tmp_path):
    """Opens the installed command on a pseudo-terminal, in an empty folder."""
    with ExitStack() as terminals:

        def start(*arguments, environment=(), **keys):
            environment = {"FITSCOPE_DEBUG": "1", **dict(environment)}
            terminal = Terminal(*arguments, environment=environment, cwd=tmp_path, **keys)
            terminals.enter_context(terminal).wait_for("q quit")
            return terminal

        yield start

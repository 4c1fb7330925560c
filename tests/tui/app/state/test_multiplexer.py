"""The app inside a real tmux, which has a socket of its own."""

import shutil
import subprocess
import tempfile
import time

import pytest
from support.terminal import FITSCOPE, Terminal

from fitscope.tui.app.state.multiplexer import is_tmux_attached_over_ssh

pytestmark = pytest.mark.skipif(not shutil.which("tmux"), reason="tmux is not installed")

BUSY = ["--data", "moons", "--optimizer", "sgd", "--set", "features.degree=3"]
BUSY += ["--set", "optimizer.schedule=constant", "--set", "stop.tolerance=0"]
BUSY += ["--set", "stop.max_steps=1000000000"]
OVER_SSH = {"SSH_CONNECTION": "a 1 b 22"}


@pytest.fixture
def socket():
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        yield f"{folder}/tmux"
        subprocess.run(["tmux", "-S", f"{folder}/tmux", "kill-server"], capture_output=True)


def tmux(socket, *arguments, environment=()):
    flags = "-u", "-f", "/dev/null", "-S", socket
    return Terminal(*flags, *arguments, command="tmux", environment=environment)


def test_a_local_session_that_is_attached_over_ssh_fits_a_slow_link(socket, monkeypatch):
    monkeypatch.setenv("TMUX", f"{socket},0,0")
    with tmux(socket, "new", FITSCOPE, *BUSY) as local:
        local.wait_for("epoch 3")
        assert not is_tmux_attached_over_ssh()
    with tmux(socket, "attach", environment=OVER_SSH) as remote:
        remote.wait_for("running")
        assert is_tmux_attached_over_ssh()

        def fits_the_link():
            began, n_bytes = time.monotonic(), remote.watch(2)
            return 0 < n_bytes < 16_000 * (time.monotonic() - began)

        remote.wait_for(fits_the_link, 30)
        remote.type("space")
        remote.wait_for("paused")

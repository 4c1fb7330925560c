"""The manual's recipe, through a real OpenSSH server on loopback."""

import getpass
import os
import re
import socket
import subprocess
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from support.sshd import SSHD, configure_server
from support.terminal import FITSCOPE, Terminal, alive, descendants

pytestmark = pytest.mark.skipif(not SSHD, reason="OpenSSH's server is not installed")

VARIABLES = ("FITSCOPE_CACHE", "XDG_CACHE_HOME", "HOME")  # so that the kernels are found
MANUAL = (Path(__file__).parents[3] / "docs" / "classroom.md").read_text()


@pytest.fixture
def server(tmp_path):
    (recipe,) = re.findall(r"```sshconfig\n(.*?)```", MANUAL, re.DOTALL)
    recipe = recipe.replace("User class", f"User {getpass.getuser()}")
    recipe = recipe.replace("/opt/fitscope/bin/fitscope", FITSCOPE)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    settings = f"ListenAddress 127.0.0.1:{port}\nSubsystem sftp internal-sftp\n"
    passed = (f"{name}={value}" for name, value in os.environ.items() if name in VARIABLES)
    settings += f"SetEnv LANG=C.UTF-8 {' '.join(passed)}\n"
    login = [*configure_server(tmp_path, settings + recipe), f"-oPort={port}"]
    command = [SSHD, "-De", "-f", tmp_path / "sshd_config"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert any("listening" in line for line in process.stderr)
        yield SimpleNamespace(login=login, pid=process.pid, port=port)
        process.terminate()


def run(*command):
    return subprocess.run(command, input="", capture_output=True, text=True, timeout=120)


def test_a_visitor_gets_the_kiosk_whatever_is_asked_for_and_leaves_no_process(server, tmp_path):
    asked = f"touch {tmp_path}/made"
    with Terminal(*server.login, "-t", "127.0.0.1", asked, command="ssh") as terminal:
        terminal.wait_for("Gradient descent moves the line")
        terminal.wait_for("epoch")
        terminal.type("o")
        terminal.wait_for("This kiosk opens no files")
        terminal.type("ctrl+z")
        terminal.wait_for("Ctrl-Z does nothing")
        processes = descendants(server.pid)
        assert len(processes) >= 3
        terminal.process.kill()
        terminal.process.wait()
    deadline = time.monotonic() + 60
    while left := alive(processes):
        assert time.monotonic() < deadline, left
        time.sleep(0.05)
    assert not (tmp_path / "made").exists()


def test_no_command_file_transfer_or_forwarding_gets_through(server, tmp_path):
    (tmp_path / "marks.csv").write_text("private")
    done = run("ssh", *server.login, "127.0.0.1", f"cat {tmp_path}/marks.csv")
    assert (done.returncode, done.stdout) == (2, "")
    assert "Connect with ssh -t" in done.stderr

    done = run("scp", *server.login, f"127.0.0.1:{tmp_path}/marks.csv", tmp_path / "copy.csv")
    assert done.returncode and not (tmp_path / "copy.csv").exists()

    done = run("ssh", *server.login, "-W", f"127.0.0.1:{server.port}", "127.0.0.1")
    assert done.returncode and "forwarding failed" in done.stderr

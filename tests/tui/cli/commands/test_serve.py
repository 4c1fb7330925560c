import asyncio
import signal
import socket
import sys
from dataclasses import replace

import aiohttp
import pytest
from support.browser import Served, wait_until
from support.terminal import alive, descendants
from yarl import URL

from fitscope.tui.cli import main
from fitscope.tui.cli.commands import app, serve

OPTIONS = ["--preset", "a b", "--data=-x", "--target", "$(y)", "--model", "m", "--seed", "0"]
OPTIONS += ["--regularizer", "r", "--optimizer", "o", "--set", "a=1", "--set", "b=2"]
LESSON_OPTIONS = ["--ascii", "--light", "--low-bandwidth", "--fps", "5", "--idle", "0"]


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (["--host", ""], "0.0.0.0 for all"),
        (["--host", "a" * 70], "0.0.0.0 for all"),
        (["--public-url", "example.org"], "like https://"),
        (["--public-url", "http://["], "like https://"),
        (["--model", "svn"], "svm"),
        (["--lesson", "svn"], "svm"),
    ],
)
def test_a_mistake_gets_one_message_before_it_listens(fitscope, arguments, remedy):
    result = fitscope("serve", "--port", "0", *arguments, status=2)
    assert remedy in result.stderr and result.stderr.count("\n") == 1 and not result.stdout


def test_a_port_that_is_taken(fitscope):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port 0" in fitscope("serve", "--port", taken.getsockname()[1], status=2).stderr


def test_without_the_extra(fitscope, monkeypatch):
    monkeypatch.setitem(sys.modules, "textual_serve", None)
    assert 'pip install ".[serve]"' in fitscope("serve", status=2).stderr


def test_every_option_reaches_the_kiosk(fitscope, monkeypatch):
    calls = []
    for module, name in ((serve, "serve_app"), (app, "open_app"), (app, "open_lesson")):
        monkeypatch.setattr(module, name, lambda *arguments: calls.append(arguments) or 0)
    for options in ([*OPTIONS, *LESSON_OPTIONS], ["--lesson=-mine.toml", *LESSON_OPTIONS]):
        fitscope("serve", *options)
        *_, lesson, flags = calls[-1]
        fitscope(*serve.kiosk_command(lesson, flags)[len(serve.FITSCOPE) :])
        assert calls[-1] == (*[lesson, False] * bool(lesson), replace(flags, kiosk=True))

    tested = {option.partition("=")[0] for option in OPTIONS + LESSON_OPTIONS}
    untested = {option.opts[0] for option in main.commands["serve"].params} - tested
    assert untested == {"--host", "--port", "--visitors", "--public-url", "--lesson"}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])  # a browser's test has SIGTERM
def test_a_stopped_server_leaves_no_process_and_no_traceback(number):
    async def visit(served):
        url = URL(served.link)
        with socket.create_connection((url.host, url.port)) as stray:
            stray.sendall(b"\x16\x03\x01 as a browser that tries https\r\n\r\n")
            assert b"400" in stray.recv(100)
        async with (
            aiohttp.ClientSession() as session,
            session.ws_connect(url / "ws", origin=str(url.origin())) as websocket,
        ):
            while b"quit" not in await websocket.receive_bytes(timeout=120):
                pass
            processes = served.children
            served.process.send_signal(number)
            async for _ in websocket:
                pass
            return processes

    with Served("--lesson", "learning-rate") as served:
        processes = asyncio.run(visit(served))
        assert served.process.wait(60) == (0 if number == signal.SIGINT else -number)
        wait_until(lambda: not alive(processes))
        assert len(processes) == 2
        assert served.process.stderr.read() == "A visitor from 127.0.0.1 came (1 of 20).\n"


def test_the_link_comes_before_the_kernels_and_a_killed_server_stops_compiling(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("FITSCOPE_CACHE", str(tmp_path))
    with Served() as served:
        (compiler,) = descendants(served.process.pid)
        served.process.kill()
        wait_until(lambda: not alive([compiler]))
    assert not list(tmp_path.rglob("warm-*"))

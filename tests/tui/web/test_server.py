"""The server's guards, met by aiohttp's client. A stand-in takes the place of the app."""

import asyncio
import functools
import os
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import aiohttp
import pytest
from aiohttp import WSCloseCode
from support.terminal import alive
from yarl import URL

from fitscope.tui.web import addresses, app_process, messages, server, visit
from fitscope.tui.web.access import Access

ECHO_APP = [sys.executable, str(Path(__file__).with_name("echo_app.py"))]
PUBLIC_URL = URL("https://Example.org:443/ml")


class Site:
    def __init__(self, session, link, reports):
        self.session, self.link, self.reports = session, link, reports
        self.origin = str(URL(link).origin())

    async def status(self, url, **headers):
        async with self.session.get(url, headers=headers) as response:
            return response.status

    async def connect(self, query="", **keys):
        return await self.session.ws_connect(
            f"{self.link}ws{query}", **{"origin": self.origin} | keys
        )

    async def enter(self, **keys):
        """Return a visitor's WebSocket, and the id of its process."""
        websocket = await self.connect(**keys)
        return websocket, int((await websocket.receive_bytes()).split()[0])

    async def wait_until_empty(self):
        while "left (0 of" not in self.reports[-1]:
            await asyncio.sleep(0.01)


@asynccontextmanager
async def serving(*, visitors=5, public_url=None, on_loopback=True, command=ECHO_APP):
    access, reports = Access.create(on_loopback, public_url), []
    with addresses.listen("127.0.0.1", 0) as listener:
        link = access.link(addresses.urls("127.0.0.1", listener)[0])
        async with (
            server.Server(command, access, visitors, reports.append).running(listener),
            aiohttp.ClientSession() as session,
        ):
            yield Site(session, link, reports)


def in_loop(test):
    @functools.wraps(test)
    def run(**arguments):
        asyncio.run(asyncio.wait_for(test(**arguments), 60))

    return run


async def close_code(websocket):
    async for _ in websocket:
        pass
    return websocket.close_code


async def echo(websocket, *message):
    await websocket.send_json(message)
    return await websocket.receive_bytes()


async def offered(site, websocket, request="offer"):
    await websocket.send_json(["stdin", request])
    return f"{site.link}download/{(await websocket.receive_json())[1]}"


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(server, "HEARTBEAT_SECONDS", 0.4)
    monkeypatch.setattr(app_process, "QUIT_SECONDS", 0.1)
    monkeypatch.setattr(visit, "POLL_SECONDS", 0.05)


@in_loop
async def test_the_page_is_held_to_its_own_server():
    async with serving() as site, site.session.get(site.link) as response:
        policy = response.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert response.headers["Referrer-Policy"] == "no-referrer"
        assert await site.status(f"{site.link}static/textual.js") == 200
        for name in ("", "server.py", "..%2Fkiosk.py"):
            assert await site.status(URL(f"{site.link}static/{name}", encoded=True)) == 404


@in_loop
async def test_only_the_own_page_opens_a_websocket():
    async with serving() as site:
        for origin in (None, "null", "http://example.org", "http://127.0.0.1:1", site.origin + "0"):
            with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
                await site.connect(origin=origin)
        assert not site.reports
        forwarded, _ = await site.enter(
            origin="http://localhost:9", headers={"Host": "localhost:9"}
        )
        assert await echo(forwarded, "stdin", "é") == "é".encode()


@in_loop
async def test_on_loopback_the_host_must_be_a_loopback_name():
    async with serving() as site:
        for host in ("localhost", "LOCALHOST:9", "127.0.0.1:9", "[::1]:9", "class.localhost"):
            assert await site.status(site.link, Host=host) == 200
        for host in ("example.org", "localhost.example.org", "127.0.0.1.example.org", "[", ""):
            assert await site.status(site.link, Host=host) == 403
        with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
            await site.connect(origin="http://example.org", headers={"Host": "example.org"})


@pytest.mark.parametrize("keys", [{"on_loopback": False}, {"public_url": PUBLIC_URL}])
@in_loop
async def test_the_token_guards_every_path(keys):
    async with serving(**keys) as site:
        websocket, _ = await site.enter()
        download, token = await offered(site, websocket), URL(site.link).parts[1]
        for url in (site.link, f"{site.link}static/page.js", f"{site.link}ws", download):
            for wrong in ("", f"/{token[:-1]}", f"/{token}a", "/é"):
                assert await site.status(url.replace(f"/{token}", wrong), Origin=site.origin) == 403
        assert await site.status(download) == await site.status(site.link.rstrip("/")) == 200
        assert token != Access.create(False, None).token


@pytest.mark.parametrize("headers", [{}, {"Host": "example.org"}])
@in_loop
async def test_a_proxy_may_keep_or_replace_the_host(headers):
    async with serving(public_url=PUBLIC_URL) as site:
        websocket, _ = await site.enter(origin="https://example.org", headers=headers)
        assert await echo(websocket, "stdin", "a") == b"a"


@in_loop
async def test_the_cap_holds_when_many_come_at_once_and_a_free_place_is_taken():
    async with serving(visitors=2) as site:
        websockets = await asyncio.gather(*(site.connect() for _ in range(12)))
        firsts = [(await websocket.receive()).data for websocket in websockets]
        assert firsts.count(WSCloseCode.TRY_AGAIN_LATER) == 10
        pids = [int(first.split()[0]) for first in firsts if isinstance(first, bytes)]
        await asyncio.gather(*(websocket.close() for websocket in websockets))
        await site.wait_until_empty()
        assert len(pids) == 2 and not alive(pids)
        assert alive([(await site.enter())[1]])


@in_loop
async def test_sizes_are_clamped():
    async with serving() as site:
        for query, size in (("?width=99999&height=-1", b"320 5"), ("?width=x", b"80 24")):
            websocket = await site.connect(query)
            assert (await websocket.receive_bytes()).endswith(size)
        assert await echo(websocket, "resize", {"width": 0, "height": 10**30}) == b"20 120"


@in_loop
async def test_a_bad_message_ends_only_its_visitor():
    bad = ["{", "[]", '["stdin", 1]', '["stdin", "\\ud800"]', '["resize", {"width": 1e9}]', b"a"]
    async with serving(visitors=20) as site:
        other, _ = await site.enter()
        for message in (*bad, "[" * 60_000):
            websocket, pid = await site.enter()
            await (websocket.send_str if isinstance(message, str) else websocket.send_bytes)(
                message
            )
            assert await close_code(websocket) == WSCloseCode.POLICY_VIOLATION
            assert not alive([pid])
        websocket, _ = await site.enter(compress=15)
        await websocket.send_json(["stdin", "a" * messages.MAX_MESSAGE_BYTES])
        assert await close_code(websocket) == WSCloseCode.MESSAGE_TOO_BIG
        assert await echo(other, "stdin", "a") == b"a"


@pytest.mark.parametrize("request_", ["", "hang", "flood"])
@in_loop
async def test_a_silent_visitor_loses_its_place_whatever_its_app_does(request_, impatient):
    async with serving() as site:
        websocket, pid = await site.enter(autoping=False)
        await websocket.send_json(["stdin", request_])
        await site.wait_until_empty()
        assert not alive([pid])


@pytest.mark.skipif(sys.platform != "linux", reason="It reads /proc.")
@in_loop
async def test_a_slow_reader_holds_up_its_app_and_fills_no_buffer(monkeypatch):
    monkeypatch.setattr(app_process, "QUIT_SECONDS", 0.1)
    async with serving() as site:
        websocket, pid = await site.enter()
        await websocket.send_json(["stdin", "flood"])
        before, written = -1, 0
        while written != before or written < 1 << 16:
            await asyncio.sleep(0.2)
            before, written = written, int(Path(f"/proc/{pid}/io").read_text().split()[3])
            assert written < 50e6  # the kernel's buffers take a few megabytes


@in_loop
async def test_the_page_learns_how_the_visit_ended(capfd, monkeypatch):
    monkeypatch.delenv("FITSCOPE_DEBUG", raising=False)
    async with serving() as site:
        for request, code in (("quit", WSCloseCode.OK), ("crash", WSCloseCode.INTERNAL_ERROR)):
            websocket, _ = await site.enter()
            await websocket.send_json(["stdin", request])
            assert await close_code(websocket) == code
    assert site.reports[:2] == [
        "A visitor from 127.0.0.1 came (1 of 5).",
        "A visitor from 127.0.0.1 left (0 of 5).",
    ]
    assert "failed with status 1" in site.reports[-1]
    assert capfd.readouterr() == ("", "")


@in_loop
async def test_an_app_that_cannot_start_frees_its_place():
    async with serving(command=[os.devnull]) as site:
        assert await close_code(await site.connect()) == WSCloseCode.INTERNAL_ERROR
        assert "left (0 of 5). Its app could not start" in site.reports[-1]


@in_loop
async def test_a_download_is_an_attachment_for_its_own_visitor_once():
    async with serving() as site:
        (first, _), (second, _) = await site.enter(), await site.enter()
        url, left_behind = await offered(site, first), await offered(site, second)
        async with site.session.get(url) as response:
            assert await response.read() == b"one two"
            assert response.headers["Content-Disposition"] == 'attachment; filename="b_____.txt"'
            assert response.content_type == "application/octet-stream"
        assert await site.status(url) == 404  # though the other app offers the same key
        await asyncio.gather(first.close(), second.close())
        await site.wait_until_empty()
        assert await site.status(left_behind) == 404


@in_loop
async def test_a_download_that_is_cut_short_fails():
    async with serving() as site:
        websocket, _ = await site.enter()
        async with site.session.get(await offered(site, websocket, "offer too much")) as response:
            with pytest.raises(aiohttp.ClientPayloadError):
                await response.read()

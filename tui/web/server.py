"""The routes, and the cap on visitors."""

import asyncio
import re
import socket
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress

from aiohttp import WSCloseCode, hdrs, web

from . import page
from .access import Access
from .app_process import QUIT_SECONDS, AppProcess
from .messages import MAX_MESSAGE_BYTES, size_in_query
from .visit import run_visit

HEARTBEAT_SECONDS = 20.0  # of silence before a ping, whose answer must come in half that time
CLOSE_SECONDS = 2.0


class Server:
    """Runs `command` once for each visitor, and tells `report` who comes and goes."""

    def __init__(
        self,
        command: Sequence[str],
        access: Access,
        max_visitors: int,
        report: Callable[[str], None],
        *,
        light: bool = False,
    ) -> None:
        self._command, self._access, self._max_visitors = command, access, max_visitors
        self._report, self._light = report, light
        self._apps: dict[str, AppProcess] = {}
        self._stopping = asyncio.Event()

    @asynccontextmanager
    async def running(self, listener: socket.socket) -> AsyncIterator[None]:
        """Answer requests within this. On leaving it, every app has ended."""
        application = web.Application(middlewares=[self._access.guard])
        application.on_response_prepare.append(page.add_headers)
        root = "/{token}" if self._access.token else ""
        routes = {
            f"{root}/": self._send_page,
            f"{root}/static/{{name}}": page.send_file,
            f"{root}/ws": self._admit,
            f"{root}/download/{{app}}/{{key}}": self._send_download,
        }
        if root:
            routes[root] = self._add_slash
        for path, handler in routes.items():  # a HEAD request would use up a download
            application.router.add_get(path, handler, allow_head=path.endswith("/"))
        runner = web.AppRunner(
            application, access_log=None, shutdown_timeout=QUIT_SECONDS + CLOSE_SECONDS
        )
        await runner.setup()
        try:
            await web.SockSite(runner, listener).start()
            yield
        finally:
            self._stopping.set()
            await runner.cleanup()

    async def _send_page(self, _: web.Request) -> web.StreamResponse:
        return page.page_response(light=self._light)

    async def _add_slash(self, _: web.Request) -> web.StreamResponse:
        raise web.HTTPFound(f"{self._access.token}/")

    async def _admit(self, request: web.Request) -> web.StreamResponse:
        self._access.check_origin(request)
        websocket = web.WebSocketResponse(
            heartbeat=HEARTBEAT_SECONDS, max_msg_size=MAX_MESSAGE_BYTES
        )
        await websocket.prepare(request)
        if len(self._apps) < self._max_visitors:
            code = await self._host(request, websocket)
        else:
            code = WSCloseCode.TRY_AGAIN_LATER
        with suppress(TimeoutError):
            async with asyncio.timeout(CLOSE_SECONDS):
                await websocket.close(code=code)
        if request.transport:  # it would wait for ever to send the rest to a dead link
            request.transport.abort()
        return websocket

    async def _host(self, request: web.Request, websocket: web.WebSocketResponse) -> WSCloseCode:
        """Take a place before anything is awaited, and free it only when the app has ended."""
        app, cause = AppProcess(self._command, websocket), ""
        self._apps[app.app_service_id] = app
        visitor = f"A visitor from {request.remote}"
        try:
            self._report(f"{visitor} came ({self._occupancy}).")
            size = size_in_query(request.query)
            code, cause = await run_visit(app, websocket, size, self._stopping)
            return code
        finally:
            del self._apps[app.app_service_id]
            if not self._stopping.is_set():
                self._report(f"{visitor} left ({self._occupancy}). {cause}".rstrip())

    @property
    def _occupancy(self) -> str:
        return f"{len(self._apps)} of {self._max_visitors}"

    async def _send_download(self, request: web.Request) -> web.StreamResponse:
        """Both parts of the path are random, and only the app's own visitor is told them."""
        app = self._apps.get(request.match_info["app"])
        download = await app.take_download(request.match_info["key"]) if app else None
        if download is None:
            raise web.HTTPNotFound(text="This download is over. Press e in the app for another.")
        name = re.sub(r"[^A-Za-z0-9._-]", "_", download.name).lstrip(".") or "download"
        response = web.StreamResponse()
        response.headers[hdrs.CONTENT_DISPOSITION] = f'attachment; filename="{name}"'
        response.content_type, response.content_length = "application/octet-stream", download.size
        response.force_close()  # or a browser would wait for the rest of one that was cut
        with suppress(ConnectionError):
            await response.prepare(request)
            async for chunk in download.chunks:
                await response.write(chunk)
        return response

"""One visitor's app: textual-serve's protocol, with a process that is sure to end."""

import asyncio
import json
import os
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from aiohttp import web
from textual_serve.app_service import AppService
from textual_serve.download_manager import DownloadManager

from .messages import Size

QUIT_SECONDS = 2.0


@dataclass(frozen=True)
class Download:
    name: str
    size: int
    chunks: AsyncIterator[bytes]


class AppProcess(AppService):
    """Starts the app without a shell, and relays its output and its downloads to a WebSocket."""

    _process: Process

    def __init__(self, arguments: Sequence[str], websocket: web.WebSocketResponse) -> None:
        super().__init__(
            "",
            write_bytes=websocket.send_bytes,
            write_str=_ignore,  # on these messages, textual-serve's script opens a pop-up
            close=_ignore,  # the page is told once the exit status is known
            download_manager=DownloadManager(),
        )
        self._arguments, self._websocket = arguments, websocket
        self._offered_sizes: dict[str, int] = {}

    async def open(self, size: Size) -> None:
        """Start the process. `run` then relays its output, and `end` must follow."""
        environment = self._build_environment(*size)
        environment.pop("NO_COLOR", None)  # it describes the teacher's terminal
        self._process = await asyncio.create_subprocess_exec(
            *self._arguments,
            stdin=PIPE,
            stdout=PIPE,
            stderr=None if os.environ.get("FITSCOPE_DEBUG") else DEVNULL,
            env=environment,
            start_new_session=True,  # so that Ctrl-C reaches the server alone
        )
        self._stdin = self._process.stdin
        self._process.stderr = asyncio.StreamReader()  # `run` would keep all of it, and print it

    async def on_meta(self, data: bytes) -> None:
        await super().on_meta(data)
        match json.loads(data):
            case {"type": "deliver_file_start", "key": key, "size": size}:
                self._offered_sizes[key] = size
                await self._websocket.send_json(["download", f"{self.app_service_id}/{key}"])

    async def take_download(self, key: str) -> Download | None:
        """Return a file that this app has offered. Each can be taken once."""
        if (size := self._offered_sizes.pop(key, None)) is None:
            return None
        offer = await self._download_manager.get_download_metadata(key)
        return Download(offer.file_name, size, self._download_manager.download(key))

    async def end(self) -> int:
        """Ask the app to quit, kill it if it does not, and return its exit status."""
        await self._download_manager.cancel_app_downloads(self.app_service_id)
        try:
            async with asyncio.timeout(QUIT_SECONDS):
                await self.send_meta({"type": "quit"})
                return await self._wait()
        except TimeoutError:
            with suppress(ProcessLookupError):
                self._process.kill()
            return await self._wait()

    async def _wait(self) -> int:
        assert self._process.stdout
        while await self._process.stdout.read(1 << 16):  # a full pipe would keep it from ending
            pass
        return await self._process.wait()


async def _ignore(*_: object) -> None:
    pass

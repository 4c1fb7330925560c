"""One visit, from the start of its app until the app or the connection ends."""

import asyncio
from contextlib import suppress

from aiohttp import WSCloseCode, WSMsgType, web

from .app_process import AppProcess
from .messages import Size, parse_message

POLL_SECONDS = 0.5


async def run_visit(
    app: AppProcess, websocket: web.WebSocketResponse, size: Size, stopping: asyncio.Event
) -> tuple[WSCloseCode, str]:
    """Run the app. Once it has ended, return the code for the page and the cause of any failure."""
    try:
        await app.open(size)
    except OSError as error:
        return WSCloseCode.INTERNAL_ERROR, f"Its app could not start: {error.strerror}."
    output = asyncio.create_task(_relay_output(app))
    keys = asyncio.create_task(_relay_input(app, websocket))
    tasks = [output, keys, asyncio.create_task(stopping.wait())]
    try:
        # A missed heartbeat closes the WebSocket, but wakes no task that waits to write.
        while not (websocket.closed or any(task.done() for task in tasks)):
            await asyncio.wait(tasks, timeout=POLL_SECONDS, return_when=asyncio.FIRST_COMPLETED)
        has_app_ended = output.done() and not websocket.closed
        was_refused = keys.done() and not keys.result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        status = await app.end()
    if was_refused:
        return WSCloseCode.POLICY_VIOLATION, "Its page sent a message that is not valid."
    if has_app_ended and status:
        cause = f"Its app failed with status {status}. Set FITSCOPE_DEBUG=1 to see why."
        return WSCloseCode.INTERNAL_ERROR, cause
    return WSCloseCode.GOING_AWAY if stopping.is_set() else WSCloseCode.OK, ""


async def _relay_output(app: AppProcess) -> None:
    """Each write waits for the last, so a slow reader holds up its own app and fills no buffer."""
    with suppress(ConnectionError):
        await app.run()


async def _relay_input(app: AppProcess, websocket: web.WebSocketResponse) -> bool:
    """Pass on keys and sizes until the page leaves. Return whether every message was valid."""
    with suppress(ConnectionError):
        async for message in websocket:
            if message.type is not WSMsgType.TEXT:
                return message.type is WSMsgType.ERROR  # on which aiohttp has closed it
            try:
                content = parse_message(message.data)
            except ValueError:
                return False
            if isinstance(content, Size):
                await app.set_terminal_size(*content)
            elif content:
                await app.send_bytes(content)
    return True

"""fitscope serve: the app in a browser, with a kiosk for each visitor."""

import asyncio
import logging
import os
import signal
import socket
import sys
from importlib.util import find_spec
from typing import TYPE_CHECKING

from fitscope.solvers.common.errors import InputError

from ..console import Console, write_utf8
from ..exit_status import OK
from ..options import Flags
from .app import check_kiosk

if TYPE_CHECKING:
    from ...web.server import Server

PACKAGES = ("textual-serve", "psutil")
# -P keeps a stray numpy.py in the current folder from being run.
FITSCOPE = (sys.executable, "-P", "-c", "from fitscope.tui.cli import main; main()")


def serve_app(
    host: str, port: int, visitors: int, public_url: str | None, lesson: str | None, flags: Flags
) -> int:
    """Serve until Ctrl-C or SIGTERM, and return the exit status."""
    if missing := [name for name in PACKAGES if not find_spec(name.replace("-", "_"))]:
        raise InputError(
            f"Serving needs {missing[0]}, which is not installed. In a clone of fitscope, run: "
            'pip install ".[serve]", or with pipx: pipx install --force ".[serve]"'
        )
    from ...web import addresses
    from ...web.access import Access
    from ...web.server import Server
    from ...web.warmup import compiling_in_background

    public = None if public_url is None else addresses.parse_public_url(public_url)
    check_kiosk(lesson, flags)
    with addresses.listen(host, port) as listener, compiling_in_background():
        access = Access.create(addresses.is_loopback(listener.getsockname()[0]), public)
        links = [
            access.link(url) for url in ([public] if public else addresses.urls(host, listener))
        ]
        if not os.environ.get("FITSCOPE_DEBUG"):
            logging.disable()  # aiohttp logs a traceback for each request that it cannot parse
        command, report = kiosk_command(lesson, flags), Console(flags).print_error
        server = Server(command, access, visitors, report, light=flags.light)
        asyncio.run(_serve(server, listener, _greeting(links, visitors, bool(access.token))))
    return OK


def kiosk_command(lesson: str | None, flags: Flags) -> list[str]:
    """Return the command that opens a kiosk with these options."""
    named = ("data", "target", "model", "regularizer", "optimizer", "seed", "fps", "idle")
    options = [f"--preset={preset}" for preset in flags.presets]
    options += [
        f"--{name}={value}" for name in named if (value := getattr(flags, name)) is not None
    ]
    options += [f"--set={setting}" for setting in flags.settings]
    switches = {"--ascii": flags.ascii, "--light": flags.light}
    switches |= {"--low-bandwidth": flags.low_bandwidth, "--kiosk": True}
    options += [switch for switch, is_on in switches.items() if is_on]
    return [*FITSCOPE, "lesson", *options, "--", lesson] if lesson else [*FITSCOPE, *options]


def _greeting(links: list[str], visitors: int, has_token: bool) -> str:
    audience = "anyone who has the link" if has_token else "this machine's browsers"
    listed = "".join(f"  {link}\n" for link in links)
    return f"Serving {audience}, up to {visitors} at once. Ctrl-C stops it.\n\n{listed}\n"


async def _serve(server: "Server", listener: socket.socket, greeting: str) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    async with server.running(listener):
        write_utf8(greeting)
        await stop.wait()

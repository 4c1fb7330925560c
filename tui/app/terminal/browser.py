"""The terminal in a browser's tab, which `fitscope serve` connects to standard input and output."""

import os
import signal
from threading import Lock
from typing import Any, NoReturn

from textual import events
from textual.driver import Driver
from textual.drivers.web_driver import WebDriver
from textual.message import Message

from ..state.bandwidth import BandwidthLimiter


def browser_driver_for(limiter: BandwidthLimiter) -> type[Driver]:
    """Return a driver class that reports to this limiter."""
    write_lock = Lock()  # the input thread writes too, when it sends a download

    class BrowserDriver(WebDriver):
        def __init__(self, *arguments: Any, **keys: Any) -> None:
            super().__init__(*arguments, **keys)
            self._write = self._write_packet  # type: ignore[assignment]

        def start_application_mode(self) -> None:
            super().start_application_mode()
            # Textual starts without focus, and a touch screen's keys would never give it any.
            self._app.call_later(self._app.post_message, events.AppFocus())

        def write(self, data: str) -> None:
            limiter.record_write(data)
            super().write(data)

        def write_meta(self, data: dict[str, object]) -> None:
            if data["type"] == "deliver_file_start":  # so that a browser notices a cut download
                file = self._deliveries[str(data["key"])]
                data = {**data, "size": file.seek(0, os.SEEK_END)}
                file.seek(0)
            super().write_meta(data)

        def process_message(self, message: Message) -> None:
            if not isinstance(message, events.Resize):  # a typed size would escape the limits
                super().process_message(message)

        def run_input_thread(self) -> None:
            try:
                super().run_input_thread()
            finally:
                if not self.exit_event.is_set():
                    _hang_up()

        def _write_packet(self, packet: bytes) -> None:
            rest = memoryview(packet)
            try:
                with write_lock:
                    while rest:
                        rest = rest[os.write(self.fileno, rest) :]
            except BrokenPipeError:
                _hang_up()

    return BrowserDriver


def _hang_up() -> NoReturn:
    """End at once, since no key can come any more. The worker ends when its pipe closes."""
    os._exit(128 + signal.SIGHUP)

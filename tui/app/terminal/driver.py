"""Textual's terminal driver, with flow control and with input that a slow link cannot garble."""

import os
import select
import sys
from codecs import getincrementaldecoder

from textual.driver import Driver
from textual.drivers.linux_driver import LinuxDriver

from ..state.bandwidth import BandwidthLimiter
from .parser import SplitSequenceParser

POLL_SECONDS = 0.1


def driver_for(limiter: BandwidthLimiter) -> type[Driver]:
    """Return a driver class that reports to this limiter."""

    class TerminalDriver(LinuxDriver):
        def start_application_mode(self) -> None:
            self._file = sys.__stdout__  # Textual's choice is standard error, which may be a log
            super().start_application_mode()  # type: ignore[no-untyped-call]

        def write(self, data: str) -> None:
            limiter.record_write(data)
            super().write(data)

        def run_input_thread(self) -> None:
            parser = SplitSequenceParser(lambda: limiter.awaits_ack)
            decode = getincrementaldecoder("utf-8")("replace").decode
            while not self.exit_event.is_set():
                has_input = select.select([self.fileno], [], [], POLL_SECONDS)[0]
                text = decode(os.read(self.fileno, 4096)) if has_input else ""
                for message in parser.feed(text) if text else parser.tick():
                    self.process_message(message)

    return TerminalDriver

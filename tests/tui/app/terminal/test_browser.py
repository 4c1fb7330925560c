import os

import pytest
from textual import events
from textual.app import App
from textual.geometry import Size

from fitscope.tui.app.state.bandwidth import BandwidthLimiter
from fitscope.tui.app.terminal.browser import browser_driver_for


@pytest.fixture(autouse=True)
def piped_input(monkeypatch):
    reading, writing = os.pipe()
    with os.fdopen(reading) as pipe, os.fdopen(writing, "w"):
        monkeypatch.setattr("sys.__stdin__", pipe)
        yield


async def test_a_packet_survives_partial_writes_and_is_counted(monkeypatch):
    written, limiter = bytearray(), BandwidthLimiter(low_bandwidth=True)
    driver = browser_driver_for(limiter)(App())
    with monkeypatch.context() as patch:
        patch.setattr(os, "write", lambda _, data: written.extend(data[:999]) or len(data[:999]))
        driver.write("é" * 1_000_000)
    assert written == b"D" + (2_000_000).to_bytes(4, "big") + "é".encode() * 1_000_000
    assert not limiter.admit_frame()


async def test_a_size_in_the_typed_text_is_ignored():
    driver, sent = browser_driver_for(BandwidthLimiter())(App()), []
    driver.send_message = sent.append
    huge, key = Size(9999, 9999), events.Key("a", "a")
    driver.process_message(events.Resize(huge, huge))
    driver.process_message(key)
    assert sent == [key]

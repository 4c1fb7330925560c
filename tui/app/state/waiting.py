"""Waiting on the event loop for an answer that may never come."""

import asyncio
from collections.abc import Callable
from time import monotonic

POLL_SECONDS = 0.01


async def wait_until(condition: Callable[[], bool], timeout: float) -> None:
    """Return once the condition holds, or after `timeout` seconds."""
    deadline = monotonic() + timeout
    while not condition() and monotonic() < deadline:
        await asyncio.sleep(POLL_SECONDS)

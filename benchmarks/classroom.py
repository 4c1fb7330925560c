"""Ten visitors at once on `fitscope serve`: memory, start-up and the response to keys.

The visitors are WebSocket clients in this process, on loopback. They send what the page sends and
acknowledge each frame, but draw nothing, so a time ends when the text arrives. Ten browsers would
take the cores from the server, which in a class they do not share.
"""

import asyncio
import random
import statistics
import subprocess
import sys
import time

import aiohttp
import psutil
from experience import ENDLESS, FITSCOPE, frames_in, percentile_95

VISITORS, PRESSES = 10, 60
SIZE = {"width": 120, "height": 40}
CASES = (  # name, visitors, flags, and the word that shows that a visitor is in that state
    ("One, idle", 1, ["--data", "moons"], "converged"),
    ("One, training", 1, ENDLESS, "running"),
    ("Ten, idle", VISITORS, ["--data", "moons"], "converged"),
    ("Ten, all training", VISITORS, ENDLESS, "running"),
)
COLUMNS = ("At 120×40", "Memory (PSS)", "For each visitor", "First screen", "First frame")
COLUMNS += ("Key to screen", "95th percentile", "Frames a second")


class Visitor:
    def __init__(self):
        self.output, self._arrived = bytearray(), asyncio.Event()

    async def enter(self, session, link):
        """Return the seconds to the first screen, and to the first frame of a plot."""
        started_at = time.monotonic()
        self.websocket = await session.ws_connect(
            f"{link}ws", params=SIZE, origin=link.rstrip("/"), compress=15
        )
        self._reader = asyncio.create_task(self._read())
        return [await self.until_written(text) - started_at for text in ("quit", "class 0")]

    async def _read(self):
        async for message in self.websocket:
            self.output += message.data
            self._arrived.set()
            if b"\x1b[6n" in message.data:
                await self.websocket.send_json(["stdin", "\x1b[2;2R"])

    async def until_written(self, text, start=0):
        async with asyncio.timeout(120):
            while self.output.find(text.encode(), start) < 0:
                self._arrived.clear()
                await self._arrived.wait()
        return time.monotonic()

    async def key_times(self, seed):
        """Down and up in the form, about three times a second. Each changes its line of help."""
        times, pauses = [], random.Random(seed)
        for key, help_text in [("\x1b[B", "How many"), ("\x1b[A", "interlocking")] * (PRESSES // 2):
            await asyncio.sleep(pauses.uniform(0.1, 0.5))
            start, started_at = len(self.output), time.monotonic()
            await self.websocket.send_json(["stdin", key])
            times.append(1000 * (await self.until_written(help_text, start) - started_at))
        return times


def megabytes(processes):
    """The proportional set size, which divides a shared page among the processes that share it."""
    return sum(process.memory_full_info().pss for process in processes) / 1e6


async def measure(server, link, count, state):
    visitors = [Visitor() for _ in range(count)]
    async with aiohttp.ClientSession() as session:
        starts = await asyncio.gather(*(each.enter(session, link) for each in visitors))
        await asyncio.gather(*(each.until_written(state) for each in visitors))
        before, started_at = [len(each.output) for each in visitors], time.monotonic()
        times = await asyncio.gather(*(each.key_times(i) for i, each in enumerate(visitors)))
        seconds = time.monotonic() - started_at
        outputs = [bytes(each.output[start:]) for each, start in zip(visitors, before, strict=True)]
        assert not any(b"stopped" in output for output in outputs), "a run reached its time limit"
        children = server.children(recursive=True)
        own, theirs = megabytes([server]), megabytes(children)
        await asyncio.gather(*(each.websocket.close() for each in visitors))
    assert not psutil.wait_procs(children, timeout=10)[1], "a visitor left a process"
    times = [each for visitor in times for each in visitor]
    return (
        f"{own + theirs:,.0f} MB",
        f"{theirs / count:.0f} MB",
        *(f"{statistics.median(each):.1f} s" for each in zip(*starts, strict=True)),
        f"{statistics.median(times):.0f} ms",
        f"{percentile_95(times):.0f} ms",
        f"{statistics.median(map(frames_in, outputs)) / seconds:.1f}",
    )


def run_case(count, flags, state):
    command = [FITSCOPE, "serve", "--port", "0", *flags]
    with psutil.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        try:
            link = next(line.strip() for line in server.stdout if "://" in line)
            return asyncio.run(measure(server, link, count, state))
        finally:
            server.terminate()


if __name__ == "__main__":
    if sys.platform != "linux":
        print("Skipped: only Linux reports the proportional set size.")
        sys.exit()
    subprocess.run([FITSCOPE, "warmup"], check=True, stdout=subprocess.DEVNULL)
    print("The visitors are WebSocket clients that draw nothing, and all come at the same moment.")
    print("Times are medians, unless the column says otherwise.\n")
    print(f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|")
    for name, *case in CASES:
        print(f"| {name} | {' | '.join(run_case(*case))} |", flush=True)

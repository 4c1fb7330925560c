import asyncio
import math

from fitscope.presets.files import load_preset
from fitscope.tui.app.state.bandwidth import BandwidthLimiter
from fitscope.tui.app.state.connection import WorkerConnection
from fitscope.tui.worker import messages
from fitscope.tui.worker.client import WorkerClient


async def test_suspended_time_does_not_count_against_a_run_s_limit():
    loop, statuses = asyncio.get_running_loop(), asyncio.Queue()

    def receive(message):
        connection.record_reply(message.reply)
        if isinstance(message.reply, messages.FrameReady):
            statuses.put_nowait(message.reply.run_status)

    connection = WorkerConnection(
        WorkerClient(), BandwidthLimiter(), lambda m: loop.call_soon_threadsafe(receive, m)
    )
    limits = {"stop.max_steps": 10**12, "stop.tolerance": 0, "stop.seconds": 0.5}
    try:
        connection.listen()
        connection.send(messages.View("data", 80, 20))
        connection.send(messages.Speed(math.inf))
        connection.send(messages.Start(1, load_preset("line-sgd").with_values(limits)))
        status = await asyncio.wait_for(statuses.get(), 120)
        await connection.suspend()
        await asyncio.sleep(suspended := 2)
        connection.resume()
        while status.status == "running":
            connection.send(messages.Ready())
            status = await asyncio.wait_for(statuses.get(), 120)
    finally:
        connection.close()
    assert status.status == "time-limit"
    assert status.seconds < suspended

"""The worker's request handler, driven without a process or an app."""

import math

from fitscope.presets.files import load_preset
from fitscope.tui.worker import messages
from fitscope.tui.worker.inbox import Inbox
from fitscope.tui.worker.request_handler import RequestHandler


class AppStandIn:
    def __init__(self, tab="fit"):
        self.replies, self.inbox = [], Inbox()
        self.handler = RequestHandler(self.inbox, self.replies.append)
        self.send(messages.View(tab, 100, 36))

    def send(self, *requests):
        """Give the worker one turn with these requests."""
        for request in requests:
            self.inbox.put(request)
        self.handler.take_turn()

    def ask(self, *requests):
        """Return the last reply, once the worker has nothing left to do."""
        self.send(*requests, messages.Ready())
        while self.send(messages.Ready()) or self.handler.idle_seconds() is not None:
            pass
        return self.replies[-1]

    def run(self, preset, **values):
        values = {key.replace("__", "."): value for key, value in values.items()}
        experiment = load_preset(preset).with_values(values)
        return self.ask(messages.Speed(math.inf), messages.Start(1, experiment))


def texts(frame):
    return {box.pane: content.text() for box, content in frame.panes}

from fitscope.presets.experiment import Experiment
from fitscope.tui.worker.inbox import Inbox
from fitscope.tui.worker.messages import Pin, Ready, Start

FIRST, SECOND, THIRD = (Start(run_id, Experiment()) for run_id in (1, 2, 3))


def taken(*requests):
    inbox = Inbox()
    for request in requests:
        inbox.put(request)
    return inbox.take_all(0)


def test_only_the_last_of_several_starts_is_kept():
    assert taken(FIRST, Ready(), SECOND, THIRD) == [Ready(), THIRD]


def test_a_start_that_another_request_acts_on_is_kept():
    assert taken(FIRST, Pin(True), SECOND) == [FIRST, Pin(True), SECOND]

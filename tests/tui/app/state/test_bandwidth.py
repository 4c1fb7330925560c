import pytest

from fitscope.tui.app.state import bandwidth
from fitscope.tui.app.state.bandwidth import CURSOR_POSITION_QUERY, BandwidthLimiter


@pytest.fixture
def clock(monkeypatch):
    now = [100.0]
    monkeypatch.setattr(bandwidth, "monotonic", lambda: now[0])
    return now


def test_the_next_frame_waits_until_the_last_one_s_bytes_are_within_the_budget(clock):
    limiter = BandwidthLimiter(bytes_per_second=1000)
    limiter.record_write("é" * 250)
    clock[0] += 0.49
    assert not limiter.can_send
    clock[0] += 0.02
    assert limiter.can_send


def test_a_terminal_that_never_answers_is_asked_once_and_not_waited_for(clock):
    limiter = BandwidthLimiter(remote=True)
    assert [limiter.request_ack(), limiter.request_ack()] == [CURSOR_POSITION_QUERY, ""]
    assert limiter.can_send


def test_a_terminal_that_answers_is_waited_for_but_not_for_ever(clock):
    limiter = BandwidthLimiter(remote=True)
    limiter.record_ack()
    assert limiter.request_ack() == CURSOR_POSITION_QUERY
    assert not limiter.can_send
    clock[0] += bandwidth.ACK_TIMEOUT
    assert limiter.can_send

import pytest
from support.terminal import UNSET

from fitscope.tui.app.state import bandwidth
from fitscope.tui.app.state.bandwidth import CURSOR_POSITION_QUERY, BandwidthLimiter


@pytest.fixture
def clock(monkeypatch):
    now = [100.0]
    monkeypatch.setattr(bandwidth, "monotonic", lambda: now[0])
    return now


def test_the_next_frame_waits_until_the_last_one_s_bytes_are_within_the_budget(clock):
    limiter = BandwidthLimiter(low_bandwidth=True)
    limiter.record_write("é" * (bandwidth.LOW_BANDWIDTH // 4))
    clock[0] += 0.49
    assert not limiter.admit_frame()
    clock[0] += 0.02
    assert limiter.admit_frame()


def test_a_terminal_that_never_answers_is_asked_once_and_not_waited_for(clock):
    limiter = BandwidthLimiter(over_ssh=True)
    assert [limiter.request_ack(), limiter.request_ack()] == [CURSOR_POSITION_QUERY, ""]
    assert limiter.admit_frame()


def test_a_terminal_that_answers_is_waited_for_but_not_for_ever(clock):
    limiter = BandwidthLimiter(over_ssh=True)
    limiter.record_ack()
    assert limiter.request_ack() == CURSOR_POSITION_QUERY
    assert not limiter.admit_frame()
    clock[0] += bandwidth.ACK_TIMEOUT
    assert limiter.admit_frame()


def test_the_answer_to_a_key_overdraws_the_budget_once_and_the_debt_is_repaid(clock):
    limiter = BandwidthLimiter(low_bandwidth=True)
    limiter.record_write(one_second := "x" * bandwidth.LOW_BANDWIDTH)
    assert limiter.admit_frame(answers_key=True)
    limiter.record_write(one_second)
    clock[0] += 1.9
    assert not limiter.admit_frame(answers_key=True)
    clock[0] += 0.2
    assert limiter.admit_frame()


@pytest.mark.parametrize("low_bandwidth", [False, True])
def test_in_a_multiplexer_repaints_of_a_large_screen_hold_up_no_key(clock, low_bandwidth):
    limiter = BandwidthLimiter(over_ssh=True, multiplexed=True, low_bandwidth=low_bandwidth)
    limiter.record_write("x" * 200_000)  # as starting does at 200×50
    assert limiter.admit_frame(answers_key=True)
    assert not limiter.admit_frame(answers_key=True)
    clock[0] += 0.9
    assert not limiter.admit_frame()
    assert limiter.admit_frame(answers_key=True)
    clock[0] += 4.2
    assert limiter.admit_frame()


async def test_nothing_is_sent_or_asked_while_the_shell_has_the_terminal():
    limiter = BandwidthLimiter(over_ssh=True)
    await limiter.hold()
    assert (limiter.admit_frame(), limiter.request_ack()) == (False, "")
    limiter.release()
    assert (limiter.admit_frame(), limiter.request_ack()) == (True, CURSOR_POSITION_QUERY)


@pytest.mark.parametrize(
    ("variables", "flags", "fps", "budget"),
    [
        ("TMUX", {}, 25, None),
        ("STY", {}, 25, None),
        ("SSH_TTY", {}, 10, None),
        ("SSH_TTY TMUX", {}, 10, 12_000),
        ("SSH_CONNECTION STY", {}, 10, 12_000),
        ("SSH_CONNECTION ZELLIJ", {}, 10, 12_000),
        ("SSH_CONNECTION TERM", {}, 10, 12_000),
        ("SSH_TTY TMUX", {"fps": 5}, 5, 12_000),
        ("SSH_TTY TMUX", {"fps": 25}, 25, None),
        ("TMUX", {"low_bandwidth": True, "fps": 25}, 25, 4_000),
    ],
)
def test_only_a_remote_multiplexer_needs_a_budget(monkeypatch, variables, flags, fps, budget):
    for name in (*UNSET, "TERM"):
        monkeypatch.delenv(name, raising=False)
    for name in variables.split():
        monkeypatch.setenv(name, "screen-256color")
    limiter = BandwidthLimiter.from_environment(**{"low_bandwidth": False, "fps": None} | flags)
    assert (limiter.fps, limiter.bytes_per_second) == (fps, budget)

import math
from threading import Event

import pytest

from fitscope.solvers.common.errors import InputError
from fitscope.tui.views.pending import PendingWork


def frame(pending, request, version, make):
    pending.begin_frame()
    value = pending.latest("work", request, version, make)
    pending.end_frame()
    return value


def settled(pending, *work):
    while (value := frame(pending, *work)) is None or pending.is_busy:
        pass
    return value


def after(event, value):
    return lambda: [event.wait() and value]


def test_the_last_value_stands_in_while_slow_work_goes_on():
    pending, release = PendingWork(), Event()
    assert settled(pending, "a", 0, lambda: [1, 2]) == 2
    assert frame(pending, "b", 0, after(release, 3)) == 2
    assert pending.is_searching and not pending.has_news
    release.set()
    assert settled(pending, "b", 0, None) == 3


def test_a_new_request_replaces_the_work_but_a_new_version_waits_for_it():
    pending, release, started = PendingWork(), Event(), []

    def work(value):
        return lambda: started.append(value) or after(release, value)()

    for version in range(3):
        assert frame(pending, "a", version, work(version)) is None
    frame(pending, "b", 3, work(3))
    release.set()
    assert settled(pending, "b", 4, work(4)) == 4
    assert sorted(started) == [0, 3, 4]


def test_an_error_is_raised_where_the_value_is_asked_for():
    def refuse():
        raise InputError("No.")

    with pytest.raises(InputError, match="No"):
        settled(PendingWork(), "a", 0, refuse)


def test_at_full_speed_there_is_no_animation():
    pending = PendingWork()
    pending.speed = 1e-9
    assert pending.progress("path") < 0.01 and pending.has_news
    pending.speed = math.inf
    pending.begin_frame()
    assert pending.progress("path") == 1 and not pending.is_busy


def test_an_animation_starts_at_exactly_zero():
    """A millionth of a perturbation would be drawn at full contrast."""
    assert PendingWork().progress("a path") == 0

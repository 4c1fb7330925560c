import os
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pytest

from fitscope.presets.lessons import lesson_paths
from fitscope.presets.lessons.finished import (
    finished_file,
    finished_lessons,
    next_lesson,
    record_finished,
    unsaved,
)

NAMES = list(lesson_paths())


def test_writers_at_once_lose_nothing():
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(record_finished, NAMES))
    assert finished_lessons() == set(NAMES)
    assert next_lesson() == ""


@pytest.mark.parametrize("checks_before", [1, 2])
def test_a_file_that_another_writer_creates_between_two_checks_is_added_to(
    checks_before, monkeypatch
):
    path, checks = finished_file(), count(1)
    path.parent.mkdir()

    def then_create(check):
        def checked(asked):
            answer = check(asked)
            if asked == path and next(checks) == checks_before:
                path.write_text(NAMES[0])
            return answer

        return checked

    for name in ("is_file", "exists"):
        monkeypatch.setattr(Path, name, then_create(getattr(Path, name)))
    record_finished(NAMES[1])
    assert finished_lessons() == set(NAMES[:2])


def test_the_next_lesson_is_the_first_unfinished_one_from_here():
    record_finished(NAMES[0])
    record_finished(NAMES[3])
    assert next_lesson() == next_lesson(after=NAMES[-1]) == NAMES[1]
    assert next_lesson(after=NAMES[2]) == NAMES[4]


def test_a_damaged_file_keeps_what_can_be_read_and_takes_more():
    finished_file().parent.mkdir()
    finished_file().write_bytes(NAMES[0].encode() + b"\n\xff\x00unknown")
    record_finished(NAMES[1])
    assert finished_lessons() == set(NAMES[:2])


@pytest.mark.parametrize(
    "block", [lambda path: path.mkdir(), os.mkfifo, lambda path: path.symlink_to(path)]
)
def test_a_file_that_cannot_be_written_is_no_error(block):
    finished_file().parent.mkdir()
    block(finished_file())
    record_finished(NAMES[0])
    assert finished_lessons() == {"least-squares"}
    unsaved.clear()  # as when the process ends
    assert finished_lessons() == set()

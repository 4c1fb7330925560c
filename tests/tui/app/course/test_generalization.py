"""The lessons on overfitting, regularization and validation quote only what their screens show."""

import pytest
from support.screens import check_lesson

LESSONS = (
    "overfitting",
    "learning-curves",
    "bias-variance",
    "regularization",
    "early-stopping",
    "cross-validation",
)


@pytest.mark.parametrize("name", LESSONS)
async def test_a_lesson_shows_its_numbers(name):
    await check_lesson(name)

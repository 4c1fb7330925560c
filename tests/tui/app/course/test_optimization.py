"""The lessons on least squares and gradient descent quote only what is on the screen."""

import pytest
from support.screens import check_lesson

GIVEN = {
    "least-squares": (4, 3, 2, 16),  # y = 4 + 3x, and 2² = 4 beside 4² = 16
    "learning-rate": (),
    "scaling": (0, 1),  # the range of min-max scaling
    "descent": (),
    "local-minima": (2,),  # the generator's frequency
}


@pytest.mark.parametrize("name", GIVEN)
async def test_the_quoted_numbers_are_on_the_screen(name):
    await check_lesson(name, GIVEN[name])

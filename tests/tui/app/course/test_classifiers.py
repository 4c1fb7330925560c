"""The lessons on classifiers quote only numbers that are on the screen."""

import pytest
from support.screens import check_lesson

GIVEN = {
    "logistic": (),
    "svm": (),
    "naive-bayes": (196,),  # the flipper length that the first question asks about
    "neighbours": (),
    "trees": (0,),  # the entropy of a pure group
    "ensembles": (),
}


@pytest.mark.parametrize("name", GIVEN)
async def test_quoted_numbers_are_on_the_screen(name):
    await check_lesson(name, GIVEN[name])

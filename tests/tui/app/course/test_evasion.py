"""The lessons on evasion fit an 80×24 screen, name their papers, and quote only settings."""

import re

import pytest
from support.screens import check_five_rows, settings_of, unsupported

from fitscope.presets.lessons import load_lesson

YEAR = re.compile(r", 20\d\d\)")
GIVEN = {
    "threat-models": (),
    "evasion": (),
    "adversarial-digits": (5,),  # the digit that is attacked
    "adversarial-training": (),
}


@pytest.mark.parametrize("name", GIVEN)
def test_a_lesson_names_a_paper_and_quotes_only_settings(name):
    steps = load_lesson(name).steps
    assert any(YEAR.search(step.text) for step in steps)
    for step in steps:
        known = [*GIVEN[name], *settings_of(step.experiment), *settings_of(step.revealed)]
        texts = [step.text, step.question, step.answer]
        texts += [f"{choice.text} {choice.feedback}" for choice in step.choices]
        if step.goal:
            texts.append(step.goal.text)
            known += [expectation.bound for expectation in step.goal.expectations]
        assert not unsupported(YEAR.sub("", " ".join(texts)), "", known)


@pytest.mark.parametrize("name", GIVEN)
def test_every_state_of_a_step_fits_in_five_rows(name):
    check_five_rows(name)

"""The lessons on poisoning and privacy name their papers, and quote what can be checked."""

import pytest
from support.screens import check_five_rows, check_lesson, settings_of, unsupported

from fitscope.presets.lessons import load_lesson

PAPERS = {
    "poisoning": {"Biggio, Nelson and Laskov": 2012, "Jagielski et al.": 2018},
    "backdoors": {"Gu, Dolan-Gavitt and Garg": 2017},
    "membership": {"Yeom et al.": 2018, "Shokri et al.": 2017, "Carlini et al.": 2022},
    "differential-privacy": {"Abadi et al.": 2016},
    "extraction": {"Tramèr et al.": 2016},
}
GIVEN = {
    "poisoning": (0.2,),  # one of the fractions that the study tries
    "extraction": (),
    "backdoors": (0.2, 6),  # the fraction that the lesson before it poisons, and the trigger
    "membership": (0.01, 8),  # the rate of false positives that is judged, and the shadow models
}


@pytest.mark.parametrize("name", PAPERS)
def test_a_lesson_names_its_papers_and_fits(name):
    text = " ".join(f"{step.text} {step.answer}" for step in load_lesson(name).steps)
    assert all(f"({authors}, {year})" in text for authors, year in PAPERS[name].items())
    check_five_rows(name)


async def test_the_budgets_that_are_quoted_are_on_the_screen():
    await check_lesson("differential-privacy", PAPERS["differential-privacy"].values())


@pytest.mark.parametrize("name", GIVEN)
def test_the_other_lessons_quote_only_settings(name):
    for step in load_lesson(name).steps:
        known = [*PAPERS[name].values(), *GIVEN[name]]
        known += [*settings_of(step.experiment), *settings_of(step.revealed)]
        told = [f"{choice.text * choice.correct} {choice.feedback}" for choice in step.choices]
        assert not unsupported(" ".join([step.text, step.question, step.answer, *told]), "", known)

"""The presets on poisoning and privacy run what a lesson runs, whose tests check the claims."""

import pytest
from support.claims import answers, preset
from support.screens import settings_of, unsupported

from fitscope.presets.files import load_preset
from fitscope.presets.topics import TOPICS

GIVEN = {"trimming": (0.1, 0.2)}  # two of the fractions that the study tries


@pytest.mark.parametrize("name", TOPICS["Poisoning, backdoors and privacy"])
def test_quoted_numbers_are_settings(name):
    experiment = load_preset(name)
    known = [*GIVEN.get(name, ()), *settings_of(experiment)]
    assert not unsupported(f"{experiment.title} {experiment.about}", "", known)


@pytest.mark.parametrize(("name", "index"), [("poisoning", 1), ("extraction", 3)])
def test_a_preset_has_the_results_of_its_lesson(name, index):
    own = preset(name).study.rows
    assert all(row in own for row in answers(name)[index].study.rows)


def test_private_training_is_compared_with_ordinary_training():
    shown = preset("private-training")
    private, ordinary = shown.column("auc")
    assert private < 0.6 < 0.65 < ordinary
    assert shown.study.rows[0]["privacy_epsilon"] == shown.model.privacy.epsilon


def test_more_queries_bring_a_copied_boundary_closer():
    for outcome in preset("copied-boundary").seeds():
        few, _, shown, _, many = outcome.column("agreement")
        assert few < shown <= many and shown > 0.9

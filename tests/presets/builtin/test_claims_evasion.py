"""What the presets on evasion claim is true. The lessons' tests cover those that a lesson runs."""

import numpy as np
import pytest
from support.claims import preset
from support.screens import settings_of, unsupported

from fitscope.presets.files import load_preset
from fitscope.presets.topics import TOPICS


@pytest.mark.parametrize("name", TOPICS["Evasion and adversarial training"])
def test_quoted_numbers_are_settings(name):
    experiment = load_preset(name)
    assert not unsupported(f"{experiment.title} {experiment.about}", "", settings_of(experiment))


def test_the_evasion_study_chooses_epsilons_that_show_the_whole_fall():
    for each in preset("evasion").seeds():
        accuracies = each.column("accuracy")
        assert accuracies[0] > 0.95 and accuracies[-1] < 0.2
        assert (np.diff(accuracies) <= 0).all()


def test_adversarial_training_is_compared_at_its_own_epsilon_and_a_far_larger_one():
    rows = preset("adversarial-training").study.rows
    accuracy = {(row["run"], row["attack.epsilon"]): row["accuracy"] for row in rows}
    assert accuracy["plain", 0.1] < 0.5 < 0.7 < accuracy["adversarial", 0.1]
    assert accuracy["adversarial", 0.3] < 0.05

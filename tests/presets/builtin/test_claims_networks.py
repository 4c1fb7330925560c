"""What the presets on networks claim is true. The lessons' tests cover those that a lesson runs."""

import numpy as np
import pytest
from support.claims import preset
from support.screens import settings_of, unsupported

from fitscope.presets.files import load_preset
from fitscope.presets.topics import TOPICS

GIVEN = {"wide-or-deep": (109,), "backpropagation": (2, 1)}  # its weights; its layers


@pytest.mark.parametrize("name", TOPICS["Neural networks"])
def test_quoted_numbers_are_settings(name):
    """A network's scores may differ in their last digits from one processor to another."""
    experiment = load_preset(name)
    known = [*GIVEN.get(name, ()), *settings_of(experiment)]
    assert not unsupported(f"{experiment.title} {experiment.about}", "", known)


def test_the_playground_learns_the_ring_slowly_enough_to_watch():
    for each in preset("playground").seeds():
        assert each.valid["accuracy"] > 0.9
        assert each.history.train[10] > 0.5
        assert not each.diagnosis


def test_every_hidden_neuron_of_the_playground_has_something_to_show():
    shown = preset("playground")
    _, *hidden, _ = shown.model.predictor.outputs(shown.run.problem.design)
    assert np.hstack(hidden).std(axis=0).min() > 0.4


def test_the_default_network_follows_the_spirals():
    assert all(each.valid["accuracy"] >= 0.95 for each in preset("spirals-network").seeds())


def test_the_default_network_leaves_a_few_mistakes_for_the_gallery():
    assert 0.96 <= preset("digits-network").valid["accuracy"] < 1

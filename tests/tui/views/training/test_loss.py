from dataclasses import replace

import numpy as np
import pytest
from support.contexts import context_of

from fitscope.tui.views.panes import draw
from fitscope.tui.views.training.loss_axes import choose_axes


@pytest.mark.parametrize(
    ("preset", "title", "log"),
    [
        ("line-descent", "MSE, log-log scale", (True, True)),
        ("line-diverges", "MSE, log scale", (False, True)),
        ("line-sgd", "MSE, clipped", (False, False)),
        ("iris-tree", "Error rate", (False, False)),
    ],
)
def test_the_scale_suits_the_curve_and_keeps_still_while_it_plays(preset, title, log):
    ended = context_of(preset)
    playing = replace(context_of(preset, steps=2), lookahead=ended.run.history)
    first, last = (draw("loss", context, 76, 17) for context in (playing, ended))
    assert (last.title, last.region.log) == (title, log)
    assert first.region == last.region


def test_a_log_scale_can_be_forced():
    assert draw("loss", context_of("iris-tree", log_loss=True), 76, 17).region.log[1]


def test_the_caption_gives_the_best_step_at_any_width():
    context = context_of("early-stopping", {"stop.patience": 20})
    for width in (24, 41, 76):
        caption = draw("loss", context, width, 13).caption
        assert caption.endswith(f" {context.run.best_step}")
        assert len(caption) <= width - 2


def test_an_early_lowest_validation_loss_is_not_squeezed_against_the_axis():
    steps = np.arange(2001.0)
    validation = 1 + 3 / (1 + steps) + steps / 1000
    axes = choose_axes([(steps, validation)], [], "epoch", "MSE", log_loss=False)
    assert axes.x.fraction(validation.argmin())[0] > 0.1

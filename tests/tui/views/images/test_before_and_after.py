import numpy as np
import pytest

from fitscope.tui.plots.content import TerminalStyle
from fitscope.tui.plots.text_layout import TextLayout
from fitscope.tui.views.images.before_and_after import before_and_after
from fitscope.tui.views.images.evidence import Evidence

PLAIN = TextLayout(TerminalStyle(colours="none"), 76)


def drawn(evidence, shape=(8, 8)):
    before = np.full(shape, 0.5)
    after = before + np.where(np.arange(shape[1]) < shape[1] / 2, 0.02, -0.02)
    return before_and_after(PLAIN, 16, before, after, evidence, ["cat", "dog"], true_class=0)


def test_a_faint_change_is_magnified_between_the_images_and_their_probabilities():
    probabilities = np.array([[0.9, 0.1], [0.25, 0.75]])
    heading, pixels, *rest = drawn(Evidence(np.array([0, 1]), probabilities)).text().splitlines()
    assert heading.split() == ["Original:", "cat", "Perturbation", "(×50)", "Result:", "✗", "dog"]
    assert pixels.split() == ["▒" * 24, "#" * 12 + "=" * 12, "▒" * 24]
    assert any("90%" in line and "25%" in line for line in rest)


@pytest.mark.parametrize("shape", [(28, 28), (5, 90), (1, 2)])
def test_images_of_any_shape_fit_and_a_model_may_give_only_classes(shape):
    content = drawn(Evidence(np.array([0, 0])), shape)
    assert len(content.rows) == 16 and "Result: cat" in content.text()
    assert ("averaged" in content.text()) == (shape != (1, 2))

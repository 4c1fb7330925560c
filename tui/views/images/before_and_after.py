"""An image, a change to it and the result, side by side, with what a model says of both."""

from collections.abc import Sequence

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.common.formatting import number

from ...plots.content import PaneContent
from ...plots.text_layout import TextLayout
from .evidence import Evidence, draw_bars
from .grid import rows_of, sizes
from .image_chart import ImageChart, Size, Tone

GAP = 2  # between two images, for the plus and the equals sign
MIN_BAR_ROWS = 2
MAX_BAR_ROWS = 10
MIN_NAMED_GAIN = 1.5


def before_and_after(
    layout: TextLayout,
    height: int,
    before: Floats,
    after: Floats,
    evidence: Evidence,
    classes: Sequence[str],
    *,
    true_class: int | None = None,
    headings: tuple[str, str, str] = ("Original", "Perturbation", "Result"),
    notes: Sequence[str] = (),
    tone: Tone = "ink",
    title: str = "",
    caption: str = "",
) -> PaneContent:
    """Draw `before`, the difference at full contrast, and `after`.

    Args:
        before, after: Rows of pixels from 0 to 1.
        evidence: What the model says of `before` and then of `after`. The predicted class follows
            each one's heading, and any probabilities or scores go under it.
        notes: Sentences to go under the difference, as far as there is room.
    """
    chart, shape = ImageChart(layout.terminal, layout.width, height), before.shape
    width = max((layout.width - 2 * GAP) // 3, 1)
    size = next(sizes(shape, width, height - 1 - MIN_BAR_ROWS))
    width = min(width, max(size[1], 28))
    notes = [*notes, _colour_key(chart), *chart.size_notes(shape, size)]
    room = height - 1 - rows_of(size)
    lines: list[str] = []
    for note in notes:  # half a sentence would say nothing
        if len(lines) + len(wrapped := layout.wrapped(note, width)) <= room or not lines:
            lines += wrapped
    n_bars = 0 if evidence.by_class is None else min(len(classes), MAX_BAR_ROWS)
    n_below = min(max(n_bars, len(lines)), room)
    top = max(room - n_below, 0) // 2
    first = max(layout.width - 3 * width - 2 * GAP, 0) // 2
    lefts = [first + index * (width + GAP) for index in range(3)]
    below = top + 1 + rows_of(size)

    for index, (left, image) in enumerate(((lefts[0], before), (lefts[2], after))):
        predicted = int(evidence.predicted[index])
        is_wrong = true_class is not None and predicted != true_class
        heading = f"{headings[2 * index]}: {'✗ ' * is_wrong}{classes[predicted]}"
        style = f"bold {chart.palette.bad * is_wrong}".strip()
        _draw_image(chart, (left, top, width), heading, style, image, size, tone)
        draw_bars(chart, classes, evidence, index, (left, below, width, n_below), true_class)

    change = after - before
    gain = 1 / (np.abs(change).max() or 1)
    heading = f"{headings[1]} (×{number(gain, 2)})"
    heading = heading if gain >= MIN_NAMED_GAIN and len(heading) <= width else headings[1]
    _draw_image(chart, (lefts[1], top, width), heading, "bold", gain * change, size, "signed")
    for row, line in enumerate(lines[:n_below]):
        chart.text(lefts[1], below + row, line, chart.palette.muted, width)
    for left, sign in zip(lefts[1:], "+=", strict=True):
        chart.text(left - GAP // 2 - (width > size[1]), top + 1 + rows_of(size) // 2, sign, "bold")
    return chart.render(title, caption)


def _draw_image(
    chart: ImageChart,
    place: tuple[int, int, int],
    heading: str,
    style: str,
    image: Floats,
    size: Size,
    tone: Tone,
) -> None:
    """Centre an image under its heading, at a left, a top and a width."""
    left, top, width = place
    inset = (width - size[1]) // 2
    indent = max(min(inset, width - len(heading)), 0)
    chart.text(left + indent, top, heading, style, width - indent)
    chart.image(left + inset, top + 1, image, size, tone)


def _colour_key(chart: ImageChart) -> str:
    more, less = ("orange", "blue") if chart.is_shaded else ("+#", "-=")
    return f"{more} adds, {less} erases"

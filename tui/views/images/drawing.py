"""The drawing pane: an image to draw on, and what the model makes of it."""

from dataclasses import replace

import numpy as np

from fitscope.solvers.common.data import Floats

from ...plots.content import PaneContent, PlotRegion
from ..captions import capitalised
from ..context import ViewContext
from ..formatting import cell_text
from ..options import Drawing
from .evidence import draw_bars, evidence_of
from .grid import rows_of, sizes
from .image_chart import ImageChart
from .pixels import pixel_range, without_images
from .strokes import centred, with_stroke

MIN_BARS_WIDTH, MAX_BARS_WIDTH = 24, 56
GAP = 3
GUIDE_INK = 0.07
HINT = "drag or a draws · right-drag or d erases · backspace clears · 1 gallery"
SHORT_HINT = "a draws · d erases · backspace clears"


def drawing_of(context: ViewContext) -> Drawing:
    """Return the drawing. Until there is one, it is the selected image, or blank."""
    options = context.options
    drawing = options.drawing or Drawing(options.selected_image)
    is_row = drawing.start is not None and drawing.start < len(context.prepared.source.data)
    return drawing if is_row else replace(drawing, start=None)


def drawn_row(context: ViewContext) -> Floats:
    """Return the drawing as a row of features. Pixels that no stroke changed keep their values."""
    drawing, pixels = drawing_of(context), pixel_range(context)
    row = pixels.values(np.zeros(pixels.shape))
    if drawing.start is not None:
        row = context.prepared.source.data.X[drawing.start]
    before = pixels.ink(row)

    def with_finished_strokes() -> Floats:
        ink = before
        for stroke in drawing.strokes[:-1]:
            ink = with_stroke(ink, stroke, pixels.stroke_width)
        return ink

    ink = context.cached("strokes", (drawing.start, drawing.strokes[:-1]), with_finished_strokes)
    if drawing.strokes:
        ink = with_stroke(ink, drawing.strokes[-1], pixels.stroke_width)
    return np.where((ink == before).ravel(), row, pixels.values(ink))


def drawing_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    """Draw the image beside a bar for each class. Its region spans it from 0 to 1 each way."""
    if context.prepared.source.image is None:
        return without_images(context, "Drawing", width, height)
    drawing, pixels = drawing_of(context), pixel_range(context)
    row = context.cached("drawn row", drawing, lambda: drawn_row(context))
    size = next(sizes(pixels.shape, max(width - MIN_BARS_WIDTH - GAP, 1), max(height, 1)))
    bars_width = min(width - size[1] - GAP, MAX_BARS_WIDTH)
    left, top = max(width - size[1] - GAP - bars_width, 0) // 2, (height - rows_of(size)) // 2

    chart, ink = ImageChart(context.options.terminal, width, height), pixels.ink(row)
    is_blank = not ink.any()
    centre = pixels.centre if drawing.start is None else None
    if centre is not None:
        row = pixels.values(centred(ink, centre))
    if pixels.has_background:  # shaded where the data has its ink, to show how large to draw
        ink = np.maximum(ink, GUIDE_INK * (pixels.mean_ink > pixels.mean_ink.max() / 6))
    chart.image(left, top, ink, size, pixels.tone())
    _draw_answer(
        chart, context, row, (left + size[1] + GAP, top, bars_width, height - top), is_blank
    )

    title = "Your drawing" if drawing.strokes else "Draw here"
    if is_blank and chart.is_shaded and pixels.has_background:
        title = "Draw here, as tall as the shaded area"
    if drawing.start is not None:
        data = context.prepared.source.data
        origin = f"{drawing.start + 1:,} ({cell_text(data.y[drawing.start], data.target)})"
        title = f"Your drawing, on row {origin}" if drawing.strokes else f"Draw on row {origin}"
    notes = ["centred for the model"] * (centre is not None and not is_blank)
    content = chart.render(", ".join([title, *notes, *chart.size_notes(pixels.shape, size)]))
    columns, rows = size[1], rows_of(size)
    x, y = (0.5 / columns, 1 - 0.5 / columns), ((2 * rows - 1) / size[0], 1 / size[0])
    region = PlotRegion(left, top, columns, rows, x, y)
    return replace(
        content,
        region=region if min(width, height) >= 2 else None,
        hint=HINT if width >= len(HINT) + 4 else SHORT_HINT,
    )


def _draw_answer(
    chart: ImageChart,
    context: ViewContext,
    row: Floats,
    cells: tuple[int, int, int, int],
    is_blank: bool,
) -> None:
    (left, top, width, height), model, muted = cells, context.model, context.palette.muted

    def explain(text: str, first_row: int) -> None:
        for line, part in enumerate(context.text_layout(width).wrapped(text, width), first_row):
            chart.text(left, line, part, muted)

    def fitting(long: str, short: str) -> str:
        return long if len(long) <= width else short

    if context.is_untrained:
        return explain("The model has not been trained yet.", top)
    if model.status == "diverged":
        return explain("The run diverged, so it predicts nothing. Lower the learning rate.", top)
    evidence = context.cached(
        "drawing's evidence",
        (model.steps, model.status, row.tobytes()),
        lambda: evidence_of(model, row[None], model.predict_encoded(row[None])),
    )
    answer = f"Predicts {cell_text(evidence.predicted[0], model.target)}"
    if is_blank:
        answer = fitting(f"{answer} for a blank image", f"{answer} if blank")
    chart.text(left, top, answer, "bold", width)
    n_classes = len(model.target.categories)
    if evidence.by_class is None:
        return explain("This model gives no probabilities or scores." * bool(n_classes), top + 2)
    has_heading = evidence.name == "score" or height != n_classes + 1
    if has_heading:
        which = "each class" if n_classes <= height - 2 else f"the top {height - 2} of {n_classes}"
        heading = fitting(f"The {evidence.name} of {which}", f"{evidence.name}, {which}")
        chart.text(left, top + 1, capitalised(heading), muted, width)
    used = 1 + has_heading + (height > n_classes + 2)
    cells = left, top + used, width, height - used
    return draw_bars(chart, context.model.target.categories, evidence, 0, cells)

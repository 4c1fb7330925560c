"""The fit of image data: held-out images with their predictions, and one of them large."""

from dataclasses import replace

import numpy as np
from rich.cells import cell_len

from fitscope.solvers.common.formatting import count, number
from fitscope.solvers.core.capabilities import HasNeighbours

from ...plots.content import Item, PaneContent
from ..context import ViewContext
from ..fit.caption import caption
from ..metrics.evaluation import sample_note
from .evidence import draw_bars
from .grid import Grid, grid_for, rows_of, size_note, sizes
from .image_chart import ImageChart, Tone
from .pixels import pixel_range
from .ranking import Ranking, ranking

WANTED_IMAGES = 12
MIN_WIDTH_FOR_DETAIL = 60
MIN_BARS_WIDTH, MIN_BAR_ROWS = 15, 2
MAX_LABEL_WIDTH = 14
HINT = "a or enter draws"


def shows_gallery(context: ViewContext) -> bool:
    """Return whether the fit is the gallery. Chosen axes and a neighbours' query need a plot."""
    options = context.options
    is_query = isinstance(context.model.predictor, HasNeighbours) and not options.selects_image
    return bool(context.prepared.source.image) and not (options.axes or is_query)


def gallery_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    """Draw the page that holds the selected image. An item is a row of the table."""
    ranked, options, pixels = ranking(context), context.options, pixel_range(context)
    n_images, selected = len(ranked.order), options.selected * options.selects_image
    rank = (ranked.rank_of(selected[0]) if selected else 0) or 0
    has_detail = options.selects_image and not options.is_panel and width >= MIN_WIDTH_FOR_DETAIL
    detail_width = max(28, width // 3) if has_detail else 0
    room = width - (detail_width + 3) * has_detail
    label_width, label_rows = _label_size(context, ranked)
    wanted = min(WANTED_IMAGES, n_images)
    grid = grid_for(pixels.shape, room, height, wanted, label_width, label_rows)
    page = grid.page(rank, n_images)

    chart = ImageChart(context, width, height)
    for at in page:
        is_chosen = at == rank and (has_detail or bool(selected))
        _draw_tile(chart, context, ranked, grid, at, is_chosen)
    if has_detail:
        cells = width - detail_width, 0, detail_width, height
        _draw_detail(chart, context, ranked, int(ranked.order[rank]), cells)

    def item(at: int) -> Item:
        return (int(ranked.table_rows[ranked.order[at]]),)

    notes = [size_note(pixels.shape, grid.size)] * bool(size_note(pixels.shape, grid.size))
    title = _title(context, ranked, page, notes, width)
    if not options.selects_image or options.is_panel:
        return chart.render(title, caption(context, notes * options.is_panel, width))
    hint = "" if context.is_untrained else HINT
    content = chart.render(title, caption(context, [], width - len(f" · {hint} · arrows choose")))
    return replace(
        content,
        items=tuple(map(item, page)),
        moves=grid.moves(rank, n_images, item),
        targets=tuple((*grid.cells(at), item(at)) for at in page),
        hint=hint,
    )


def _title(context: ViewContext, ranked: Ranking, page: range, notes: list[str], width: int) -> str:
    n_images, name = len(ranked.order), context.held_out.replace("train", "training")
    place = f"{page.start + 1:,}–{page.stop:,} of {n_images:,}"
    sample = sample_note(context, context.held_out)
    if ranked.evidence is None:
        subject = "The run diverged" if context.model.status == "diverged" else "Data"
        wordings = [f"{subject}: {name} images {place}{sample}", f"Images {place}"]
    elif ranked.data.n_classes:
        mistakes = count(np.count_nonzero(ranked.evidence.predicted != ranked.data.y), "mistake")
        wordings = [
            f"{name.title()} images {place}{sample}, {mistakes} first (✗ true→predicted)",
            f"{name.title()} {place}{sample}, {mistakes} first (✗ true→predicted)",
            f"{place}{sample}, {mistakes} (✗ true→predicted)",
            f"{mistakes}{sample} (✗ true→predicted)",
        ]
    else:
        wordings = [
            f"{name.title()} images {place}{sample}, worst first (true→predicted)",
            f"{place}{sample}, worst first (true→predicted)",
        ]
    if context.options.is_panel and ranked.evidence:  # every panel's title must be the same
        mark = "✗ " * bool(ranked.data.n_classes)
        return f"{name.title()} images, worst first ({mark}true→predicted)"
    titles = [", ".join([wording, *notes]) for wording in wordings]
    return next((title for title in titles if len(title) <= width - 2), titles[-1])


def _label_size(context: ViewContext, ranked: Ranking) -> tuple[int, int]:
    """Return the width and the rows of a label. Long names each get a row."""
    text, target = context.text_layout(0).text, ranked.data.target
    if not target.categories:
        return 8, 2
    longest = max(cell_len(text(name)) for name in target.categories)
    if longest <= 2:
        return 2 * longest + len(text("✗ →")), 1
    return min(longest + len(text("✗ ")), MAX_LABEL_WIDTH), 2


def _value_text(ranked: Ranking, value: float) -> str:
    target = ranked.data.target
    return target.categories[int(value)] if target.categories else number(value, 3)


def _tone(context: ViewContext, ranked: Ranking, index: int) -> Tone:
    if not pixel_range(context).has_background:
        return "brightness"
    return "mistake" if ranked.is_mistake(index) else "ink"


def _draw_tile(
    chart: ImageChart, context: ViewContext, ranked: Ranking, grid: Grid, at: int, is_chosen: bool
) -> None:
    index, (left, top, width, _) = int(ranked.order[at]), grid.cells(at)
    ink = pixel_range(context).ink(ranked.data.X[index])
    chart.image(left, top, ink, grid.size, _tone(context, ranked, index))
    truth, style = _value_text(ranked, ranked.data.y[index]), context.palette.muted
    lines = [truth]
    if ranked.evidence:
        predicted = _value_text(ranked, ranked.evidence.predicted[index])
        if ranked.is_mistake(index):
            lines, style = [f"✗ {truth}", f"→{predicted}"], f"bold {context.palette.bad}".strip()
        else:
            lines = [f"✓ {truth}"] if ranked.data.n_classes else [truth, f"→{predicted}"]
    style = f"reverse {style}".strip() if is_chosen else style
    for row, line in enumerate(["".join(lines)] if grid.label_rows == 1 else lines):
        chart.text(left, top + rows_of(grid.size) + row, line, style, width)


def _draw_detail(
    chart: ImageChart,
    context: ViewContext,
    ranked: Ranking,
    index: int,
    cells: tuple[int, int, int, int],
) -> None:
    """Draw one image large, with its bars below it, or beside it if that leaves it larger."""
    (left, top, width, height), pixels, evidence = cells, pixel_range(context), ranked.evidence
    heading = f"Row {ranked.table_rows[index] + 1:,}: {_value_text(ranked, ranked.data.y[index])}"
    if evidence:
        heading += f", predicted {_value_text(ranked, evidence.predicted[index])}"
    if cell_len(heading) > width:
        heading = heading.replace(", predicted ", "→")
    chart.text(left, top, heading, "bold", width)
    top, height = top + 1, height - 1
    has_bars = evidence is not None and evidence.by_class is not None
    # The image comes first up to its own size, and beyond that the bars do.
    spare = max(height - max(rows_of(pixels.shape), 8), MIN_BAR_ROWS)
    bar_rows = min(ranked.data.n_classes, spare) * has_bars
    size = next(sizes(pixels.shape, width, height - bar_rows))
    bars = left, top + rows_of(size), width, height - rows_of(size)
    narrow = next(sizes(pixels.shape, width - MIN_BARS_WIDTH + 3, height))
    if has_bars and narrow >= size and bars[3] < min(ranked.data.n_classes, 4):
        size, bars = narrow, (left + narrow[1] + 1, top, width - narrow[1] - 1, height)
    chart.image(left, top, pixels.ink(ranked.data.X[index]), size, _tone(context, ranked, index))
    if evidence:
        draw_bars(chart, context, evidence, index, bars, int(ranked.data.y[index]))

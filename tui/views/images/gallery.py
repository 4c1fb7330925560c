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
from .detail import draw_detail, width_for_detail
from .grid import Grid, grid_for, rows_of
from .image_chart import ImageChart
from .pixels import pixel_range
from .ranking import Ranking, ranking

WANTED_IMAGES = 12
MIN_WIDTH_FOR_DETAIL = 60
NUMBERS_MEASURED = 20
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
    n_images, selected = len(ranked.order), options.selected_image
    rank = 0 if selected is None else ranked.rank_of(selected) or 0
    has_detail = options.selects_image and not options.is_panel and width >= MIN_WIDTH_FOR_DETAIL
    detail_width = width_for_detail(pixels.shape, width, height) if has_detail else 0
    room = width - (detail_width + 3) * has_detail
    grid = _grid(context, ranked, room, height)
    page = grid.page(rank, n_images)

    chart = ImageChart(context.options.terminal, width, height)
    for at in page:
        is_chosen = at == rank and (has_detail or selected is not None)
        _draw_tile(chart, context, ranked, grid, at, is_chosen)
    if has_detail:
        cells = width - detail_width, 0, detail_width, height
        draw_detail(chart, context, ranked, int(ranked.order[rank]), cells)

    def item(at: int) -> Item:
        return (int(ranked.table_rows[ranked.order[at]]),)

    notes = chart.size_notes(pixels.shape, grid.size)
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
        mistakes = count(int(np.sum(ranked.evidence.predicted != ranked.data.y)), "mistake")
        wordings = [
            f"{name.title()} images {place}{sample}, {mistakes} first (✗ true→predicted)",
            f"{name.title()} {place}{sample}, {mistakes} first (✗ true→predicted)",
            f"{place}{sample}, {mistakes} (✗ true→predicted)",
            f"{mistakes}{sample} (✗ true→predicted)",
            f"{mistakes}{sample}",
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
    return next((title for title in titles if len(title) <= width - 4), titles[-1])


def _grid(context: ViewContext, ranked: Ranking, width: int, height: int) -> Grid:
    """Put a label in one row under its image, or if long in two; in a low pane, beside it."""
    text, data, shape = context.text_layout(0).text, ranked.data, pixel_range(context).shape
    if data.n_classes:
        longest = max(cell_len(text(name)) for name in data.target.categories)
        in_one_row, in_two = 2 * longest + len(text("✗ →")), longest + 2
    else:
        longest = max(len(number(value, 3)) for value in data.y[:NUMBERS_MEASURED])
        in_one_row, in_two = longest + len(text("→-0.12")), max(longest + 2, 7)
    in_two, wanted = min(in_two, MAX_LABEL_WIDTH), min(WANTED_IMAGES, len(data))
    label = (in_one_row, 1) if in_one_row <= 8 else (in_two, 2)
    grid = grid_for(shape, width, height, wanted, label)
    if grid.n_down > 1 or rows_of(grid.size) < 2:
        return grid
    beside = grid_for(shape, width, height, wanted, (grid.size[1] + 1 + in_two, 0))
    return beside if beside.size == grid.size and beside.capacity > grid.capacity else grid


def _draw_tile(
    chart: ImageChart, context: ViewContext, ranked: Ranking, grid: Grid, at: int, is_chosen: bool
) -> None:
    index, (left, top, width, _) = int(ranked.order[at]), grid.cells(at)
    ink = pixel_range(context).ink(ranked.data.X[index])
    chart.image(left, top, ink, grid.size, pixel_range(context).tone(ranked.is_mistake(index)))
    truth, style = ranked.text(ranked.data.y[index]), context.palette.muted
    lines = [truth]
    if ranked.evidence:
        predicted = ranked.text(ranked.evidence.predicted[index])
        if ranked.is_mistake(index):
            lines, style = [f"✗ {truth}", f"→{predicted}"], f"bold {context.palette.bad}".strip()
        else:
            lines = [f"✓ {truth}"] if ranked.data.n_classes else [truth, f"→{predicted}"]
    style = f"reverse {style}".strip() if is_chosen else style
    across, down = (0, rows_of(grid.size)) if grid.label_rows else (grid.size[1] + 1, 0)
    for row, line in enumerate(["".join(lines)] if grid.label_rows == 1 else lines):
        chart.text(left + across, top + down + row, line, style, width - across)

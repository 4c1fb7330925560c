"""The gallery's chosen image, large, with a bar for each class."""

from rich.cells import cell_len

from ..context import ViewContext
from .evidence import draw_bars
from .grid import rows_of, sizes
from .image_chart import ImageChart, Size
from .pixels import pixel_range
from .ranking import Ranking

MIN_WIDTH, MIN_BARS_WIDTH, MIN_BAR_ROWS = 28, 18, 2
ENLARGED_ROWS = 8  # a small image gets so many rows before every class gets a bar


def width_for_detail(shape: Size, width: int, height: int) -> int:
    """Return its share of a pane's width. In a low pane the bars go beside a large image."""
    if rows_of(shape) + MIN_BAR_ROWS < height:
        return max(MIN_WIDTH, width // 3)
    image_width = next(sizes(shape, width // 4, height - 1))[1]
    return max(MIN_WIDTH, image_width + 1 + MIN_BARS_WIDTH)


def draw_detail(
    chart: ImageChart,
    context: ViewContext,
    ranked: Ranking,
    index: int,
    cells: tuple[int, int, int, int],
) -> None:
    """Draw one of the ranked images in (left, top, width, height)."""
    (left, top, width, height), pixels, evidence = cells, pixel_range(context), ranked.evidence
    heading = f"Row {ranked.table_rows[index] + 1:,}: {ranked.text(ranked.data.y[index])}"
    if evidence:
        predicted = ranked.text(evidence.predicted[index])
        in_words = f"{heading}, predicted {predicted}"
        heading = in_words if cell_len(in_words) <= width else f"{heading}→{predicted}"
    chart.text(left, top, heading, "bold", width)

    top, height = top + 1, height - 1
    n_bars = ranked.data.n_classes if evidence and evidence.by_class is not None else 0
    spare = max(height - max(rows_of(pixels.shape), ENLARGED_ROWS), MIN_BAR_ROWS)
    size = next(sizes(pixels.shape, width, height - min(n_bars, spare)))
    bars = left, top + rows_of(size), width, height - rows_of(size)
    narrow = next(sizes(pixels.shape, width - MIN_BARS_WIDTH - 1, height))
    if narrow >= size and bars[3] < min(n_bars, 4):
        size, bars = narrow, (left + narrow[1] + 1, top, width - narrow[1] - 1, height)
    tone = pixels.tone(ranked.is_mistake(index))
    chart.image(left, top, pixels.ink(ranked.data.X[index]), size, tone)
    if evidence:
        names = ranked.data.target.categories
        draw_bars(chart, names, evidence, index, bars, int(ranked.data.y[index]))

"""A diagram that also holds units' maps, the rows on them, and edges."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import groupby

import numpy as np

from fitscope.solvers.common.data import Floats

from ...plots.content import Item, PaneContent
from ...plots.marks import Shade
from ...plots.palette import NEGATIVE, POSITIVE, Palette
from ..context import ViewContext
from ..model.diagram import Diagram
from .maps import Maps
from .placement import Place

STEPS = 5  # of shading, for each sign
VIVID, SOFT = 0.95, 0.36  # the strongest tint, without and with points on it
CELLS_PER_MARKER = 4  # with fewer for each row, the rows are dots


def has_shading(palette: Palette) -> bool:
    return palette.terminal.colours in ("truecolor", "256")


def neutral(palette: Palette) -> str:
    """Return the shade of zero: a grey, so that a flat map still shows."""
    return palette.tint(palette.muted, 0.16)


def grain_of(palette: Palette) -> int:
    """Return how many pixels high the smallest patch of a map is."""
    return 1 if has_shading(palette) and not palette.terminal.ascii else 2


class NetworkDiagram(Diagram):
    """Collects maps as one layer of shading, or as characters where there are few colours."""

    def __init__(self, context: ViewContext, width: int, height: int) -> None:
        super().__init__(context, width, height)
        self._levels = np.zeros((2 * max(height, 2), max(width, 2)), np.int64)

    def picture(self, place: Place, pixels: Floats, *, soft: bool = False) -> None:
        """Draw pixels that run from −1 to 1. A soft picture leaves points on it visible."""
        steps = np.round(np.clip(np.nan_to_num(pixels), -1, 1) * STEPS).astype(np.int64)
        if has_shading(self.palette):
            area = self._levels[place.top :, place.left :][: place.height, : place.width]
            first = 1 + soft * (2 * STEPS + 1)
            area[:] = (first + STEPS + steps)[: len(area), : area.shape[1]]
            return
        ramp = self.palette.symbol("---   ░░░▒▒", "---   ..:::") if soft else "==--- +++##"
        for row, line in zip(place.rows, steps[::2].tolist(), strict=False):
            if soft:  # labels would cover the points
                self._pattern(place.left, row, [ramp[STEPS + step] for step in line])
                continue
            column = place.left
            for is_positive, run in groupby(line, lambda step: step > 0):
                text = "".join(ramp[STEPS + step] for step in run)
                # Reversed, the characters make a block that no edge can be taken for.
                self.text(column, row, text, f"reverse {self.palette.colour(int(is_positive))}")
                column += len(text)

    def _pattern(self, left: int, row: int, characters: Sequence[str]) -> None:
        for character in sorted(set(characters) - {" "}):
            columns = left + np.flatnonzero(np.array(characters) == character)
            self._chart.points(columns, -row, character, self.palette.faint)

    def map_with_rows(self, place: Place, maps: Maps, layer: int, unit: int) -> None:
        """Draw a unit's map, and on it the training rows, if it has a place for them."""
        network = maps.network
        points = None if network.context.options.points == "hidden" else maps.points(layer, unit)
        self.picture(place, maps.of(layer, [unit], place.height, place.width)[0], soft=bool(points))
        if points:
            has_classes = bool(network.context.model.target.categories)
            classes = network.context.prepared.train.y[network.rows]
            self._rows_on(place, *points, classes if has_classes else None)

    def _rows_on(self, place: Place, across: Floats, up: Floats, classes: Floats | None) -> None:
        """Draw the data's rows at fractions of a map, each in its class's colour."""
        palette, is_inside = self.palette, (np.abs(across - 0.5) <= 0.5) & (np.abs(up - 0.5) <= 0.5)
        across, up = np.clip([across, up], 0.001, 0.999)  # a row on the border stays in the map
        x = place.left - 0.5 + across * place.width
        y = 0.5 - (place.top + (1 - up) * place.height) / 2
        codes = np.zeros(len(x), np.int64) if classes is None else classes.astype(np.int64)
        has_room = place.width * place.height / 2 >= CELLS_PER_MARKER * len(x)
        has_room |= palette.terminal.is_figure
        has_markers = (has_room and classes is not None) or not has_shading(palette)
        # In ASCII, dots that share a cell become slashes, which would be taken for lines.
        is_ascii = palette.terminal.ascii
        if (has_markers or is_ascii) and not palette.terminal.is_figure:
            is_inside &= self._chart.majority(x, y, codes)
        for code in np.unique(codes).tolist():
            own = is_inside & (codes == code)
            style = palette.strong if classes is None else palette.colour(code)
            marker = palette.marker(code) if has_markers else palette.small_marker(code) * is_ascii
            self._chart.points(x[own], y[own], marker, style)

    def segments(self, ends: Floats, style: str, thickness: int, *, dashed: bool) -> None:
        """Draw straight lines, each given by the column and row of its two ends."""
        self._chart.segments(ends[..., 0], -ends[..., 1], style, thickness, dashed=dashed)

    def render(
        self,
        title: str,
        caption: str = "",
        items: Sequence[Item] = (),
        moves: Mapping[str, Item] | None = None,
    ) -> PaneContent:
        if self._levels.any():
            self._chart.shade(self._levels, _shades(self.palette))
        return super().render(title, caption, items, moves)


@cache
def _shades(palette: Palette) -> tuple[Shade, ...]:
    """No shade, and then a vivid and a soft scale."""

    def shade(step: int, strongest: float) -> Shade:
        if not step:
            return Shade(neutral(palette))
        colour = palette.colour(POSITIVE if step > 0 else NEGATIVE)
        return Shade(palette.tint(colour, 0.1 + (strongest - 0.1) * abs(step) / STEPS))

    steps = range(-STEPS, STEPS + 1)
    return Shade(), *(shade(step, strongest) for strongest in (VIVID, SOFT) for step in steps)

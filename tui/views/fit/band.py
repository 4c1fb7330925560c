"""The pointwise confidence band around a linear model's curve."""

import numpy as np

from fitscope.solvers.linear.inference.table import LEVEL, Inference

from ...plots.marks import Shade
from ..inference import inference_of
from .curves import Curve, OverOneColumn

BAND_COLOUR = 2


def draw_band(form: OverOneColumn) -> None:
    """Draw the band's two edges, and shade it unless the classes' regions are shaded."""
    context, chart, palette = form.context, form.chart, form.context.palette
    inference = inference_of(context)
    assert isinstance(inference, Inference), "otherwise the overlay is not drawn"
    band = context.cached(
        "band", (inference, form.key), lambda: inference.band_of_encoded(form.rows())
    )
    shade = palette.region(BAND_COLOUR, 2)
    if isinstance(form, Curve) and not shade.texture:  # a pattern would pass for points
        heights = chart.grid(*chart.pixel_shape)[1][:, None]
        low, high = band.reshape(-1, 2, 2).mean(axis=1).T  # a cell has two columns of dots
        chart.shade(((low <= heights) & (heights <= high)).astype(np.int64), [Shade(), shade])
    style = palette.colour(BAND_COLOUR)
    for edge in band.T:
        chart.line(form.x, edge, style, dashed=not style, behind=True)
    chart.add_legend(palette.line_sample(dashed=not style), style, f"{LEVEL:.0%} band")

"""A generative model's class-conditional densities of one feature."""

from dataclasses import replace

import numpy as np

from fitscope.solvers.core.capabilities import Generative

from ...plots.axis import of_categories, spanning
from ...plots.content import PaneContent
from ..context import ViewContext
from ..formatting import class_label
from .paging import page_items

MAX_DENSITIES = 8
GROUP_WIDTH = 0.8  # of a category's width, which its bars share


def densities_pane(
    context: ViewContext, predictor: Generative, index: int, width: int, height: int
) -> PaneContent:
    """Draw p(x | class) of one feature for each class, with its prior."""
    preprocessor, palette = context.model.preprocessor, context.palette
    terms, codes = preprocessor.terms, context.model.trained_classes[:MAX_DENSITIES]
    term, cells = terms[index], context.run.problem.design[:, index]
    if term.categories:
        x = values = np.arange(len(term.categories), dtype=np.float64)
        axis = of_categories(term.name, term.categories)
        densities = predictor.density(index, values)
    else:
        extent = spanning("", cells, pad=0.15)
        values = np.linspace(extent.low, extent.high, max(width, 2))
        x = np.array([preprocessor.unscale(index, value) for value in values])
        axis = spanning(term.name, x)
        with np.errstate(all="ignore"):
            densities = predictor.density(index, values) * (values[-1] - values[0]) / (x[-1] - x[0])
    name = "probability" if term.categories else "density"
    target, priors = context.model.target, predictor.priors()
    labels = [f"{class_label(c, target)} {p:.0%}" for c, p in zip(codes, priors, strict=False)]
    headroom = 1 + 2 / max(height, 4) * bool(term.categories)  # for the markers above the bars
    up = spanning(name, headroom * densities[: len(codes)], [0])
    chart = context.chart(width, height, axis, up, labels)
    for position, (code, label) in enumerate(zip(codes.tolist(), labels, strict=True)):
        style, heights = palette.colour(code), densities[position]
        if term.categories:
            edges = x[:, None] + GROUP_WIDTH * (
                (position + np.array([0.1, 0.9])) / len(codes) - 0.5
            )
            chart.bars(edges, np.column_stack([0 * heights, heights]), style)
            tops = heights + (chart.y.high - chart.y.low) / (chart.rows - 1)
            chart.points(edges.mean(axis=1), tops, palette.marker(code), style, label)
        else:
            chart.line(x, heights, style)
            chart.points(x[heights.argmax()], heights.max(), palette.marker(code), style, label)
    caption = f"feature {index + 1:,} of {len(terms):,} · percentages are priors"
    if len(codes) < len(priors):
        caption += f" · {len(codes)} of {len(priors):,} classes"
    drawn = chart.render(f"Likelihood p({term.name} | class)", caption)
    return replace(drawn, region=None, items=page_items(len(terms)))

"""A generative model's class-conditional densities of one feature."""

import numpy as np

from fitscope.solvers.core.capabilities import Generative

from ...plots.axis import of_categories, spanning
from ...plots.chart import Chart
from ...plots.content import PaneContent
from ..context import ViewContext

MAX_DENSITIES = 8


def densities_pane(
    context: ViewContext, predictor: Generative, width: int, height: int
) -> PaneContent:
    """Draw p(x | class) of the selected feature for each class, with its prior."""
    preprocessor, palette = context.model.preprocessor, context.palette
    terms, codes = preprocessor.terms, context.model.trained_classes[:MAX_DENSITIES]
    index = min((*context.options.selected, 0)[0], len(terms) - 1)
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
    names, priors = context.model.target.categories, predictor.priors()
    labels = [f"{names[code]} {prior:.0%}" for code, prior in zip(codes, priors, strict=False)]
    chart = Chart(
        context.options.terminal, width, height, axis, spanning(name, densities, [0]), labels
    )
    for position, (code, label) in enumerate(zip(codes.tolist(), labels, strict=True)):
        style, heights = palette.colour(code), densities[position]
        if term.categories:
            shifted = x + 0.6 * ((position + 0.5) / len(codes) - 0.5)
            stems = np.column_stack([0 * heights, heights, np.nan * heights]).ravel()
            chart.line(np.repeat(shifted, 3), stems, style)
            chart.points(shifted, heights, palette.marker(code), style, label)
        else:
            chart.line(x, heights, style)
            chart.points(x[heights.argmax()], heights.max(), palette.marker(code), style, label)
    drawn = chart.render(f"Each class on feature {index + 1} of {len(terms):,}")
    return PaneContent(drawn.title, drawn.rows, items=tuple((i,) for i in range(len(terms))))

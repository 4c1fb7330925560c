"""A blank data set on which too little has been painted to fit a model."""

from fitscope.presets.data.loaded_data import LoadedData

from ..plots.axis import Axis
from ..plots.chart import Chart
from ..plots.content import PaneContent, TerminalStyle


def blank_pane(source: LoadedData, terminal: TerminalStyle, width: int, height: int) -> PaneContent:
    """Draw the points so far, on the axes that the fit will have."""
    data, (low, high) = source.data, source.limits or (0, 1)
    x, y = (Axis(low, high, column.name) for column in (*data.columns, data.target)[:2])
    names = [f"class {name}" for name in data.target.categories]
    chart = Chart(terminal, width, height, x, y)
    palette = chart.palette
    for code, name in enumerate(names):
        across, up = data.X[data.y == code].T
        chart.points(across, up, palette.marker(code), palette.colour(code), name)
    if not names:
        chart.points(data.X[:, 0], data.y, palette.marker(0), palette.colour(0))
    if not len(data):
        hint = "Click or drag here to paint points.", "Or move with the arrows, and press a."
        chart.text(x.value(0.5), y.value(0.55), hint, palette.muted, align="centre")
    return chart.render("Canvas")

"""Contexts for the panes to draw, and ways to read what they drew."""

from dataclasses import replace

from fitscope.presets.experiment import Experiment
from fitscope.presets.files import load_preset
from fitscope.presets.preparation import prepare
from fitscope.tui.plots.content import TerminalStyle
from fitscope.tui.views.context import ViewContext
from fitscope.tui.views.options import options_of
from fitscope.tui.views.panes import draw


def context_of(preset=None, values=(), *, steps=None, traces=(), **options):
    """Run an experiment for so many steps, or to its end, and return its context."""
    experiment = (load_preset(preset) if preset else Experiment()).with_values(dict(values))
    prepared = prepare(experiment)
    run = prepared.start()
    run.advance(steps)
    options = replace(options_of(prepared.view, TerminalStyle()), **options)
    return ViewContext(prepared, run, run.snapshot(), options, traces)


def pane_text(pane, *experiment, **options):
    return draw(pane, context_of(*experiment, **options), 90, 40).text()


def cells_of(content):
    """Return the character and the style at each (column, row)."""
    return {
        (column, row): cell
        for row, spans in enumerate(content.rows)
        for column, cell in enumerate((c, style) for text, style in spans for c in text)
    }


def places_of(content, wanted):
    """Return the values at each cell of the data area whose character and style are wanted."""
    region = content.region
    return [
        region.value_at(column, row)
        for (column, row), cell in cells_of(content).items()
        if column >= region.left and 0 <= row - region.top < region.height and wanted(*cell)
    ]


def cell_size(region):
    return (
        (region.x[1] - region.x[0]) / (region.width - 1),
        (region.y[1] - region.y[0]) / (region.height - 1),
    )


def is_dots(character):
    return "\u2800" < character <= "\u28ff"

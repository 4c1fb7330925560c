"""Scenes for the panes to draw."""

from fitscope.presets.experiment import Experiment
from fitscope.presets.files import load_preset
from fitscope.presets.preparation import prepare
from fitscope.tui.views.context import ViewContext
from fitscope.tui.views.options import ViewOptions


def scene_of(preset=None, values=(), *, steps=None, traces=(), **options):
    experiment = (load_preset(preset) if preset else Experiment()).with_values(dict(values))
    prepared = prepare(experiment)
    run = prepared.start()
    run.advance(steps)
    options = ViewOptions(**{"axes": prepared.view["axes"], **options})
    return ViewContext(prepared, run, run.snapshot(), options, traces)


def cells_of(picture):
    """The character and the style at each (column, row)."""
    return {
        (column, row): cell
        for row, spans in enumerate(picture.rows)
        for column, cell in enumerate((c, style) for text, style in spans for c in text)
    }


def places_of(picture, wanted):
    """The values at each cell of the data area whose character and style are wanted."""
    frame = picture.region
    return [
        frame.value_at(column, row)
        for (column, row), cell in cells_of(picture).items()
        if column >= frame.left and 0 <= row - frame.top < frame.height and wanted(*cell)
    ]


def cell_size(frame):
    return (
        (frame.x[1] - frame.x[0]) / (frame.width - 1),
        (frame.y[1] - frame.y[0]) / (frame.height - 1),
    )


def is_dots(character):
    return "\u2800" < character <= "\u28ff"

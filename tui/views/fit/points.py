"""Which of the data's rows are drawn, and their predictions."""

import numpy as np

from fitscope.presets.preparation import SETS
from fitscope.solvers.common.data import Ints
from fitscope.solvers.evaluation.splitting import split_rows

from ...plots.chart import Chart
from ..context import ViewContext
from ..formatting import class_label
from ..sampling import sample_rows
from .crowding import Mask
from .feature_slice import FeatureSlice

CELLS_PER_POINT = 3  # more would hide the model
MIN_SHOWN = 500
MAX_NAMED_CLASSES = 8


def shown_rows(context: ViewContext, cells: int) -> dict[str, Ints]:
    """Choose the rows to draw in so many cells, as positions in each set. Edits are all shown."""
    cells = 0 if context.options.is_attacking else cells

    def choose(name: str) -> Ints:
        rows, source = context.prepared.rows[name], context.prepared.source
        origins = rows if source.origins is None else source.origins[rows]
        # The sample is of the rows as loaded, so that an edit brings no other row into sight.
        loaded = _loaded_rows(context, name)
        fraction = max(MIN_SHOWN, cells // CELLS_PER_POINT) / len(source.unedited or source.data)
        sample = loaded[sample_rows(len(loaded), round(fraction * len(loaded)))]
        is_edited = np.logical_or(*edited_rows(context, rows))
        return np.flatnonzero(np.isin(origins, sample) | is_edited)

    names = "validation", "train"
    return context.cached("shown rows", cells, lambda: {name: choose(name) for name in names})


def _loaded_rows(context: ViewContext, name: str) -> Ints:
    """Return a set's rows as they were before any edit."""
    prepared = context.prepared
    if (unedited := prepared.source.unedited) is None:
        return prepared.rows[name]
    section, seed = prepared.data_section, prepared.experiment.seed
    fractions = section["validation"], section["test"]
    return split_rows(unedited, *fractions, seed, shuffle=section["shuffle"])[SETS.index(name)]


def named_classes(slice_: FeatureSlice) -> tuple[str, ...]:
    """Return the labels of the classes that the legend names."""
    target = slice_.data.target
    return tuple(class_label(c, target) for c in range(slice_.data.n_classes)[:MAX_NAMED_CLASSES])


def drawn_rows(chart: Chart, context: ViewContext) -> tuple[Ints, Mask]:
    """Return the rows of the data that a chart shows, training first, and which are held out."""
    shown, rows = shown_rows(context, chart.rows * chart.columns), context.prepared.rows
    both = np.concatenate([rows[name][shown[name]] for name in ("train", "validation")])
    return both, np.arange(len(both)) >= len(shown["train"])


def edited_rows(context: ViewContext, rows: Ints) -> tuple[Mask, Mask]:
    """Mask the added and the relabelled ones among these rows."""
    source = context.prepared.source
    if source.origins is None or source.unedited is None:
        return np.zeros(len(rows), bool), np.zeros(len(rows), bool)
    origins = source.origins[rows]
    return origins < 0, (origins >= 0) & (source.unedited.y[origins] != source.data.y[rows])

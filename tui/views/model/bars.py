"""Labelled bars, such as those of feature importances."""

from collections.abc import Sequence

import numpy as np
from rich.cells import cell_len, set_cell_size

from ...plots.content import Row
from ...plots.text_layout import TextLayout
from ..context import ViewContext

MAX_IMPORTANCES = 8


def importance_rows(context: ViewContext, layout: TextLayout) -> list[Row]:
    """Lay out the most important features, if the model has importances."""
    palette, importances = context.palette, context.model.importances
    if importances is None or len(importances) < 2 or not importances.any():
        return []
    order = [
        i for i in np.argsort(-importances, kind="stable")[:MAX_IMPORTANCES] if importances[i] > 0
    ]
    entries = [(context.model.terms[i], f"{importances[i]:.3f}", importances[i]) for i in order]
    return [(("Feature importance", palette.muted),), *bar_rows(layout, entries, palette.accent)]


def bar_rows(
    layout: TextLayout, entries: Sequence[tuple[str, str, float]], style: str
) -> list[Row]:
    """Lay out a name, a value and a bar for each (name, value as text, size)."""
    labels, bar_width = bar_labels(layout, [(name, value_text) for name, value_text, _ in entries])
    longest = max((size for _, _, size in entries), default=0) or 1
    return [
        ((label, ""), (layout.bar(size / longest, bar_width), style))
        for label, (_, _, size) in zip(labels, entries, strict=True)
    ]


def bar_labels(layout: TextLayout, entries: Sequence[tuple[str, str]]) -> tuple[list[str], int]:
    """Align names and values in columns, and return the width that is left for bars."""
    names = [layout.truncate(name, max(layout.width * 2 // 5, 4)) for name, _ in entries]
    left = max(map(cell_len, names), default=0)
    right = max((len(value_text) for _, value_text in entries), default=0)
    labels = [
        f"{set_cell_size(name, left)}  {value_text:>{right}} "
        for name, (_, value_text) in zip(names, entries, strict=True)
    ]
    return labels, min(max(layout.width - left - right - 3, 2), 48)

"""The poisoned and the trimmed rows, which poisoning and backdoors both mark."""

import numpy as np

from fitscope.solvers.common.data import Data, Ints

from ..fit.crowding import cells_at
from ..sampling import sample_rows
from .plot import AttackPlot

MIN_PILE, MAX_COUNTED = 3, 1000
PILE_GAP = 0.03  # of the plot's width, between a pile and its count
LABELS = "poisoned", "poisoned, trimmed", "clean, trimmed"


def unpoisoned(rows: Data, poisoned: Ints) -> Data:
    """Return the other rows; or all of them, if every one is poisoned."""
    others = np.delete(np.arange(len(rows)), poisoned)
    return rows.take(others) if len(others) else rows


def poison_labels(trimmed: Ints) -> tuple[str, ...]:
    return LABELS if len(trimmed) else LABELS[:1]


def mark_poison(plot: AttackPlot, rows: Data, poisoned: Ints, trimmed: Ints) -> str:
    """Mark a sample of the poisoned and the trimmed rows, and return a note if it is not all."""
    special = np.union1d(poisoned, trimmed)
    shown, symbol = plot.some(special), plot.palette.symbol
    is_poisoned, is_trimmed = np.isin(shown, poisoned), np.isin(shown, trimmed)
    kept, caught, lost = (
        rows.take(shown[chosen]) for chosen in (~is_trimmed, is_poisoned & is_trimmed, ~is_poisoned)
    )
    plot.mark(lost, None, symbol("ø", "/"), LABELS[2])
    plot.mark(caught, None, symbol("⊗", "@"), LABELS[1], bold=True)
    plot.mark(kept, None, symbol("×", "*"), LABELS[0], highlighted=True)
    _count_pile(plot, rows.take(poisoned[sample_rows(len(poisoned), MAX_COUNTED)]), len(poisoned))
    return f", {len(shown)} of {len(special):,} marked" * (len(shown) < len(special))


def _count_pile(plot: AttackPlot, sample: Data, n_poisoned: int) -> None:
    """Say how many rows one mark stands for, if much of the poison has gathered there."""
    chart, (x, y) = plot.chart, plot.places(sample)
    rows, columns, inside = cells_at(chart, x, y)
    cells = np.where(inside, 1 + rows * chart.columns + columns, 0)
    counts = np.bincount(cells, weights=inside, minlength=1)
    if counts.max() < max(MIN_PILE, len(sample) / 2):
        return
    index = int(np.argmax(cells == counts.argmax()))
    text = "≈" * (len(sample) < n_poisoned) + f"{counts.max() / len(sample) * n_poisoned:,.0f} rows"
    is_left = columns[index] < chart.columns / 2
    beside = chart.x.value(columns[index] / (chart.columns - 1) + PILE_GAP * (2 * is_left - 1))
    chart.text(beside, y[index], text, plot.palette.strong, align="left" if is_left else "right")


def trimming_note(poisoned: Ints, trimmed: Ints) -> str:
    n_caught = np.isin(poisoned, trimmed).sum()
    return f"{n_caught:,} of {len(poisoned):,} caught" * bool(len(trimmed) and len(poisoned))

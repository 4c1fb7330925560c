"""The poisoned and the trimmed rows, which poisoning and backdoors both mark."""

import numpy as np

from fitscope.solvers.common.data import Data, Ints

from .plane import Plane

LABELS = "poisoned", "poisoned, trimmed", "clean, trimmed"


def unpoisoned(rows: Data, poisoned: Ints) -> Data:
    """Return the other rows; or all of them, if every one is poisoned."""
    others = np.delete(np.arange(len(rows)), poisoned)
    return rows.take(others) if len(others) else rows


def poison_labels(trimmed: Ints) -> tuple[str, ...]:
    return LABELS if len(trimmed) else LABELS[:1]


def mark_poison(plane: Plane, rows: Data, poisoned: Ints, trimmed: Ints) -> str:
    """Mark a sample of the poisoned and the trimmed rows, and return a note if it is not all."""
    special = np.union1d(poisoned, trimmed)
    shown, symbol = plane.some(special), plane.palette.symbol
    is_poisoned, is_trimmed = np.isin(shown, poisoned), np.isin(shown, trimmed)
    kept, caught, lost = (
        rows.take(shown[chosen]) for chosen in (~is_trimmed, is_poisoned & is_trimmed, ~is_poisoned)
    )
    plane.mark(lost, None, symbol("ø", "/"), LABELS[2])
    plane.mark(caught, None, symbol("⊗", "@"), LABELS[1], bold=True)
    plane.mark(kept, None, symbol("×", "*"), LABELS[0], highlighted=True)
    return f", {len(shown)} of {len(special):,} marked" * (len(shown) < len(special))


def trimming_note(poisoned: Ints, trimmed: Ints) -> str:
    n_caught = np.isin(poisoned, trimmed).sum()
    return f"trimming removed {n_caught:,} of them" * bool(len(trimmed))

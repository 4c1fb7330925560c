"""Classes that are held out but have no training rows."""

from collections.abc import Sequence

import numpy as np

from ...common.data import Data
from ...common.formatting import count, name_list
from ...core.contract import Diagnosis


def untrained_classes(train: Data, held_out: Sequence[Data], *, shuffled: bool) -> Diagnosis | None:
    n_classes = train.n_classes
    if not (n_classes and held_out):
        return None
    n_train, *n_held_out = (
        np.bincount(rows.y.astype(np.int64), minlength=n_classes) for rows in (train, *held_out)
    )
    n_wrong = np.where(n_train == 0, np.sum(n_held_out, axis=0), 0)
    names = [train.target.categories[code] for code in np.flatnonzero(n_wrong)]
    if not names:
        return None
    subject = "class {} has" if len(names) == 1 else "classes {} have"
    cause = (
        f"The {subject.format(name_list(names))} no training rows, so "
        f"{count(int(n_wrong.sum()), 'held-out row')} cannot be predicted correctly."
    )
    if shuffled:
        return Diagnosis(f"{cause} Add training rows, or merge rare classes.")
    return Diagnosis(f"{cause} Set data.shuffle to true.", {"data.shuffle": True})

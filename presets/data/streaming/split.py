"""Which rows of a streamed file are held out, and which training rows are kept as a sample."""

from typing import NamedTuple

import numpy as np

from fitscope.solvers.common.data import Ints
from fitscope.solvers.common.parameters import Section
from fitscope.solvers.evaluation.splitting import held_out_sizes

SET_CELLS = 1_000_000
MIN_SET_ROWS, MAX_SET_ROWS = 2000, 50_000


class KeptRows(NamedTuple):
    """The rows that stay in memory, by their number in the file. Every row not held out trains."""

    sample: Ints
    validation: Ints
    test: Ints
    is_capped: bool
    """Fewer rows are held out than the fractions ask for."""


def choose_rows(n_rows: int, n_terms: int, section: Section, seed: int) -> KeptRows:
    most = min(max(SET_CELLS // n_terms, MIN_SET_ROWS), MAX_SET_ROWS)
    asked = held_out_sizes(n_rows, section["validation"], section["test"])
    n_test = min(asked[1], most, n_rows)
    n_validation = min(asked[0], most, n_rows - n_test)
    n_train = n_rows - n_validation - n_test
    n_sample, random = min(n_train, most), np.random.default_rng([seed, 1])
    if section["shuffle"]:
        rows = random.choice(n_rows, n_sample + n_validation + n_test, replace=False, shuffle=False)
        random.shuffle(rows)
    else:
        sample = random.choice(n_train, n_sample, replace=False, shuffle=False)
        rows = np.append(sample, np.arange(n_train, n_rows))
    sample, validation, test = map(np.sort, np.split(rows, [n_sample, n_sample + n_validation]))
    return KeptRows(sample, validation, test, max(asked) > most)

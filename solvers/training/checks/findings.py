"""All the checks of a run's rows, made when their result is first needed."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ...common.data import Data, Floats
from ...core.contract import Diagnosis
from ...core.settings import Settings
from ...preprocessing.preprocessor import Preprocessor
from ...runtime.threads import balanced_block, over_rows
from .classes import untrained_classes
from .collinearity import DEPENDENT, collinear_terms
from .extremes import extreme_cell
from .leaks import leaking_columns, sampled_leak_check
from .repeats import can_memorise, repeated_rows

MAX_COPIED_CELLS, MAX_COPIED_ROWS = 2**20, 1000
"""A table within either limit is copied. For a wide one, that is quicker than the leak check."""
_RIDGE_CLAUSE = re.compile(r"[.;] [^.;]*\bridge\b.*", re.IGNORECASE)


@dataclass(frozen=True)
class Findings:
    leak: Diagnosis | None = None
    untrained: Diagnosis | None = None
    repeats: str | None = None
    collinear: str | None = None
    extreme: str | None = None
    image: bool = False
    """The features are pixels, of which some are always constant or collinear."""

    @property
    def warnings(self) -> list[str]:
        messages = (found.message for found in (self.untrained, self.leak) if found)
        return [*messages, *filter(None, (self.extreme, self.repeats, self.collinear))]

    def beyond(self, solver_warnings: Sequence[str]) -> list[str]:
        """The solver's warnings, without those that these findings replace."""
        is_covered = self.collinear or self.image
        kept = (text for text in solver_warnings if not (is_covered and DEPENDENT in text))
        return [self.without_ridge_advice(text) for text in kept]

    def without_ridge_advice(self, text: str) -> str:
        """Ridge gives separated classes finite weights, but it would only hide a leak."""
        return _RIDGE_CLAUSE.sub(".", text) if self.leak and is_about_separation(text) else text


def is_about_separation(text: str) -> bool:
    return " are separable" in text


class DataChecks:
    """Holds the rows until `findings` is read, since checking takes as long as a small fit.

    Args:
        held_out: The validation and test sets.
        shuffled: Whether the rows were shuffled before they were split.
        generated: The rows come from a formula, which has no leak however well it can be learned.
        image: The features are pixels, so collinear terms are no fault.
    """

    def __init__(
        self,
        settings: Settings,
        preprocessor: Preprocessor,
        train: Data,
        held_out: Sequence[Data] = (),
        *,
        shuffled: bool = True,
        generated: bool = False,
        image: bool = False,
    ) -> None:
        self._settings, self._preprocessor = settings, preprocessor
        self._sets = [train, *held_out]
        self._leak_check: Callable[[], Diagnosis | None] | None = None
        self._shuffled, self._generated, self._image = shuffled, generated, image

    @cached_property
    def findings(self) -> Findings:
        findings, leak = self._findings_but_leak, None
        if not self._generated:
            leak = self._leak_check() if self._leak_check else leaking_columns(self._sets[0])
        self._sets, self._leak_check = [], None
        return replace(findings, leak=leak)

    @cached_property
    def _findings_but_leak(self) -> Findings:
        settings, (train, *held_out) = self._settings, self._sets
        memorises = can_memorise(settings, train)
        repeats = (repeated_rows(train, rows, memorises=memorises) for rows in held_out)
        return Findings(
            None,
            untrained_classes(train, held_out, shuffled=self._shuffled),
            next(filter(None, repeats), None),
            None if self._image else collinear_terms(settings, self._preprocessor, train),
            None if self._generated else extreme_cell(train, image=self._image),
            self._image,
        )

    def reworded(self, message: str) -> str:
        """A run's last message, less the ridge advice if a leak is what separates the classes."""
        return (
            self.findings.without_ridge_advice(message) if is_about_separation(message) else message
        )

    def release_arrays(self) -> Floats | None:
        """Stop using the caller's arrays, which may change: copy a little, and check the rest.

        Return the copy of the training rows, if one was made.
        """
        if not self._sets:
            return None
        train = self._sets[0]
        if sum(map(len, self._sets)) <= max(MAX_COPIED_ROWS, MAX_COPIED_CELLS / train.X.shape[1]):
            self._sets = [replace(rows, X=_copy(rows.X), y=rows.y.copy()) for rows in self._sets]
            return self._sets[0].X
        if train.n_classes:
            _ = self._findings_but_leak
            self._sets, self._leak_check = [], sampled_leak_check(train)
        else:
            _ = self.findings
        return None

    def __getstate__(self) -> dict[str, Any]:
        """A pickled model holds the findings, and none of the rows."""
        return {"findings": self.findings}


def _copy(X: Floats) -> Floats:
    """The threads share a large copy, most of whose time goes on first touching its memory."""
    if X.size <= MAX_COPIED_CELLS:
        return X.copy()
    copy, block = np.empty(X.shape), balanced_block(len(X), 1 + MAX_COPIED_CELLS // X.shape[1])
    over_rows(lambda start, stop: np.copyto(copy[start:stop], X[start:stop]), len(X), block)
    return copy

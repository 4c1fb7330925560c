"""The arrays of a saved predictor. Kernels check no bounds, so each array is checked here."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..common.data import Column, Floats, Ints
from ..common.errors import InputError

Shape = tuple[int | None, ...]
"""None allows any length."""


@dataclass(frozen=True)
class ArrayReader:
    """The arrays of a saved predictor, which a model's `restore` reads and checks through this.

    Each method raises `InputError` for an array that is missing or is not what was asked for.

    Attributes:
        terms: The design's columns.
        n_classes: How many classes the predictor was trained on; 0 for regression.

    Example:
        >>> ArrayReader({"theta": np.zeros(2)}, (), 0).floats("theta", (2,))
        array([0., 0.])
    """

    arrays: Mapping[str, NDArray[Any]]
    terms: tuple[Column, ...]
    n_classes: int
    prefix: str = ""

    @property
    def classes(self) -> int:
        """The released name of `n_classes`."""
        return self.n_classes

    def __contains__(self, name: str) -> bool:
        return self.prefix + name in self.arrays

    def within(self, prefix: str) -> Self:
        """The arrays whose names start with a prefix, such as an ensemble member's."""
        return replace(self, prefix=self.prefix + prefix)

    def floats(self, name: str, shape: Shape, *, finite: bool = True) -> Floats:
        array = self._array(name, shape, "f").astype(np.float64, order="C")
        self.require(not finite or np.isfinite(array).all(), f"{name} is not finite")
        return array

    def ints(self, name: str, shape: Shape, low: int, high: int) -> Ints:
        """Whole numbers from `low` up to, but not including, `high`."""
        array = self._array(name, shape, "i").astype(np.int64, order="C")
        self.require(((low <= array) & (array < high)).all(), f"{name} is out of range")
        return array

    def require(self, holds: bool | np.bool_, fault: str) -> None:
        if not holds:
            raise InputError(f"The model file is damaged: {fault}. Train and save the model again.")

    def _array(self, name: str, shape: Shape, kind: str) -> NDArray[Any]:
        self.require(name in self, f"{name} is missing")
        array = self.arrays[self.prefix + name]
        fits = array.ndim == len(shape) and all(
            wanted in (None, length) for wanted, length in zip(shape, array.shape, strict=True)
        )
        self.require(fits and array.dtype.kind == kind, f"{name} has the wrong shape or type")
        return array

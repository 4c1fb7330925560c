"""Rebuild a saved linear model, checking each array."""

import numpy as np

from ..common.data import Floats
from ..core.array_reader import ArrayReader
from ..core.capabilities import Weights
from ..core.settings import Settings
from .centred_powers import CentredPowers
from .config import LinearConfig
from .predictor import CentredPolynomial, LinearPredictor


def restore(
    kind: type[LinearPredictor], reader: ArrayReader, settings: Settings
) -> LinearPredictor:
    n_outputs = reader.n_classes if reader.n_classes > 2 else 1

    def read(prefix: str) -> tuple[Floats, Floats]:
        return (
            reader.floats(prefix + "intercepts", (n_outputs,)),
            reader.floats(prefix + "coefficients", (n_outputs, len(reader.terms))),
        )

    unscaled = Weights(*read("own_")) if "own_intercepts" in reader else None
    centred = None
    if "centres" in reader:
        centred = CentredPolynomial(_powers(reader, settings), Weights(*read("centred_")))
    return kind(*read(""), unscaled, centred)


def _powers(reader: ArrayReader, settings: Settings) -> CentredPowers:
    n_terms, centres = len(reader.terms), reader.floats("centres", (None,))
    units = reader.floats("units", centres.shape)
    parents = reader.ints("parents", (n_terms,), 0, n_terms)
    lasts = reader.ints("lasts", (n_terms,), 0, len(centres))
    reader.require(
        len(centres) <= n_terms and (units > 0).all(), "centres or units is out of range"
    )
    reader.require((parents <= np.arange(n_terms)).all(), "parents is out of order")
    through_origin = not LinearConfig.read(settings.model).intercept
    if "through_origin" in reader:
        through_origin = bool(reader.ints("through_origin", (1,), 0, 2)[0])
    return CentredPowers(centres, units, parents, lasts, through_origin)

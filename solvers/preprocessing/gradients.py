"""The chain rule through preprocessing: from a gradient by the design to one by the columns."""

import numpy as np

from ..common.data import Floats
from .preprocessor import Preprocessor


def base_gradient(preprocessor: Preprocessor, base: Floats, by_design: Floats) -> Floats:
    """Take each row's gradient back through the scaling and the polynomial terms."""
    by_term = by_design if preprocessor.scale is None else by_design / preprocessor.scale
    if preprocessor.degree == 1:
        return by_term
    # `expand` makes each term from a lower one times a column, so this retraces it from the end.
    terms, by_term, n_base = preprocessor.expand(base).T, by_term.T.copy(), base.shape[1]
    position = {factors: i for i, factors in enumerate(preprocessor.factors)}
    for i in range(len(terms) - 1, n_base - 1, -1):
        factors = preprocessor.factors[i]
        lower, column = position[factors[:-1]], factors[-1]
        by_term[lower] += by_term[i] * terms[column]
        by_term[column] += by_term[i] * terms[lower]
    return by_term[:n_base].T


def column_gradient(preprocessor: Preprocessor, base: Floats, by_design: Floats) -> Floats:
    """The gradient by the raw columns, in the data's own units. It is 0 for categories."""
    by_base = base_gradient(preprocessor, base, by_design)
    if not preprocessor.seen:
        return by_base
    columns = np.array([column for column, _ in preprocessor.sources])
    is_numeric = ~np.isin(columns, list(preprocessor.seen))
    gradient = np.zeros((len(base), len(preprocessor.columns)))
    gradient[:, columns[is_numeric]] = by_base[:, is_numeric]
    return gradient

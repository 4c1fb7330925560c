"""Collinear terms, by their variance inflation factors: VIF = 1 / (1 − R² on the other terms).

They come from the correlations of the columns before expansion, so they depend on no unit or
offset, and the powers that `features.degree` adds are not judged.
"""

from typing import NamedTuple

import numpy as np

from ...common.data import Data, Floats, Ints
from ...common.formatting import count, name_list
from ...core.settings import Settings
from ...preprocessing.preprocessor import Preprocessor
from .rows import random_rows

PAIR_VIF, GROUP_VIF, EXACT_VIF = 1e3, 1e4, 1e12
"""The limits are high because ordinary tables reach far: breast cancer has a group at 3,800."""
MAX_TERMS = 400
MIN_SAMPLE_ROWS, SPARE_ROWS = 400, 3
MAX_CELLS = 2_000_000
MAX_GROUPS = 3
DEPENDENT = "linearly dependent"


class _Group(NamedTuple):
    terms: list[int]
    """The last is a linear function of the others."""
    is_exact: bool


def is_linear(settings: Settings) -> bool:
    return settings.model_spec.penalised and not settings.loss_properties.singular


def has_free_weights(settings: Settings) -> bool:
    """Whether the model has a weight for each term, and no penalty that makes them unique."""
    strength = settings.regularizer.get("epsilon" if settings.is_adversarial else "alpha")
    return is_linear(settings) and not strength


@np.errstate(all="ignore")
def collinear_terms(settings: Settings, preprocessor: Preprocessor, train: Data) -> str | None:
    """A warning that names the collinear terms of a model with unpenalised weights."""
    if not has_free_weights(settings):
        return None
    terms = _terms_to_check(preprocessor)
    if len(terms) < 2:
        return None
    names = [preprocessor.columns[preprocessor.sources[term][0]].name for term in terms]
    # A sample has every dependence of the whole, and may have more among rare categories.
    few, many = max(MIN_SAMPLE_ROWS, 3 * len(terms)), MAX_CELLS // len(preprocessor.sources)
    for size in (few, many) if few < min(len(train), many) else (few,):
        cells = preprocessor.base(train.X[random_rows(len(train), size)])[:, terms]
        clauses = [
            f"{name_list(columns)} are {'' if group.is_exact else 'almost '}{DEPENDENT}"
            for group in _collinear_groups(cells)
            # A column's own 0/1 terms nearly add up to 1 if its first category is rare.
            if len(columns := list(dict.fromkeys(names[term] for term in group.terms))) > 1
        ]
        if not clauses:
            return None
    return _message(list(dict.fromkeys(clauses)))


def _terms_to_check(preprocessor: Preprocessor) -> Ints:
    """Numbers first. Each category column loses a term if its 0/1 terms add up to 1.

    Words are left out: some always come together, and none can be left out by itself.
    """
    by_column: dict[int, list[int]] = {}
    for term, (column, _) in enumerate(preprocessor.sources):
        if preprocessor.columns[column].unit != "words":
            by_column.setdefault(column, []).append(term)
    seen = preprocessor.seen
    kept = [
        terms[1:] if column in seen and len(terms) == len(seen[column]) else terms
        for column, terms in by_column.items()
    ]
    return np.array([term for terms in sorted(kept, key=len) for term in terms][:MAX_TERMS], int)


def _collinear_groups(cells: Floats) -> list[_Group]:
    low, high = cells.min(axis=0), cells.max(axis=0)
    varying = np.flatnonzero((low < high) & np.isfinite(high - low))
    if len(varying) < 2:
        return []
    unit = (cells[:, varying] - low[varying]) / (high - low)[varying]
    correlations = np.corrcoef(unit, rowvar=False)
    regularised = correlations + np.eye(len(varying)) / EXACT_VIF
    if np.abs(np.linalg.inv(regularised).diagonal()).max() < PAIR_VIF:
        return []
    groups = [
        _Group(varying[group.terms].tolist(), group.is_exact)
        for group in _sweep(correlations, len(cells))
    ]
    return [group for group in groups if group.is_exact or not _are_powers(cells[:, group.terms])]


def _sweep(correlations: Floats, n_samples: int) -> list[_Group]:
    """Regress each term on the independent ones before it, by the sweep operator.

    For the swept terms S, the matrix holds −(R_SS)⁻¹ in their block, and in the column of any other
    term its coefficients on them, with its residual variance on the diagonal.
    """
    matrix, swept, groups = correlations.copy(), list[int](), []
    for term in range(len(matrix)):
        if (freedom := n_samples - 1 - len(swept)) < SPARE_ROWS:
            break  # so few rows make any further term dependent
        residual, coefficients = max(matrix[term, term], 1 / EXACT_VIF), matrix[swept, term]
        # A term belongs to the group if the residual would be at least twice as large without it.
        needed = coefficients**2 / -matrix.diagonal()[swept] > residual * (1 + 20 / freedom)
        members = np.array(swept, int)[needed].tolist()
        inflation = np.max(coefficients[needed] ** 2, initial=1) / residual * freedom / n_samples
        pairs = correlations[swept, term] ** 2 > 1 - 1 / PAIR_VIF
        is_exact = residual <= 1 / EXACT_VIF
        if members and (is_exact or (inflation > GROUP_VIF and freedom > 2 * SPARE_ROWS)):
            groups.append(_Group([*members, term], is_exact))
        elif pairs.any() and n_samples > 2 * SPARE_ROWS:
            groups.append(_Group([swept[pairs.argmax()], term], False))
        elif not is_exact:
            pivot = matrix[term] / residual
            matrix -= np.outer(matrix[term], pivot)
            matrix[term], matrix[:, term], matrix[term, term] = pivot, pivot, -1 / residual
            swept.append(term)
    return groups


def _are_powers(cells: Floats) -> bool:
    """Whether the columns are whole powers of one of them, like those of `features.degree`."""
    sizes = np.log(np.abs(cells).max(axis=0))
    root = np.abs(sizes).argmin()
    powers = np.round(sizes / sizes[root])
    return len(set(powers)) == len(powers) and np.allclose(
        cells, cells[:, [root]] ** powers, 1e-9, 0
    )


def _message(distinct: list[str]) -> str:
    clauses = distinct[:MAX_GROUPS]
    if more := len(distinct) - len(clauses):
        clauses.append(f"and so on for {count(more, 'more group')}")
    return (
        f"Collinear terms: {'; '.join(clauses)}. Their separate weights mean nothing. "
        f"Leave one{' of each group' if len(distinct) > 1 else ''} out, or add ridge."
    )

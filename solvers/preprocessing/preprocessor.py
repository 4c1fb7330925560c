"""Fill, encode, expand and scale, with every figure learned from the training rows alone."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations_with_replacement

import numpy as np

from ..common.config import Config, declare
from ..common.data import Column, Data, Floats, Ints, kernel_ready
from ..common.errors import InputError
from ..common.formatting import superscript
from ..common.parameters import Parameter
from .categories import (
    Encoding,
    category_name,
    category_positions,
    count_unseen,
    learn_categories,
    with_reference,
)
from .imputation import column_means, is_surely_finite
from .scaling import learn_scaling, shared_scaling

MAX_TERMS = 20_000
MAX_CELLS = 250_000_000


@dataclass(frozen=True)
class FeatureConfig(Config):
    degree: int = declare(
        Parameter(
            "degree",
            "int",
            1,
            "The highest power: 2 adds x², and the products of numeric columns.",
            low=1,
            high=1000,
            usual=(1, 15),
        )
    )
    scale: str = declare(
        Parameter(
            "scale",
            "choice",
            "none",
            "Rescale each term to mean 0 and deviation 1, or to 0–1; or all by one shared range.",
            words=("none", "standard", "minmax", "shared"),
        )
    )


FEATURES = FeatureConfig.parameters()


@dataclass(frozen=True, eq=False)
class Preprocessor:
    """Raw columns → `base` (filled, encoded) → terms (expanded) → design (scaled)."""

    columns: tuple[Column, ...]
    encoding: Encoding
    degree: int
    fill: Floats
    """The replacement for a missing value: the column's mean, or its most frequent category."""
    seen: dict[int, Ints]
    """For each category column, the codes that training saw. Any other becomes `fill`.

    They include `missing_code` where missing values are a category.
    """
    shift: Floats | None = None
    scale: Floats | None = None
    """design = (term − shift) / scale. Both are None when nothing is scaled."""

    @cached_property
    def references(self) -> frozenset[int]:
        """The category columns whose first category has no 0/1 column."""
        return with_reference(self.encoding, self.seen)

    @cached_property
    def sources(self) -> tuple[tuple[int, int | None], ...]:
        """For each base column: its raw column and, for a 0/1 column, the code that it marks."""
        sources: list[tuple[int, int | None]] = []
        for column in range(len(self.columns)):
            if column not in self.seen or self.encoding == "codes":
                sources.append((column, None))
                continue
            codes = self.seen[column].tolist()
            sources += [(column, code) for code in codes[column in self.references :]]
        return tuple(sources)

    @cached_property
    def complete_groups(self) -> tuple[list[int], ...]:
        """For each column with a 0/1 term for every category, those terms. They add up to 1."""
        groups: dict[int, list[int]] = {}
        for term, (column, code) in enumerate(self.sources):
            if code is not None and column not in self.references:
                groups.setdefault(column, []).append(term)
        return tuple(groups.values())

    @cached_property
    def factors(self) -> tuple[tuple[int, ...], ...]:
        """For each term, the base columns whose product it is: (0, 0, 1) is x₀²·x₁."""
        numeric = [i for i, (column, _) in enumerate(self.sources) if column not in self.seen]
        factors: list[tuple[int, ...]] = [(i,) for i in range(len(self.sources))]
        for degree in range(2, self.degree + 1):
            factors += combinations_with_replacement(numeric, degree)
        return tuple(factors)

    @cached_property
    def terms(self) -> tuple[Column, ...]:
        if self.degree == 1 and not any(column.categories for column in self.columns):
            return self.columns
        terms = [self._base_column(column, code) for column, code in self.sources]
        for factors in self.factors[len(terms) :]:
            powers = Counter(factors).items()
            parts = (terms[i].name + (superscript(n) if n > 1 else "") for i, n in powers)
            terms.append(Column("·".join(parts)))
        return tuple(terms)

    def _base_column(self, index: int, code: int | None) -> Column:
        column = self.columns[index]
        if code is not None:
            return Column(f"{column.name}={category_name(column, code)}")
        names = tuple(category_name(column, c) for c in self.seen.get(index, ()))
        return replace(column, categories=names)

    def encodes_as(self, encoding: Encoding) -> bool:
        """Whether that encoding gives the same design. Without categories, every one does."""
        return encoding == self.encoding or not self.seen

    def design(self, X: Floats, *, is_complete: bool = False) -> Floats:
        return self.rescale(self.expand(self.base(X, is_complete=is_complete)))

    def base(self, X: Floats, *, is_complete: bool = False) -> Floats:
        """`is_complete` promises that no cell is missing and no category is unseen."""
        if is_complete and self._keeps_codes:
            return kernel_ready(X)
        filled = X if is_complete or is_surely_finite(X) else np.where(np.isnan(X), self.fill, X)
        if not self.seen:
            return kernel_ready(filled)
        base, term = np.zeros((len(X), len(self.sources))), 0
        for index, column in enumerate(self.columns):
            if (codes := self.seen.get(index)) is None:
                base[:, term] = filled[:, index]
                term += 1
                continue
            positions = category_positions(X[:, index], column, codes, int(self.fill[index]))
            if self.encoding == "codes":
                base[:, term] = positions
                term += 1
            else:
                first = int(index in self.references)
                rows = np.flatnonzero(positions >= first)
                base[rows, term + positions[rows] - first] = 1
                term += len(codes) - first
        return base

    @cached_property
    def _keeps_codes(self) -> bool:
        """Whether each category that training saw has the same code in `base` as in the rows."""
        has_no_gap = (codes[-1] == len(codes) - 1 for codes in self.seen.values())
        return self.encodes_as("codes") and all(has_no_gap)

    def expand(self, base: Floats) -> Floats:
        if self.degree == 1:
            return base
        terms = np.empty((len(self.factors), len(base)))
        terms[: base.shape[1]] = base.T
        position = {factors: i for i, factors in enumerate(self.factors)}
        with np.errstate(over="ignore", invalid="ignore"):
            for i, factors in enumerate(self.factors[base.shape[1] :], base.shape[1]):
                terms[i] = terms[position[factors[:-1]]] * terms[factors[-1]]
        return kernel_ready(terms.T)

    def rescale(self, terms: Floats) -> Floats:
        if self.shift is None or self.scale is None:
            return terms
        with np.errstate(over="ignore", invalid="ignore"):
            design = terms - self.shift
            design /= self.scale
        return design

    def unscale(self, term: int, value: float) -> float:
        """A value of one design column, such as a tree's threshold, in the data's own units."""
        if self.shift is None or self.scale is None:
            return value
        return float(value * self.scale[term] + self.shift[term])

    def unseen(self, X: Floats) -> list[str]:
        """A warning for each column that holds a category that training never saw."""
        return self.unseen_warnings(self.count_unseen(X), len(X))

    def count_unseen(self, X: Floats) -> dict[int, int]:
        """For each category column, how many of these rows have a category that is not `seen`."""
        return {i: count_unseen(X[:, i], self.columns[i], codes) for i, codes in self.seen.items()}

    def unseen_warnings(self, counts: Mapping[int, int], n_rows: int) -> list[str]:
        return [
            f"{self.columns[index].name} has a category that training never saw, in {n_unseen:,} "
            f"of {n_rows:,} rows; it is replaced by the most frequent, "
            f"{self.columns[index].categories[int(self.fill[index])]}."
            for index, n_unseen in counts.items()
            if n_unseen
        ]


def learn_preprocessing(
    data: Data, features: FeatureConfig, encoding: Encoding, *, centre: bool = True
) -> tuple[Preprocessor, Floats, Floats]:
    """The preprocessor of these rows, with their base and their design.

    A model with no intercept asks for `centre=False`: a shift would give it one.
    """
    fill, complete = column_means(data)
    seen = {}
    for index, column in enumerate(data.columns):
        if column.categories:
            seen[index], fill[index] = learn_categories(data, index)

    preprocessor = Preprocessor(data.columns, encoding, features.degree, fill, seen)
    if seen or preprocessor.degree > 1:
        _refuse_if_too_large(preprocessor, len(data))
    base = preprocessor.base(data.X, is_complete=complete)
    terms = preprocessor.expand(base)
    if terms is not base and not np.isfinite(terms).all():
        raise InputError(
            f"Powers up to degree {preprocessor.degree} overflow on this data. "
            "Lower features.degree."
        )
    if features.scale == "none":
        return preprocessor, base, terms

    # Scaling would magnify a rare category or word.
    unscaled = [
        term
        for term, (column, _) in enumerate(preprocessor.sources)
        if column in seen or data.columns[column].unit == "words"
    ]
    if features.scale == "shared":
        shift, scale = shared_scaling(terms, unscaled)
    else:
        shift, scale = learn_scaling(terms, features.scale, data.sample_weight)
    shift[unscaled], scale[unscaled] = 0.0, 1.0
    preprocessor = replace(preprocessor, shift=shift * centre, scale=scale)
    design = preprocessor.rescale(terms)
    if not (np.isfinite(scale).all() and np.isfinite([design.min(), design.max()]).all()):
        raise InputError("The values span too wide a range to scale. Give them in larger units.")
    return preprocessor, base, design


def _refuse_if_too_large(preprocessor: Preprocessor, n_samples: int) -> None:
    numeric, degree = len(preprocessor.columns) - len(preprocessor.seen), preprocessor.degree
    n_terms = math.comb(numeric + degree, degree) - 1 + len(preprocessor.sources) - numeric
    if n_terms > MAX_TERMS or n_terms * n_samples > MAX_CELLS:
        size = f"{n_terms:,}" if n_terms < 10**12 else "over a trillion"
        raise InputError(
            f"Degree {degree} on {len(preprocessor.columns):,} columns makes {size} terms for "
            f"{n_samples:,} rows; the limit is {MAX_TERMS:,} terms and {MAX_CELLS:,} cells. "
            "Lower features.degree, or leave out columns with many categories."
        )

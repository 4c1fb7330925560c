"""Divide an epoch into chunks, and give each chunk the objective that the whole file has."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...common.data import Floats, Ints
from ...common.errors import InputError
from ...core.contract import Problem
from ...core.settings import Settings
from ..objective import EmpiricalRisk
from ..plugin_objective import objective_of
from .rows import RowStream

CHUNK_CELLS = 500_000
MIN_CHUNK_ROWS, MAX_CHUNK_ROWS = 256, 50_000
MAX_STRATA = 256
CHECKED_ROWS = 4


@dataclass(frozen=True)
class ChunkPlan:
    """The rows of each chunk. An epoch holds every row once, in chunks within a row of equal."""

    n_rows: int
    n_chunks: int

    @property
    def chunk_rows(self) -> int:
        """The rows of the largest chunk."""
        return math.ceil(self.n_rows / self.n_chunks)

    def in_order(self) -> Iterator[list[range]]:
        return ([self._part(0, chunk)] for chunk in range(self.n_chunks))

    def shuffled(self, random: np.random.Generator) -> Iterator[list[range]]:
        """Take a random block from each of many equal strata, so that a sorted file is mixed."""
        n_chunks, size = self.n_chunks, self.n_rows // self.n_chunks
        block = math.ceil(size / MAX_STRATA)
        n_strata = size // block
        strata, offsets = n_chunks * np.arange(n_strata), random.integers(n_chunks, size=n_strata)
        for chunk in random.permutation(n_chunks).tolist():
            starts = block * (strata + (offsets + chunk) % n_chunks)
            blocks = [range(start, start + block) for start in starts.tolist()]
            yield [*blocks, self._part(n_strata * n_chunks * block, chunk)]

    def _part(self, first: int, chunk: int) -> range:
        """A chunk's equal part of the rows from `first` on."""
        n_rows, n_chunks = self.n_rows - first, self.n_chunks
        return range(first + n_rows * chunk // n_chunks, first + n_rows * (chunk + 1) // n_chunks)


def plan_chunks(n_rows: int, width: int, batch_size: int) -> ChunkPlan:
    most = max(min(CHUNK_CELLS // width, MAX_CHUNK_ROWS), MIN_CHUNK_ROWS, 2 * batch_size)
    return ChunkPlan(n_rows, math.ceil(n_rows / most))


@dataclass(frozen=True, eq=False)
class Chunk(Problem):
    """Some of the training rows, whose weights are relative to those of all of them."""

    mean_weight: float = 1.0
    sample: Problem | None = None

    @property
    def relative_weight(self) -> Floats | None:
        return None if self.row_weights is None else self.row_weights / self.mean_weight


def stand_in(problem: Problem) -> Problem:
    """The rows from which an objective takes its units, so that every chunk has the same."""
    return problem.sample if isinstance(problem, Chunk) and problem.sample else problem


class ChunkObjectives:
    """Makes the objectives whose mean over an epoch is the objective of every row."""

    def __init__(
        self, stream: RowStream, sample: Problem, trained: Ints, settings: Settings
    ) -> None:
        """`trained` holds the codes of the classes that have rows."""
        self._stream, self._trained, self._settings = stream, trained, settings
        self._total_weight = total = stream.statistics.total_weight
        self._class_weights = None
        if settings.balances_classes:
            self._class_weights = total / (len(trained) * stream.statistics.class_totals[trained])
        self.of_sample = self._objective(sample)

    def each(self, chunks: Iterable[list[range]], theta: Floats) -> Iterator[EmpiricalRisk]:
        """Yield each chunk's objective, which cannot be used once the next is asked for."""
        for blocks in chunks:
            objective = self._read(blocks, theta)
            yield objective
            # It may refer to itself, and its rows would then wait for the garbage collector.
            vars(objective).clear()

    def _read(self, blocks: list[range], theta: Floats) -> EmpiricalRisk:
        """The objective of these rows, in which θ must mean what it does in the sample's."""
        rows, sample = self._stream.read(blocks), self.of_sample.problem
        preprocessor, weights = sample.preprocessor, rows.sample_weight
        y = np.ascontiguousarray(rows.target.to_fitted(rows.y))
        if sample.n_classes:
            codes = np.searchsorted(self._trained, y)
            y = codes.astype(np.float64)
            if self._class_weights is not None:
                weights = self._class_weights[codes] * (1.0 if weights is None else weights)
        base = preprocessor.base(rows.X)
        design = preprocessor.rescale(preprocessor.expand(base))
        chunk = Chunk(
            *(design, y, sample.target, base, preprocessor, weights),
            frequency=rows.sample_weight,
            mean_weight=self._total_weight / len(self._stream),
            sample=sample,
        )
        objective = self._objective(chunk)
        if not _is_same_model(objective, self.of_sample, theta):
            raise InputError(
                f"The model {self._settings.model_spec.name} takes its units or its penalty from "
                "the rows, so they would change from chunk to chunk. Set data.stream to false, or "
                "choose another model."
            )
        return objective

    def _objective(self, problem: Problem) -> EmpiricalRisk:
        """Ridge is α/m, and a model takes m from its rows, so they are given their part of α."""
        settings, (lasso, ridge) = self._settings, self._settings.penalty
        if ridge:
            alpha = lasso + ridge * (problem.total_weight / self._total_weight)
            ratio = {"l1_ratio": lasso / alpha} if lasso else {}
            settings = replace(
                settings, regularizer={**settings.regularizer, "alpha": alpha, **ratio}
            )
        return objective_of(problem, settings)


def _is_same_model(one: EmpiricalRisk, other: EmpiricalRisk, theta: Floats) -> bool:
    if one.size != other.size:
        return False
    design = other.problem.design[:CHECKED_ROWS]
    predicted = (each.predictor(theta).predict(design).values for each in (one, other))
    pairs = (one.l1, other.l1), (one.l2, other.l2), tuple(predicted)
    return all(np.allclose(a, b, atol=0, equal_nan=True) for a, b in pairs)

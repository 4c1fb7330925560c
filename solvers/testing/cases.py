"""Every valid combination of the installed solvers, and a few rows to try each on."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any, Self

import numpy as np

from ..common.data import Column, Data
from ..common.errors import InputError
from ..common.parameters import Parameter
from ..core.capabilities import Pausable
from ..core.contract import Problem, Stepper
from ..core.registry import registry
from ..core.resolution import resolve
from ..core.settings import NAMED_SECTIONS, SECTIONS, Settings
from ..training.problem import make_problem

ROWS = 60
MAX_LIST_LENGTH = 12


@dataclass(frozen=True)
class Combination:
    """A model, an optimizer and a regularizer by name, with a number of classes.

    Example:
        >>> print(Combination("knn", "auto", "none", 2, {"model.k": 3}))
        knn, auto, none, 2 classes, model.k=3
    """

    model: str
    optimizer: str
    regularizer: str
    classes: int
    """0 for regression."""
    keys: Mapping[str, Any] = field(default_factory=dict)
    """Preset keys that differ from their defaults, such as {"model.k": 3}."""

    def __str__(self) -> str:
        task = f"{self.classes} classes" if self.classes else "regression"
        keys = (f"{key}={value}" for key, value in self.keys.items())
        return ", ".join([self.model, self.optimizer, self.regularizer, task, *keys])

    def with_keys(self, keys: Mapping[str, Any]) -> Self:
        return replace(self, keys={**self.keys, **keys})

    def settings(self) -> Settings:
        """Raises InputError if the parts do not go together."""
        sections = {section: {"name": getattr(self, section)} for section in NAMED_SECTIONS}
        for key, value in self.keys.items():
            section, name = key.split(".")
            sections.setdefault(section, {})[name] = value
        return resolve(sections, "classification" if self.classes else "regression", self.classes)

    def sample(self, *, plain: bool = False, rows: int = ROWS) -> Data:
        """Noisy rows of two numbers and a category; or, if `plain`, of one number."""
        random = np.random.default_rng(0)
        X = np.column_stack([random.normal(size=(rows, 2)), np.arange(rows) % 4])
        y = np.sin(2 * X[:, 0]) + X[:, 1] / 2 + X[:, 2] % 3 / 2 + random.normal(0, 0.5, rows)
        if self.classes:
            y = (y.argsort().argsort() * self.classes // rows).astype(np.float64)
        columns = Column("x1"), Column("x2"), Column("kind", tuple("abcd"))
        target = Column("y", tuple(map(str, range(self.classes))))
        width = 1 if plain else len(columns)
        return Data(X[:, :width].copy(), y, columns[:width], target)

    def samples(self, rows: int = ROWS) -> tuple[Data, ...]:
        """Samples for solvers that accept less and less: the last has counts as its target."""
        rich, plain = self.sample(rows=rows), self.sample(plain=True, rows=rows)
        if self.classes:
            return rich, plain
        return rich, plain, *(replace(d, y=np.ceil(np.exp(d.y / 2))) for d in (rich, plain))

    def accepted_sample(self, rows: int = ROWS) -> Data:
        """The richest of the samples that the solver accepts."""
        *richer, poorest = self.samples(rows)
        for sample in richer:
            with suppress(InputError):
                self.start(make_problem(self.settings(), deepcopy(sample)))  # it might modify them
                return sample
        return poorest

    def start(self, problem: Problem) -> Stepper:
        stepper = self.settings().start(problem)
        if isinstance(stepper, Pausable):
            stepper.advance(0)  # its set-up may refuse the rows
        return stepper

    def variations(self, section: str, parameter: Parameter, *more: Any) -> Iterator[list[Self]]:
        """For each setting in which a parameter applies, combinations that differ in it alone."""
        key = f"{section}.{parameter.name}"
        values = [parameter.default, *more, *_other_values(parameter)]
        facts = {fact: allowed for fact, allowed in parameter.when.items() if _is_key(fact)}
        for setting in product(*facts.values()):
            base = self.with_keys(dict(zip(facts, setting, strict=True)))
            varied = [base.with_keys({key: value}) for value in values]
            yield [
                each
                for each in varied
                if each.valid and parameter in each.settings().applicable(section)
            ]

    @property
    def valid(self) -> bool:
        try:
            self.settings()
        except InputError:
            return False
        return True


def combinations(name: str | None = None) -> list[Combination]:
    """List the valid combinations of the installed solvers, for 0, 2 and 3 classes.

    Args:
        name: Keep only those with this model, optimizer or regularizer.

    Example:
        >>> [each.classes for each in combinations("naive-bayes")]
        [2, 3]
    """
    found = registry()
    names = product(found.models, found.optimizers, found.regularizers)
    chosen = (parts for parts in names if name is None or name in parts)
    every = (Combination(*parts, n_classes) for parts in chosen for n_classes in (0, 2, 3))
    if valid := [combination for combination in every if combination.valid]:
        return valid
    raise InputError(" ".join([f"No installed solver named {name!r} can run.", *found.errors]))


def _is_key(fact: str) -> bool:
    section, _, name = fact.partition(".")
    return section in SECTIONS and "." not in name and name != "name"


def _other_values(parameter: Parameter) -> list[Any]:
    """Values to try, from the declaration alone."""
    default = parameter.default
    values: list[Any] = [*(parameter.usual or ()), *parameter.words]
    if parameter.kind == "bool":
        values = [not default]
    elif parameter.kind in ("model", "models"):
        values = list(registry().models)
    elif parameter.kind == "ints":
        values = [(2,), (3, 2)]
    elif parameter.kind == "texts":
        values = [("x1",)]
    elif parameter.kind == "floats":
        values = [tuple(3.0**i / 10 for i in range(n)) for n in range(1, MAX_LIST_LENGTH + 1)]
    elif not parameter.usual and isinstance(default, int | float):
        values += [2 * default + 1, default / 2 if parameter.kind == "float" else default // 2]
    return [value for value in values if value != default]

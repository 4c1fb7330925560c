"""Typed settings: a frozen dataclass whose fields are the declarations of a section's keys."""

from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any, Self

from .parameters import Parameter, Section


def declare(parameter: Parameter) -> Any:
    """A field of a `Config`, which has the parameter's name."""
    return field(metadata={"parameter": parameter})


@dataclass(frozen=True)
class Config:
    """The checked values of one section, or of the part of it that the fields name.

    @dataclass(frozen=True)
    class KnnConfig(Config):
        k: int = declare(Parameter("k", "int", 5, "How many neighbours vote.", low=1))

    `KnnConfig.parameters()` goes in the `ModelSpec`, and the solver reads
    `KnnConfig.read(settings.model).k`.
    """

    @classmethod
    @cache
    def parameters(cls) -> tuple[Parameter, ...]:
        declared = {each.name: each.metadata["parameter"] for each in fields(cls)}
        assert all(name == parameter.name for name, parameter in declared.items())
        return tuple(declared.values())

    @classmethod
    def read(cls, section: Section) -> Self:
        return cls(*map(section.__getitem__, cls.__dataclass_fields__))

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

    `parameters()` goes in the solver's spec, and the solver calls `read(settings.model)`.

    Example:
        >>> @dataclass(frozen=True)
        ... class KnnConfig(Config):
        ...     k: int = declare(Parameter("k", "int", 5, "How many neighbours vote.", low=1))
        >>> KnnConfig.read({"name": "knn", "k": 3}).k
        3
    """

    @classmethod
    @cache
    def parameters(cls) -> tuple[Parameter, ...]:
        declared = {each.name: each.metadata["parameter"] for each in fields(cls)}
        assert all(name == parameter.name for name, parameter in declared.items())
        return tuple(declared.values())

    @classmethod
    def read(cls, section: Section) -> Self:
        config = object.__new__(cls)  # a frozen class's own constructor is three times as slow
        for name in cls.__dataclass_fields__:
            config.__dict__[name] = section[name]
        return config

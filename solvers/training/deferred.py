"""A field of a frozen dataclass whose number is worked out when it is first read."""

import math
from collections.abc import Callable

FloatSource = float | Callable[[], float]


class DeferredFloat:
    """Takes a number, or a call that gives one, and reads as the number. The default is NaN."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __set__(self, instance: object, source: FloatSource) -> None:
        vars(instance)[self._name] = source

    def __get__(self, instance: object, owner: type) -> float:
        if instance is None:  # this is how a dataclass asks for the default
            return math.nan
        source: FloatSource = vars(instance)[self._name]
        value = vars(instance)[self._name] = source() if callable(source) else source
        return value

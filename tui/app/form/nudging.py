"""The round values that the arrow keys move a number through."""

import math
from typing import Any

from fitscope.solvers.common.parameters import Parameter

MANTISSAS = (1, 1.5, 2, 3, 5, 7)
WIDE_MANTISSAS = (1, 3)  # for a range of very many decades
SIZES = (*range(1, 9), 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024)
UNLIMITED = ("none", "inf", "all")  # words that lie beyond the largest number


def notches(parameter: Parameter) -> list[float]:
    """Return round values across the parameter's usual range, in ascending order."""
    if parameter.usual is None:
        return []
    low, high = parameter.usual
    if parameter.log:
        decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        mantissas = WIDE_MANTISSAS if len(decades) > 9 else MANTISSAS
        values = [float(f"{m}e{power}") for power in decades for m in mantissas]
    else:
        unit = 10.0 ** math.floor(math.log10((high - low) / 30))
        step = next(m * unit for m in (1, 2, 5, 10) if m * unit * 30 >= high - low)
        step = max(step, 1) if parameter.kind == "int" else step
        values = [round(i * step, 12) for i in range(math.floor(low / step), int(high / step) + 2)]
    if parameter.kind == "int":
        values = [int(value) for value in values]
    zero = [0] if parameter.log and parameter.low <= 0 and not parameter.positive else []
    return sorted({*zero, low, high, *(value for value in values if low <= value <= high)})


def nudged(parameter: Parameter, value: Any, direction: int) -> Any:
    """Return the next value to the right (1) or the left (-1), or the same one at the end."""
    if parameter.kind == "bool":
        return not value
    if parameter.kind == "choice":
        return parameter.words[(parameter.words.index(value) + direction) % len(parameter.words)]
    if parameter.kind == "ints":
        return _nudged_sizes(tuple(value), direction)
    if parameter.kind not in ("int", "float"):
        return value
    unlimited = next((word for word in parameter.words if word in UNLIMITED), None)
    values = notches(parameter)
    if isinstance(value, str):
        if value == unlimited:
            return values[-1] if values and direction < 0 else value
        return values[len(values) // 2] if values else max(parameter.low, 1)
    if not values:
        return min(max(value + direction, parameter.low), parameter.high)
    further = [notch for notch in values[::direction] if (notch - value) * direction > 0]
    return further[0] if further else unlimited if unlimited and direction > 0 else value


def _nudged_sizes(sizes: tuple[int, ...], direction: int) -> tuple[int, ...]:
    """Move every size to the next round one. Below a single 1 lies the empty list."""
    if sizes in ((), (1,)) and (direction < 0 or not sizes):
        return (1,) * (direction > 0)
    return tuple(
        next((each for each in SIZES[::direction] if (each - size) * direction > 0), size)
        for size in sizes
    )


def slider_fraction(parameter: Parameter, value: Any) -> float | None:
    """Return the position of the slider's knob, from 0 to 1, or None if there is no slider."""
    values = notches(parameter)
    if len(values) < 2 or isinstance(value, str):
        return 1.0 if values and value in UNLIMITED else None
    return min(sum(notch < value for notch in values) / (len(values) - 1), 1.0)

"""Round numbers of any size, about a quarter apart, for a length in the data's own units."""

import math

MANTISSAS = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)
SMALLEST, LARGEST = 1e-99, 1e99


def next_round(value: float, direction: int) -> float:
    """Return the nearest round number above (1) or below (-1) a positive one."""
    value = min(max(value, SMALLEST), LARGEST)
    power = math.floor(math.log10(value))
    near = [float(f"{m}e{p}") for p in range(power - 1, power + 2) for m in MANTISSAS]
    return next(each for each in near[::direction] if (each - value) * direction > 0)
